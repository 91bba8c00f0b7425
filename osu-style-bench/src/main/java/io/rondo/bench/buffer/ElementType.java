package io.rondo.bench.buffer;

import java.nio.ByteBuffer;
import mpi.Datatype;
import mpi.MPI;

/** What a buffer holds. Each prints as nccl-tests names it. */
public enum ElementType {
    BYTE("int8", 1),
    INT("int32", 4),
    LONG("int64", 8),
    HALF("half", 2),
    FLOAT("float", 4),
    DOUBLE("double", 8),
    BFLOAT16("bfloat16", 2);

    private final String label;
    private final int bytes;

    ElementType(String label, int bytes) {
        this.label = label;
        this.bytes = bytes;
    }

    public int bytes() {
        return bytes;
    }

    public Datatype datatype() {
        return switch (this) {
            case BYTE -> MPI.BYTE;
            case INT -> MPI.INT;
            case LONG -> MPI.LONG;
            case HALF -> MPI.FLOAT16;
            case FLOAT -> MPI.FLOAT;
            case DOUBLE -> MPI.DOUBLE;
            case BFLOAT16 -> MPI.BFLOAT16;
        };
    }

    /** Stores a whole number that is small enough for every type to hold it exactly. */
    void put(ByteBuffer buffer, int offset, byte value) {
        int bits = Float.floatToRawIntBits(value);
        switch (this) {
            case BYTE -> buffer.put(offset, value);
            case INT -> buffer.putInt(offset, value);
            case LONG -> buffer.putLong(offset, value);
            case FLOAT -> buffer.putFloat(offset, value);
            case DOUBLE -> buffer.putDouble(offset, value);
            case BFLOAT16 -> buffer.putShort(offset, (short) (bits >>> 16));
            case HALF -> {
                // The exponent's bias falls from 127 to 15, and the fraction from 23 bits to 10.
                int magnitude = value == 0 ? 0 : ((bits & Integer.MAX_VALUE) >>> 13) - ((127 - 15) << 10);
                buffer.putShort(offset, (short) (value < 0 ? 0x8000 | magnitude : magnitude));
            }
        }
    }

    @Override
    public String toString() {
        return label;
    }
}
