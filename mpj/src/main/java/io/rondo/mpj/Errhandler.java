package io.rondo.mpj;

/** A constant of {@link MPI}. Whichever is set, an error is an {@link MPIException}, which ends the job unless caught. */
public final class Errhandler {
    Errhandler() {}
}
