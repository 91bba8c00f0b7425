package io.rondo.bench.buffer;

import static io.rondo.bench.buffer.GpuAllocator.check;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Objects;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/** The kernels of {@code pattern.cu}, which are loaded on first use. Each call waits for its kernel. */
final class PatternKernels {
    private static final int GROUPS = 4096;
    private static final int THREADS = 256;

    private final CUdeviceptr wrong = new CUdeviceptr();
    private @Nullable CUmodule module;

    void fill(CUdeviceptr at, long words, TestPattern pattern) {
        launch(find("fill"), Pointer.to(Pointer.to(at), Pointer.to(new long[] {words}), fields(pattern)));
    }

    long countWrong(CUdeviceptr at, long words, TestPattern pattern, ElementType type) {
        CUfunction compare = find("compare");
        long[] wordsAndBytes = new long[2];
        check(JCudaDriver.cuMemsetD8(wrong, (byte) 0, 2 * Long.BYTES));
        launch(compare, Pointer.to(Pointer.to(at), Pointer.to(new long[] {words}), fields(pattern), Pointer.to(wrong)));
        check(JCudaDriver.cuMemcpyDtoH(Pointer.to(wordsAndBytes), wrong, 2 * Long.BYTES));
        return wordsAndBytes[type == ElementType.BYTE ? 1 : 0];
    }

    private static Pointer fields(TestPattern pattern) {
        return Pointer.to(new long[] {
            pattern.round(),
            pattern.firstRank(),
            pattern.endRank(),
            pattern.number(),
            pattern.form().ordinal(),
            pattern.start(),
            pattern.flipped()
        });
    }

    private static void launch(CUfunction kernel, Pointer arguments) {
        check(JCudaDriver.cuLaunchKernel(kernel, GROUPS, 1, 1, THREADS, 1, 1, 0, null, arguments, null));
        check(JCudaDriver.cuCtxSynchronize());
    }

    private CUfunction find(String name) {
        if (module == null) {
            module = new CUmodule();
            check(JCudaDriver.cuModuleLoadData(module, ptx()));
            check(JCudaDriver.cuMemAlloc(wrong, 2 * Long.BYTES));
        }
        CUfunction kernel = new CUfunction();
        check(JCudaDriver.cuModuleGetFunction(kernel, module, name));
        return kernel;
    }

    /** As a C string. */
    private static byte[] ptx() {
        try (InputStream in = Objects.requireNonNull(PatternKernels.class.getResourceAsStream("content.ptx"))) {
            byte[] text = in.readAllBytes();
            return Arrays.copyOf(text, text.length + 1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
