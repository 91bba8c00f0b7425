package io.rondo.bench.buffer;

import java.util.stream.IntStream;

/**
 * Random-looking words, made fast enough to validate gigabytes: one page of random words, multiplied and offset by
 * keys that differ from page to page and from message to message.
 */
final class Noise {
    private static final int[] PAGE =
            IntStream.range(0, 4096).map(i -> (int) mix(i)).toArray();

    private final long seed;

    Noise(int round, int sender, int number) {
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
