package io.rondo.cuda;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.os.NativeLibrary;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Calls into libcuda: any function by its name, and natively those that every message needs or that take structs. */
final class Cuda {
    private static final int MOST_ARGUMENTS = 5;
    private static final int OUT_OF_MEMORY = 2;
    private static final int ANSWER_BYTES = 256;
    private static final @Nullable String FAILURE;

    static {
        NativeLibrary.require();
        FAILURE = load();
    }

    // Those that a message may need, found once.
    static final long PUSH_CONTEXT = find("cuCtxPushCurrent_v2");
    static final long POP_CONTEXT = find("cuCtxPopCurrent_v2");
    static final long QUERY_STREAM = find("cuStreamQuery");
    static final long WRITE_VALUE = find("cuStreamWriteValue32_v2");
    static final long IS_CAPTURING = find("cuStreamIsCapturing");
    static final long CONTEXT_OF_STREAM = find("cuStreamGetCtx");

    private Cuda() {}

    /** The address of a function, by its versioned name such as {@code cuMemAlloc_v2}. */
    private static long function(String name) {
        if (FAILURE != null) {
            throw ErrorClass.OTHER.error("GPU memory needs NVIDIA's driver, which cannot be loaded: %s", FAILURE);
        }
        long function = find(name);
        if (function == 0) {
            throw ErrorClass.OTHER.error("NVIDIA's driver lacks %s; it must support CUDA 12.0 or later", name);
        }
        return function;
    }

    /** Returns the driver's status, 0 for success. */
    static int attempt(String name, long context, long... arguments) {
        long[] all = Arrays.copyOf(arguments, MOST_ARGUMENTS);
        return call(function(name), context, all[0], all[1], all[2], all[3], all[4]);
    }

    static void run(String name, long context, long... arguments) {
        check(name, attempt(name, context, arguments));
    }

    /** Calls a function that stores a number through its first parameter. The arguments are the later ones. */
    static long ask(String name, long context, long... arguments) {
        return ask(name, context, answer -> answer.getLong(0), arguments);
    }

    /** Calls a function that stores up to 256 bytes through its first parameter. */
    static <T> T ask(String name, long context, Function<Memory, T> reader, long... arguments) {
        return withCopy(new byte[ANSWER_BYTES], answer -> {
            long[] all = new long[arguments.length + 1];
            all[0] = answer.address();
            System.arraycopy(arguments, 0, all, 1, arguments.length);
            run(name, context, all);
            return reader.apply(answer);
        });
    }

    /** Lends native memory that holds the bytes of a primitive array and then a zero, as a C string does. */
    static <T> T withCopy(Object array, Function<Memory, T> user) {
        Memory contents = Memory.of(array);
        Memory copy = Memory.allocate(contents.size() + Integer.BYTES);
        try {
            HostCopy.copy(contents, 0, copy, 0, contents.size());
            HostCopy.copy(Memory.of(new int[1]), 0, copy, contents.size(), Integer.BYTES);
            return user.apply(copy);
        } finally {
            copy.free();
        }
    }

    static void check(String name, int status) {
        if (status != 0) {
            ErrorClass errorClass = status == OUT_OF_MEMORY ? ErrorClass.NO_MEM : ErrorClass.OTHER;
            throw errorClass.error("%s failed: %s", name, explain(status));
        }
    }

    static String explain(int status) {
        return withCopy(
                new long[1],
                text -> attempt("cuGetErrorString", 0, status, text.address()) == 0
                        ? text(text.getLong(0)) + " (CUDA error " + status + ")"
                        : "CUDA error " + status);
    }

    /** Calls a function of at most five integers and pointers, in a context unless that is 0. Returns its status. */
    static native int call(long function, long context, long a, long b, long c, long d, long e);

    /** Calls a function that stores what it knows of a stream through its second parameter. Returns that, or the negated status. */
    static native long askStream(long function, long context, long stream);

    static native int awaitWords(long context, long stream, long first, int stride, int count);

    /** One attribute of a pointer; 0 if the driver does not know the pointer. */
    static native long attribute(int attribute, long address);

    /** The C string at an address. */
    static native String text(long address);

    static native int getHandle(long context, long base, byte[] into);

    /** Returns the address, or the negated status. */
    static native long openHandle(long context, byte[] from);

    static native int launch(
            long context, long stream, long kernel, int groups, int threads, long[] argument, int words);

    /** Returns why it failed, or null. */
    private static native @Nullable String load();

    private static native long find(String name);
}
