package io.rondo.mpj;

/** The partners in a shift. Past an open edge a rank is -1, which sends and receives take for {@link MPI#PROC_NULL}. */
public class ShiftParms {
    public int rank_source;
    public int rank_dest;

    public ShiftParms() {}
}
