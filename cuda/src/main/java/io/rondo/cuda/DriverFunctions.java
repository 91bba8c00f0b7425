package io.rondo.cuda;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import java.util.Arrays;
import java.util.function.Function;

/** Calls the driver's functions by name, for all that is not done once per message. */
final class DriverFunctions {
    private static final int MOST_ARGUMENTS = 5;
    private static final int OUT_OF_MEMORY = 2;
    private static final int ANSWER_BYTES = 256;

    private DriverFunctions() {}

    /** Returns the driver's status. */
    static int attempt(String name, long context, long... arguments) {
        long[] all = Arrays.copyOf(arguments, MOST_ARGUMENTS);
        return Cuda.call(Cuda.function(name), context, all[0], all[1], all[2], all[3], all[4]);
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

    /** Lends native memory that holds these bytes and then a zero, as a C string does. */
    static <T> T withCopy(byte[] bytes, Function<Memory, T> user) {
        Memory copy = Memory.allocate(bytes.length + 1L);
        try {
            HostCopy.copy(Memory.of(Arrays.copyOf(bytes, bytes.length + 1)), 0, copy, 0, copy.size());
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
                new byte[Long.BYTES],
                text -> attempt("cuGetErrorString", 0, status, text.address()) == 0
                        ? Cuda.text(text.getLong(0)) + " (CUDA error " + status + ")"
                        : "CUDA error " + status);
    }
}
