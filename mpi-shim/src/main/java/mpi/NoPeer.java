package mpi;

import io.rondo.progress.Operation;

/** Any operation with {@link MPI#PROC_NULL}: done from the start. */
final class NoPeer extends Operation {
    static final NoPeer DONE = new NoPeer();

    private NoPeer() {
        complete();
    }

    @Override
    public String describe() {
        return "an operation with PROC_NULL";
    }
}
