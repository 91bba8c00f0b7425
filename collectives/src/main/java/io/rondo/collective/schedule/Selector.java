package io.rondo.collective.schedule;

/** Chooses algorithms, alike on all ranks. */
public interface Selector {
    /**
     * An algorithm that can serve the situation.
     *
     * @param wholeCall whether the user made this call, rather than an algorithm for a part of its work
     */
    Choice choose(Situation situation, boolean wholeCall);

    /** Tells the user once, if they have forced an algorithm, why it declined a call. The reason follows "which". */
    void warnIfForced(CollectiveKind kind, String algorithm, String reason);

    /** An algorithm, and the sizes from one to another, both included, at which it would be chosen just the same. */
    record Choice(String name, Algorithm algorithm, boolean usesSharedMemory, long fromBytes, long toBytes) {
        /** An algorithm that sends messages, and that no rule has a say in. */
        public static Choice fixed(String name, Algorithm algorithm) {
            return new Choice(name, algorithm, false, 0, Long.MAX_VALUE);
        }
    }
}
