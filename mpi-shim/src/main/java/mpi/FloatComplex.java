package mpi;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;

/** A view of one {@code MPI.FLOAT_COMPLEX}: two floats, the real part first. Indices count complex numbers. */
public final class FloatComplex {
    private final FloatBuffer buffer;
    private final int real;

    private FloatComplex(FloatBuffer buffer, int index) {
        this.buffer = buffer;
        real = Math.multiplyExact(2, index);
    }

    /** The first number of a buffer. */
    public static FloatComplex get(FloatBuffer buffer) {
        return get(buffer, 0);
    }

    /** A number of a buffer, counting from 0. */
    public static FloatComplex get(FloatBuffer buffer, int index) {
        return new FloatComplex(buffer, index);
    }

    /** The first number of an array. */
    public static FloatComplex get(float[] array) {
        return get(array, 0);
    }

    /** A number of an array, counting from 0. */
    public static FloatComplex get(float[] array, int index) {
        return get(FloatBuffer.wrap(array), index);
    }

    /** The number at the buffer's position, in its byte order. */
    public static FloatComplex get(ByteBuffer buffer) {
        return get(buffer, 0);
    }

    /** Counts from the buffer's position, and uses its byte order. */
    public static FloatComplex get(ByteBuffer buffer, int index) {
        return get(buffer.asFloatBuffer(), index);
    }

    /** The real part. */
    public float getReal() {
        return buffer.get(real);
    }

    /** The imaginary part. */
    public float getImag() {
        return buffer.get(real + 1);
    }

    /** Writes the real part to the buffer. */
    public void putReal(float value) {
        buffer.put(real, value);
    }

    /** Writes the imaginary part to the buffer. */
    public void putImag(float value) {
        buffer.put(real + 1, value);
    }

    /** The buffer from this number on, for sending or receiving it. */
    public FloatBuffer getBuffer() {
        return real == 0 ? buffer : buffer.duplicate().clear().position(real).slice();
    }

    /** The real and the imaginary part, such as {@code (1.0, -2.0)}. */
    @Override
    public String toString() {
        return "(" + getReal() + ", " + getImag() + ")";
    }
}
