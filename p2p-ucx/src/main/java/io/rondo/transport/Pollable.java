package io.rondo.transport;

/** Something with work that advances only when it is called. It does a bounded slice each time, on any thread, and never waits. */
public interface Pollable {
    /** From {@link #prepareToSleep}: work is under way that nobody will announce, so keep polling. */
    int STAY_AWAKE = -1;

    /** From {@link #prepareToSleep}: there is nothing to wait for, or else a peer will ring the doorbell. */
    int NO_DESCRIPTOR = -2;

    /** Does what can be done now, and returns whether there was anything. */
    boolean poll();

    /** Whether it has work that must go on while the program is outside the library. Most tasks exist only then. */
    default boolean isPending() {
        return true;
    }

    /** Returns a descriptor that becomes readable when there is work, or one of the two constants. */
    default int prepareToSleep() {
        return NO_DESCRIPTOR;
    }
}
