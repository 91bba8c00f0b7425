package io.rondo.memory;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * The address of a direct buffer, which Java keeps in a field that only native code may read. A native call for every
 * message would end in a fence, and so wait until the previous message has reached its peer's cache. Native code
 * therefore opens the field to us once.
 */
final class BufferAddress {
    private static final @Nullable MethodHandle GETTER = findGetter();

    private BufferAddress() {}

    static long of(Buffer direct) {
        if (GETTER == null) {
            return RawMemory.addressOf(direct);
        }
        try {
            return (long) GETTER.invokeExact(direct);
        } catch (Throwable impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** Null on a JVM whose classes are not laid out as OpenJDK's. */
    private static @Nullable MethodHandle findGetter() {
        try {
            Field field = Buffer.class.getDeclaredField("address");
            RawMemory.makeAccessible(field);
            return MethodHandles.lookup().unreflectGetter(field);
        } catch (NoSuchFieldException | IllegalAccessException e) {
            return null;
        }
    }
}
