package io.rondo.cuda;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.os.NativeLibrary;
import org.jspecify.annotations.Nullable;

/** Unchecked calls into libcuda. Those that return an int return the driver's status, 0 for success. */
final class Cuda {
    private static final @Nullable String FAILURE;

    static {
        NativeLibrary.require();
        FAILURE = load();
    }

    private Cuda() {}

    /** The address of a function, by its versioned name such as {@code cuMemAlloc_v2}. */
    static long function(String name) {
        if (FAILURE != null) {
            throw ErrorClass.OTHER.error("GPU memory needs NVIDIA's driver, which cannot be loaded: %s", FAILURE);
        }
        long function = find(name);
        if (function == 0) {
            throw ErrorClass.OTHER.error("NVIDIA's driver lacks %s; it must support CUDA 12.0 or later", name);
        }
        return function;
    }

    /** Calls a function of at most five integers and pointers, in a context unless that is 0. */
    static native int call(long function, long context, long a, long b, long c, long d, long e);

    /** One attribute of a pointer; 0 if the driver does not know the pointer. */
    static native long attribute(int attribute, long address);

    /** The C string at an address. */
    static native String text(long address);

    static native int getHandle(long context, long base, byte[] into);

    /** Returns the address, or the negated status. */
    static native long openHandle(long context, byte[] from);

    static native int launch(long context, long stream, long kernel, int groups, int threads, long argument);

    /** Returns why it failed, or null. */
    private static native @Nullable String load();

    private static native long find(String name);
}
