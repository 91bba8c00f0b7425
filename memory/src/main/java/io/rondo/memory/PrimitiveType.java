package io.rondo.memory;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import org.jspecify.annotations.Nullable;

/** The element types of Java's primitive arrays and of its buffers. */
enum PrimitiveType {
    BYTE(0),
    BOOLEAN(0),
    CHAR(1),
    SHORT(1),
    INT(2),
    LONG(3),
    FLOAT(2),
    DOUBLE(3);

    /** The base-two logarithm of an element's size. */
    final int shift;

    PrimitiveType(int shift) {
        this.shift = shift;
    }

    /** The element type of a primitive array; null for any other object. */
    static @Nullable PrimitiveType ofArray(Object array) {
        if (array instanceof byte[]) {
            return BYTE;
        } else if (array instanceof double[]) {
            return DOUBLE;
        } else if (array instanceof int[]) {
            return INT;
        } else if (array instanceof long[]) {
            return LONG;
        } else if (array instanceof float[]) {
            return FLOAT;
        } else if (array instanceof char[]) {
            return CHAR;
        } else if (array instanceof short[]) {
            return SHORT;
        }
        return array instanceof boolean[] ? BOOLEAN : null;
    }

    static PrimitiveType ofBuffer(Buffer buffer) {
        if (buffer instanceof ByteBuffer) {
            return BYTE;
        } else if (buffer instanceof DoubleBuffer) {
            return DOUBLE;
        } else if (buffer instanceof IntBuffer) {
            return INT;
        } else if (buffer instanceof LongBuffer) {
            return LONG;
        } else if (buffer instanceof FloatBuffer) {
            return FLOAT;
        }
        return buffer instanceof CharBuffer ? CHAR : SHORT;
    }

    long bytesOf(Object array) {
        return (long) Array.getLength(array) << shift;
    }
}
