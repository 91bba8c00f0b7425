package mpi;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;

/** A view of one {@code MPI.DOUBLE_COMPLEX}: two doubles, the real part first. Indices count complex numbers. */
public final class DoubleComplex {
    private final DoubleBuffer buffer;
    private final int real;

    private DoubleComplex(DoubleBuffer buffer, int index) {
        this.buffer = buffer;
        real = Math.multiplyExact(2, index);
    }

    /** The first number of a buffer. */
    public static DoubleComplex get(DoubleBuffer buffer) {
        return get(buffer, 0);
    }

    /** A number of a buffer, counting from 0. */
    public static DoubleComplex get(DoubleBuffer buffer, int index) {
        return new DoubleComplex(buffer, index);
    }

    /** The first number of an array. */
    public static DoubleComplex get(double[] array) {
        return get(array, 0);
    }

    /** A number of an array, counting from 0. */
    public static DoubleComplex get(double[] array, int index) {
        return get(DoubleBuffer.wrap(array), index);
    }

    /** The number at the buffer's position, in its byte order. */
    public static DoubleComplex get(ByteBuffer buffer) {
        return get(buffer, 0);
    }

    /** Counts from the buffer's position, and uses its byte order. */
    public static DoubleComplex get(ByteBuffer buffer, int index) {
        return get(buffer.asDoubleBuffer(), index);
    }

    /** The real part. */
    public double getReal() {
        return buffer.get(real);
    }

    /** The imaginary part. */
    public double getImag() {
        return buffer.get(real + 1);
    }

    /** Writes the real part to the buffer. */
    public void putReal(double value) {
        buffer.put(real, value);
    }

    /** Writes the imaginary part to the buffer. */
    public void putImag(double value) {
        buffer.put(real + 1, value);
    }

    /** The buffer from this number on, for sending or receiving it. */
    public DoubleBuffer getBuffer() {
        return real == 0 ? buffer : buffer.duplicate().clear().position(real).slice();
    }

    /** The real and the imaginary part, such as {@code (1.0, -2.0)}. */
    @Override
    public String toString() {
        return "(" + getReal() + ", " + getImag() + ")";
    }
}
