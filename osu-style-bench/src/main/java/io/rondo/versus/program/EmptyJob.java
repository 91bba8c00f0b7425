package io.rondo.versus.program;

import mpi.MPI;

/** Takes as long as a job needs to start and end. */
public final class EmptyJob {
    private EmptyJob() {}

    public static void main(String[] args) {
        MPI.Init(args);
        MPI.Finalize();
    }
}
