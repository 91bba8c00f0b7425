package io.rondo.bench.buffer;

/**
 * The data of a message, as 32-bit words. Each word depends on the round, the sender, the message's number at the
 * sender and the word's position, so that stale, misrouted and shifted data all differ from what is expected.
 * {@code content.cu} computes the same words on a GPU.
 *
 * @param endRank one past the last of the senders whose words are added up
 * @param start the position of the first word
 * @param flipped the bits that are inverted in every word
 */
public record Content(int round, int firstRank, int endRank, int number, Form form, long start, int flipped) {
    /** Terms are whole numbers this short, so a float holds their sum over 16384 ranks exactly, in any order. */
    private static final int TERM_BITS = 10;

    /** What the words mean. */
    public enum Form {
        PLAIN,
        INT_SUM,
        FLOAT_SUM
    }

    /** What a rank sends as its message or block of that number. */
    public static Content of(int round, int sender, int number) {
        return new Content(round, sender, sender + 1, number, Form.PLAIN, 0, 0);
    }

    /** The sum of what those ranks contribute to a reduction. One rank's own term is the sum over it alone. */
    public static Content sum(ElementType type, int round, int firstRank, int endRank) {
        return new Content(
                round, firstRank, endRank, 0, type == ElementType.FLOAT ? Form.FLOAT_SUM : Form.INT_SUM, 0, 0);
    }

    /** The same data from that word on. */
    public Content from(long word) {
        return new Content(round, firstRank, endRank, number, form, start + word, flipped);
    }

    /** Data that differs from this in every byte. */
    Content inverted() {
        return new Content(round, firstRank, endRank, number, form, start, ~flipped);
    }

    /** Puts {@code count} words, from the one at position {@code first} on, at the start of the array. */
    void fill(int[] words, int count, long first) {
        if (form == Form.PLAIN) {
            new Noise(round, firstRank, number).fill(words, count, start + first);
        } else {
            fillWithSums(words, count, start + first);
        }
        for (int i = 0; flipped != 0 && i < count; i++) {
            words[i] ^= flipped;
        }
    }

    private void fillWithSums(int[] words, int count, long position) {
        int[] sums = new int[count];
        for (int rank = firstRank; rank < endRank; rank++) {
            new Noise(round, rank, number).fill(words, count, position);
            for (int i = 0; i < count; i++) {
                sums[i] += words[i] >>> (Integer.SIZE - TERM_BITS);
            }
        }
        for (int i = 0; i < count; i++) {
            words[i] = form == Form.FLOAT_SUM ? Float.floatToRawIntBits((float) sums[i]) : sums[i];
        }
    }
}
