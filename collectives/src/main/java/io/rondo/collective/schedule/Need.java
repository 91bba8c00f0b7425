package io.rondo.collective.schedule;

import io.rondo.cuda.ReduceKernel;

/** A restriction on the calls that an algorithm can serve. */
public enum Need {
    COMMUTATIVE("a commutative operation"),
    SHARED_MEMORY("ranks that all share memory, and in a reduction small elements"),
    DEVICE_MEMORY("device buffers on all ranks, of which there are at most " + ReduceKernel.CAPACITY),
    TWO_LEVELS("several nodes, one of them with several ranks");

    private final String description;

    Need(String description) {
        this.description = description;
    }

    /** Completes the sentence "it needs ...". */
    public String description() {
        return description;
    }

    boolean isMetIn(Situation situation) {
        return switch (this) {
            case COMMUTATIVE -> situation.commutative();
            case SHARED_MEMORY -> situation.sharedMemory();
            case DEVICE_MEMORY -> situation.onDevice() && situation.ranks() <= ReduceKernel.CAPACITY;
            case TWO_LEVELS -> situation.nodes() > 1 && situation.nodes() < situation.ranks();
        };
    }
}
