package io.rondo.bench.buffer;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.Collectors;

/** Writes known data into buffers and counts what came out differently, a chunk at a time. */
public final class Validator {
    private static final int CHUNK = 1 << 20;

    /** Up to this size the host checks device memory too, which needs no trust in the GPU. */
    private static final int LARGEST_ON_HOST = 4 << 20;

    private final ByteBuffer expected = ByteBuffer.allocateDirect(CHUNK).order(ByteOrder.nativeOrder());
    private final ByteBuffer actual = ByteBuffer.allocateDirect(CHUNK).order(ByteOrder.nativeOrder());

    /** Fills what will be sent, and puts wrong values where data should arrive, so that none is right by chance. */
    public void prepare(List<BufferRange> sent, List<BufferRange> received) {
        IdentityHashMap<Object, List<BufferRange>> sentByBuffer = sent.stream()
                .collect(Collectors.groupingBy(
                        range -> range.buffer().handle(), IdentityHashMap::new, Collectors.toList()));
        for (BufferRange range : received) {
            // In place, what is sent would overwrite the wrong values at once.
            if (sentByBuffer.getOrDefault(range.buffer().handle(), List.of()).stream()
                    .noneMatch(range::liesWithin)) {
                fill(range, range.pattern().inverted());
            }
        }
        for (BufferRange range : sent) {
            fill(range, range.pattern());
        }
    }

    /** The number of elements that are not what they should be. */
    public long countWrong(List<BufferRange> received, ElementType type) {
        return received.stream().mapToLong(range -> countWrong(range, type)).sum();
    }

    private long countWrong(BufferRange range, ElementType type) {
        if (range.buffer() instanceof MessageBuffer.SelfChecking buffer
                && range.pattern() instanceof TestPattern words
                && isLeftToGpu(range)) {
            return buffer.countWrong(range.offset(), range.bytes(), words, type);
        }
        long wrong = 0;
        for (long done = 0; done < range.bytes(); done += CHUNK) {
            generate(range.pattern(), done, range.bytes());
            range.buffer().read(range.offset() + done, actual.limit(expected.limit()));
            wrong += actual.equals(expected) ? 0 : differences(type);
        }
        return wrong;
    }

    private static boolean isLeftToGpu(BufferRange range) {
        return range.bytes() > LARGEST_ON_HOST && (range.offset() | range.bytes()) % Integer.BYTES == 0;
    }

    private void fill(BufferRange range, KnownData pattern) {
        if (range.buffer() instanceof MessageBuffer.SelfChecking buffer
                && pattern instanceof TestPattern words
                && isLeftToGpu(range)) {
            buffer.fill(range.offset(), range.bytes(), words);
            return;
        }
        for (long done = 0; done < range.bytes(); done += CHUNK) {
            generate(pattern, done, range.bytes());
            range.buffer().write(range.offset() + done, expected);
        }
    }

    private void generate(KnownData pattern, long from, long total) {
        pattern.write(expected.limit((int) Math.min(CHUNK, total - from)), from);
    }

    private int differences(ElementType type) {
        int count = 0;
        for (int at = 0; at < expected.limit(); at += type.bytes()) {
            count += expected.slice(at, type.bytes()).equals(actual.slice(at, type.bytes())) ? 0 : 1;
        }
        return count;
    }
}
