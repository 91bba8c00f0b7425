package io.rondo.mpj;

/** Translates ranks, tags and special values between this API and the core, which gives the constants other numbers. */
final class CoreNumbers {
    /** What {@link Cartcomm#Shift} gives past an open edge. */
    static final int NO_NEIGHBOUR = -1;

    // The core has no negative tags, so they travel as those of this range, which programs cannot use themselves.
    static final int FIRST_RESERVED_TAG = 0x7d00_0000;
    private static final int RESERVED_TAGS = 1 << 24;

    private CoreNumbers() {}

    static boolean isNobody(int rank) {
        return rank == MPI.PROC_NULL || rank == NO_NEIGHBOUR;
    }

    static int dest(int rank) {
        if (rank == MPI.ANY_SOURCE) {
            throw new MPIException("MPI_ERR_RANK: a message cannot be sent to ANY_SOURCE");
        }
        return source(rank);
    }

    static int source(int rank) {
        return rank == MPI.ANY_SOURCE ? mpi.MPI.ANY_SOURCE : isNobody(rank) ? mpi.MPI.PROC_NULL : rank;
    }

    /** Programs do send with ANY_TAG, which is then a negative tag like any other. */
    static int sendTag(int tag) {
        if (tag < -RESERVED_TAGS || isReserved(tag)) {
            throw new MPIException("MPI_ERR_TAG: the tag " + tag + " is not between " + -RESERVED_TAGS + " and "
                    + (FIRST_RESERVED_TAG - 1));
        }
        return tag < 0 ? FIRST_RESERVED_TAG + RESERVED_TAGS + tag : tag;
    }

    static int recvTag(int tag) {
        return tag == MPI.ANY_TAG ? mpi.MPI.ANY_TAG : sendTag(tag);
    }

    static int fromRank(int rank) {
        return switch (rank) {
            case mpi.MPI.ANY_SOURCE -> MPI.ANY_SOURCE;
            case mpi.MPI.PROC_NULL -> MPI.PROC_NULL;
            case mpi.MPI.UNDEFINED -> MPI.UNDEFINED;
            default -> rank;
        };
    }

    static int fromTag(int tag) {
        return tag == mpi.MPI.ANY_TAG ? MPI.ANY_TAG : isReserved(tag) ? tag - FIRST_RESERVED_TAG - RESERVED_TAGS : tag;
    }

    static int fromComparison(int result) {
        return switch (result) {
            case mpi.MPI.IDENT -> MPI.IDENT;
            case mpi.MPI.CONGRUENT -> MPI.CONGRUENT;
            case mpi.MPI.SIMILAR -> MPI.SIMILAR;
            default -> MPI.UNEQUAL;
        };
    }

    private static boolean isReserved(int tag) {
        return tag >= FIRST_RESERVED_TAG && tag < FIRST_RESERVED_TAG + RESERVED_TAGS;
    }
}
