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

    private final int[] words = new int[CHUNK / Integer.BYTES];
    private final ByteBuffer expected = ByteBuffer.allocateDirect(CHUNK).order(ByteOrder.nativeOrder());
    private final ByteBuffer actual = ByteBuffer.allocateDirect(CHUNK).order(ByteOrder.nativeOrder());

    /** Fills what will be sent, and spoils every byte that should be received, so that none is right by chance. */
    public void prepare(List<Part> sent, List<Part> received) {
        IdentityHashMap<Object, List<Part>> sentByBuffer = sent.stream()
                .collect(Collectors.groupingBy(
                        part -> part.storage().handle(), IdentityHashMap::new, Collectors.toList()));
        for (Part part : received) {
            // In place, what is sent would overwrite the spoilt bytes at once.
            if (sentByBuffer.getOrDefault(part.storage().handle(), List.of()).stream()
                    .noneMatch(part::liesWithin)) {
                fill(part, part.content().inverted());
            }
        }
        for (Part part : sent) {
            fill(part, part.content());
        }
    }

    /** The number of elements that are not what they should be. */
    public long countWrong(List<Part> received, ElementType type) {
        return received.stream().mapToLong(part -> countWrong(part, type)).sum();
    }

    private long countWrong(Part part, ElementType type) {
        if (part.storage() instanceof Storage.SelfChecking storage && isLeftToStorage(part)) {
            return storage.countWrong(part.offset(), part.bytes(), part.content(), type);
        }
        long wrong = 0;
        for (long done = 0; done < part.bytes(); done += CHUNK) {
            generate(part.content(), done, part.bytes());
            part.storage().read(part.offset() + done, actual.limit(expected.limit()));
            wrong += actual.equals(expected) ? 0 : differences(type);
        }
        return wrong;
    }

    private static boolean isLeftToStorage(Part part) {
        return part.bytes() > LARGEST_ON_HOST && (part.offset() | part.bytes()) % Integer.BYTES == 0;
    }

    private void fill(Part part, Content content) {
        if (part.storage() instanceof Storage.SelfChecking storage && isLeftToStorage(part)) {
            storage.fill(part.offset(), part.bytes(), content);
            return;
        }
        for (long done = 0; done < part.bytes(); done += CHUNK) {
            generate(content, done, part.bytes());
            part.storage().write(part.offset() + done, expected);
        }
    }

    private void generate(Content content, long from, long total) {
        int length = (int) Math.min(CHUNK, total - from);
        int count = (length + Integer.BYTES - 1) / Integer.BYTES;
        content.fill(words, count, from / Integer.BYTES);
        expected.clear().asIntBuffer().put(words, 0, count);
        expected.limit(length);
    }

    private int differences(ElementType type) {
        int count = 0;
        for (int at = 0; at < expected.limit(); at += type.bytes()) {
            boolean same = type == ElementType.BYTE
                    ? expected.get(at) == actual.get(at)
                    : expected.getInt(at) == actual.getInt(at);
            count += same ? 0 : 1;
        }
        return count;
    }
}
