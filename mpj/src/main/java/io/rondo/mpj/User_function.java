package io.rondo.mpj;

/** The function of a program's own {@link Op}. */
public abstract class User_function {
    public User_function() {}

    /**
     * Computes {@code inOutVec[i] = inVec[i] op inOutVec[i]}, where {@code inVec} comes from the lower ranks. Both are arrays
     * like the program's buffer and hold the whole vector, at offset 0 unless the datatype reaches before its origin.
     */
    public abstract void Call(
            Object inVec, int inOffset, Object inOutVec, int inOutOffset, int count, Datatype datatype)
            throws MPIException;
}
