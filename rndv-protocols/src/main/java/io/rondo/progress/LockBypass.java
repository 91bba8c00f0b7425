package io.rondo.progress;

/** Native code that uses a rank without its {@link RankLock}, and that is shut out for as long as anybody holds that. */
public interface LockBypass {
    /**
     * Called when the lock has been taken.
     *
     * @param wait whether to wait for a native call that is under way; if not, and there is one, this returns false
     * @param forProgram whether the caller is one of the program's threads
     */
    boolean shutOut(boolean wait, boolean forProgram);

    /** Called before the lock is given up. */
    void admit();

    /** A number that changes whenever native code leaves something pending. Needs no lock. */
    int starts();
}
