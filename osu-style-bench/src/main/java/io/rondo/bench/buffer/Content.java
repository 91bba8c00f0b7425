package io.rondo.bench.buffer;

/**
 * The data of a message, as 32-bit words. Each word is a hash of the round, the sender, the message's number at the
 * sender and the word's position, so that stale, misrouted and shifted data all differ from what is expected.
 */
@FunctionalInterface
public interface Content {
    int word(long index);

    /** What a rank sends as its message or block of that number. */
    static Content of(int round, int sender, int number) {
        long seed = mix(mix(mix(round) + sender) + number);
        return index -> (int) mix(seed + index);
    }

    /**
     * The sum of the terms that the ranks from {@code first} up to {@code end} contribute to a reduction; one rank's
     * own term is the sum over it alone. Terms are whole numbers below 1024, so a float holds their sum over 16384
     * ranks exactly, in whatever order they are added.
     */
    static Content sum(ElementType type, int round, int first, int end) {
        Content[] terms = new Content[end - first];
        for (int i = 0; i < terms.length; i++) {
            terms[i] = of(round, first + i, 0);
        }
        return index -> {
            int sum = 0;
            for (Content term : terms) {
                sum += term.word(index) & 1023;
            }
            return type == ElementType.FLOAT ? Float.floatToRawIntBits((float) sum) : sum;
        };
    }

    /** The same data from that word on. */
    default Content from(long start) {
        return index -> word(start + index);
    }

    /** Data that differs from this in every byte. */
    default Content inverted() {
        return index -> ~word(index);
    }

    private static long mix(long value) {
        long mixed = (value + 1) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L;
        return mixed ^ (mixed >>> 32);
    }
}
