package io.rondo.transport;

/** Something with work that advances only when it is called. It does a bounded slice each time, and never waits. */
public interface Pollable {
    /** From {@link #prepareToSleep}: work is under way that nobody will announce, so keep polling. */
    int STAY_AWAKE = -1;

    /** From {@link #prepareToSleep}: there is nothing to wait for, or else a peer will ring the doorbell. */
    int NO_DESCRIPTOR = -2;

    /** Does what can be done now, and returns whether there was anything. */
    boolean poll();

    /** Returns a descriptor that becomes readable when there is work, or one of the two constants. */
    default int prepareToSleep() {
        return NO_DESCRIPTOR;
    }
}
