package io.rondo.bench.buffer;

import jcuda.driver.CUresult;

/** The results of calls to the CUDA driver. */
final class Cuda {
    private Cuda() {}

    static void check(int result) {
        if (result != CUresult.CUDA_SUCCESS) {
            throw new IllegalStateException(describe(result));
        }
    }

    static String describe(int result) {
        return "the CUDA driver reports " + CUresult.stringFor(result);
    }
}
