package mpi;

/** An object that a program gives back when it no longer needs it. */
public interface Freeable {
    /** Gives the object back. Operations that are under way with it still finish. */
    void free() throws MPIException;
}
