package io.rondo.progress;

/** What the progress engine does about trouble that no caller can be told of. */
public interface Supervisor {
    /** The engine's rank in the world. */
    int rank();

    /** Ends the job because polling failed, which leaves transfers in an unknown state. */
    void fail(Throwable cause);

    /** A number that changes whenever the program's communication gets anywhere. */
    long activity();

    /**
     * Tells the user that a wait has seen nothing happen for a long time. It runs on the waiting thread.
     *
     * @param wait the call and its operation, in words
     * @param abort whether to end the job afterwards
     */
    void stall(String wait, boolean abort);

    /** Offers a stall to whoever watches all ranks, in place of {@link #stall}. If taken, it is offered at every check. */
    default boolean observe(String wait, long quietNanos) {
        return false;
    }
}
