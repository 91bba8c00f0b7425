package io.rondo.api;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Package {@code java.lang.foreign} for tests that are compiled for Java 17 and run on 22 or later. */
final class Foreign {
    private Foreign() {}

    /** From the factory of this name, such as "ofConfined". */
    static AutoCloseable arena(String factory) {
        return (AutoCloseable) invoke("Arena", null, factory);
    }

    static Object allocate(Object arena, long ints) {
        return invoke("Arena", arena, "allocate", 4 * ints);
    }

    /** Calls a method of {@code MemorySegment}; a static one if the segment is null. */
    static Object call(@Nullable Object segment, String method, Object... arguments) {
        return invoke("MemorySegment", segment, method, arguments);
    }

    static IntBuffer asInts(Object segment) {
        return ((ByteBuffer) call(segment, "asByteBuffer"))
                .order(ByteOrder.nativeOrder())
                .asIntBuffer();
    }

    private static Object invoke(String type, @Nullable Object target, String name, Object... arguments) {
        try {
            return Arrays.stream(Class.forName("java.lang.foreign." + type).getMethods())
                    .filter(method -> method.getName().equals(name) && accepts(method, arguments))
                    .findFirst()
                    .orElseThrow()
                    .invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw (RuntimeException) e.getCause();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("the test needs Java 22", e);
        }
    }

    private static boolean accepts(Method method, Object[] arguments) {
        Class<?>[] types = method.getParameterTypes();
        return types.length == arguments.length
                && IntStream.range(0, types.length)
                        .allMatch(i -> (types[i] == long.class ? Long.class : types[i]).isInstance(arguments[i]));
    }
}
