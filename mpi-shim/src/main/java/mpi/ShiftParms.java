package mpi;

/** The two partners of a shift along one dimension of a grid; see {@link CartComm#shift}. */
public final class ShiftParms {
    private final int source;
    private final int destination;

    ShiftParms(int source, int destination) {
        this.source = source;
        this.destination = destination;
    }

    /** The rank to receive from, or {@link MPI#PROC_NULL} beyond the edge. */
    public int getRankSource() {
        return source;
    }

    /** The rank to send to, or {@link MPI#PROC_NULL} beyond the edge. */
    public int getRankDest() {
        return destination;
    }

    @Override
    public String toString() {
        return "ShiftParms[source " + Status.nameOf(source) + ", dest " + Status.nameOf(destination) + "]";
    }
}
