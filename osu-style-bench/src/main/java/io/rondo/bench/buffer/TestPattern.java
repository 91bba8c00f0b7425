package io.rondo.bench.buffer;

import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/**
 * The data of a message, as 32-bit words. Each word depends on the round, the sender, the message's number at the
 * sender and the word's position, so that stale, misrouted and shifted data all differ from what is expected.
 * {@code content.cu} computes the same words on a GPU.
 *
 * @param endRank one past the last of the senders whose words are added up
 * @param start the position of the first word
 * @param flipped the bits that are inverted in every word
 */
public record TestPattern(int round, int firstRank, int endRank, int number, Form form, long start, int flipped)
        implements KnownData {
    /** Terms are whole numbers this short, so a float holds their sum over 16384 ranks exactly, in any order. */
    private static final int TERM_BITS = 10;

    /** What the words mean. */
    public enum Form {
        PLAIN,
        INT_SUM,
        FLOAT_SUM
    }

    /** What a rank sends as its message or block of that number. */
    public static TestPattern of(int round, int sender, int number) {
        return new TestPattern(round, sender, sender + 1, number, Form.PLAIN, 0, 0);
    }

    /** The sum of what those ranks contribute to a reduction. One rank's own term is the sum over it alone. */
    public static TestPattern sum(ElementType type, int round, int firstRank, int endRank) {
        return new TestPattern(
                round, firstRank, endRank, 0, type == ElementType.FLOAT ? Form.FLOAT_SUM : Form.INT_SUM, 0, 0);
    }

    @Override
    public TestPattern from(long word) {
        return new TestPattern(round, firstRank, endRank, number, form, start + word, flipped);
    }

    @Override
    public TestPattern inverted() {
        return new TestPattern(round, firstRank, endRank, number, form, start, ~flipped);
    }

    @Override
    public void write(ByteBuffer chunk, long offset) {
        int[] words = new int[(chunk.limit() + Integer.BYTES - 1) / Integer.BYTES];
        fill(words, words.length, offset / Integer.BYTES);
        chunk.duplicate().clear().order(chunk.order()).asIntBuffer().put(words);
    }

    /** Puts {@code count} words, from the one at position {@code first} on, at the start of the array. */
    void fill(int[] words, int count, long first) {
        if (form == Form.PLAIN) {
            new RandomWords(round, firstRank, number).fill(words, count, start + first);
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
            new RandomWords(round, rank, number).fill(words, count, position);
            for (int i = 0; i < count; i++) {
                sums[i] += words[i] >>> (Integer.SIZE - TERM_BITS);
            }
        }
        for (int i = 0; i < count; i++) {
            words[i] = form == Form.FLOAT_SUM ? Float.floatToRawIntBits((float) sums[i]) : sums[i];
        }
    }

    /**
     * Random-looking words, made fast enough to validate gigabytes: one page of random words, multiplied and offset by
     * keys that differ from page to page and from message to message.
     */
    private static final class RandomWords {
        private static final int[] PAGE =
                IntStream.range(0, 4096).map(i -> (int) mix(i)).toArray();

        private final long seed;

        RandomWords(int round, int sender, int number) {
            seed = mix(mix(mix(round) + sender) + number);
        }

        void fill(int[] words, int count, long first) {
            for (int done = 0; done < count; ) {
                int offset = (int) ((first + done) % PAGE.length);
                int end = Math.min(count, done + PAGE.length - offset);
                long keys = mix(seed + (first + done) / PAGE.length);
                int factor = (int) keys | 1;
                int addend = (int) (keys >>> Integer.SIZE);
                System.arraycopy(PAGE, offset, words, done, end - done);
                for (int i = done; i < end; i++) {
                    words[i] = words[i] * factor + addend;
                }
                done = end;
            }
        }

        private static long mix(long value) {
            long mixed = (value + 1) * 0x9E3779B97F4A7C15L;
            mixed = (mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L;
            return mixed ^ (mixed >>> 32);
        }
    }
}
