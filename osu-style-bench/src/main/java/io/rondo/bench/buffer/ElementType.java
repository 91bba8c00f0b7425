package io.rondo.bench.buffer;

import java.util.Locale;
import mpi.Datatype;
import mpi.MPI;

/** What a buffer holds. */
public enum ElementType {
    BYTE,
    INT,
    FLOAT;

    public int bytes() {
        return this == BYTE ? Byte.BYTES : Integer.BYTES;
    }

    public Datatype datatype() {
        return switch (this) {
            case BYTE -> MPI.BYTE;
            case INT -> MPI.INT;
            case FLOAT -> MPI.FLOAT;
        };
    }

    @Override
    public String toString() {
        return this == INT ? "int32" : name().toLowerCase(Locale.ROOT);
    }
}
