package io.rondo.progress;

/** What the progress engine does about trouble that no caller can be told of. */
public interface Alarms {
    /** Ends the job because polling failed, which leaves transfers in an unknown state. */
    void fail(Throwable cause);

    /**
     * Tells the user that a wait has seen nothing happen for a long time.
     *
     * @param wait the call and its operations, in words
     * @param abort whether to end the job afterwards
     */
    void stall(String wait, boolean abort);
}
