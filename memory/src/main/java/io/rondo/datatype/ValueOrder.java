package io.rondo.datatype;

/** The byte order of the values in a buffer, as far as the buffer's type tells. */
public enum ValueOrder {
    /** Plain bytes, as in a byte array, a ByteBuffer or behind a pointer. Only the program knows what they mean. */
    UNKNOWN,
    /** The processor's own, as in an array. */
    NATIVE,
    /** The opposite, as in a typed view of a big-endian ByteBuffer. */
    SWAPPED;

    /** Whether copying bytes between two such buffers would change the values. */
    public boolean conflictsWith(ValueOrder other) {
        return this != other && this != UNKNOWN && other != UNKNOWN;
    }
}
