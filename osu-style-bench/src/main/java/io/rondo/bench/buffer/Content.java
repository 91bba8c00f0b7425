package io.rondo.bench.buffer;

/**
 * The data of a message, as 32-bit words. Each word depends on the round, the sender, the message's number at the
 * sender and the word's position, so that stale, misrouted and shifted data all differ from what is expected.
 */
@FunctionalInterface
public interface Content {
    /** Puts {@code count} words, from the one at position {@code first} on, at the start of the array. */
    void fill(int[] words, int count, long first);

    /** What a rank sends as its message or block of that number. */
    static Content of(int round, int sender, int number) {
        return new Noise(round, sender, number);
    }

    /**
     * The sum of the terms that the ranks from {@code firstRank} up to {@code endRank} contribute to a reduction; one
     * rank's own term is the sum over it alone. Terms are whole numbers below 1024, so a float holds their sum over
     * 16384 ranks exactly, in whatever order they are added.
     */
    static Content sum(ElementType type, int round, int firstRank, int endRank) {
        return (words, count, first) -> {
            int[] sums = new int[count];
            for (int rank = firstRank; rank < endRank; rank++) {
                of(round, rank, 0).fill(words, count, first);
                for (int i = 0; i < count; i++) {
                    sums[i] += words[i] >>> (Integer.SIZE - 10);
                }
            }
            for (int i = 0; i < count; i++) {
                words[i] = type == ElementType.FLOAT ? Float.floatToRawIntBits((float) sums[i]) : sums[i];
            }
        };
    }

    /** The same data from that word on. */
    default Content from(long start) {
        return (words, count, first) -> fill(words, count, start + first);
    }

    /** Data that differs from this in every byte. */
    default Content inverted() {
        return (words, count, first) -> {
            fill(words, count, first);
            for (int i = 0; i < count; i++) {
                words[i] = ~words[i];
            }
        };
    }
}
