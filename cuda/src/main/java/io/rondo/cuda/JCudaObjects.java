package io.rondo.cuda;

import java.lang.reflect.Field;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * Reads JCuda's pointers and streams, which keep their contents private. It goes by the names of classes, so the library
 * needs no JCuda of its own and accepts the application's from any class loader.
 */
public final class JCudaObjects {
    private static final String HANDLE_CLASS = "jcuda.NativePointerObject";

    private final Class<?> pointerClass;
    private final Field address;
    private final Field offset;
    private final Field buffer;

    private JCudaObjects(Class<?> pointerClass) {
        this.pointerClass = pointerClass;
        this.address = field(pointerClass.getSuperclass(), "nativePointer");
        this.offset = field(pointerClass, "byteOffset");
        this.buffer = field(pointerClass, "buffer");
    }

    /** A reader for pointers like this one; null if it is no {@code Pointer} or {@code CUdeviceptr}. */
    public static @Nullable JCudaObjects readerOf(Object pointer) {
        Class<?> pointerClass = ancestor(pointer, "jcuda.Pointer");
        return pointerClass == null ? null : new JCudaObjects(pointerClass);
    }

    /** The driver's handle in a {@code CUstream} or {@code cudaStream_t}. */
    public static long streamOf(Object stream) {
        Class<?> handleClass = ancestor(stream, HANDLE_CLASS);
        boolean isStream = ancestor(stream, "jcuda.driver.CUstream") != null
                || ancestor(stream, "jcuda.runtime.cudaStream_t") != null;
        if (handleClass == null || !isStream) {
            throw new IllegalArgumentException("a " + stream.getClass().getName() + " is no CUstream or cudaStream_t");
        }
        return number(field(handleClass, "nativePointer"), stream);
    }

    public boolean reads(Object pointer) {
        return pointerClass.isInstance(pointer);
    }

    /** The address before the offset is added; 0 for a pointer to a Java array or buffer, and for one to nothing. */
    public long address(Object pointer) {
        return number(address, pointer);
    }

    public long offset(Object pointer) {
        return number(offset, pointer);
    }

    /** What {@code Pointer.to} was given; an array comes wrapped in a buffer. */
    public @Nullable Buffer buffer(Object pointer) {
        try {
            return (Buffer) buffer.get(pointer);
        } catch (IllegalAccessException e) {
            throw new LinkageError("cannot read " + buffer, e);
        }
    }

    private static long number(Field field, Object object) {
        try {
            return field.getLong(object);
        } catch (IllegalAccessException e) {
            throw new LinkageError("cannot read " + field, e);
        }
    }

    private static @Nullable Class<?> ancestor(Object object, String name) {
        Class<?> type = object.getClass();
        while (type != null && !type.getName().equals(name)) {
            type = type.getSuperclass();
        }
        return type;
    }

    private static Field field(Class<?> type, String name) {
        try {
            Field field = type.getDeclaredField(name);
            field.setAccessible(true);
            return field;
        } catch (NoSuchFieldException e) {
            throw new LinkageError("this version of JCuda is not supported; 12.6 is", e);
        }
    }
}
