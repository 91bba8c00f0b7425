package io.rondo.api;

import java.lang.reflect.Method;
import java.nio.Buffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import mpi.Comm;
import mpi.Request;
import org.jspecify.annotations.Nullable;

/** The signatures that one operation has, so that a case written once goes through all of them. */
enum Form {
    BLOCKING,
    NONBLOCKING,
    /** Nonblocking, through the overload that takes a {@link Buffer}. */
    NONBLOCKING_BUFFER;

    /** Runs a collective, given by its blocking name, to its end. Buffers are int arrays. */
    void run(Comm comm, String name, @Nullable Object... arguments) {
        if (this == BLOCKING) {
            invoke(comm, name, arguments);
        } else {
            start(comm, "i" + Character.toUpperCase(name.charAt(0)) + name.substring(1), arguments)
                    .waitFor();
        }
    }

    /** Calls a method that returns a request. */
    Request start(Object target, String name, @Nullable Object... arguments) {
        return (Request) invoke(target, name, arguments);
    }

    private Object invoke(Object target, String name, @Nullable Object[] arguments) {
        Class<?> bufferType = this == NONBLOCKING_BUFFER ? Buffer.class : Object.class;
        Method method = Arrays.stream(target.getClass().getMethods())
                .filter(each -> each.getName().equals(name) && each.getParameterCount() == arguments.length)
                .filter(each -> arguments.length == 0 || each.getParameterTypes()[0] == bufferType)
                .findFirst()
                .orElseThrow();
        @Nullable Object[] passed = arguments.clone();
        for (int i = 0; i < passed.length; i++) {
            if (method.getParameterTypes()[i] == Buffer.class && passed[i] instanceof int[] array) {
                passed[i] = IntBuffer.wrap(array);
            }
        }
        try {
            return method.invoke(target, passed);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(this + " " + name + " failed", e);
        }
    }
}
