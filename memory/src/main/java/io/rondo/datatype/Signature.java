package io.rondo.datatype;

import java.util.List;

/**
 * The sizes of the basic elements in a stream of packed data: one period of them, which repeats for ever. So a type
 * made of any number of one other type shares that type's signature.
 *
 * @param stretches what a period consists of; nothing if it is a single basic element
 */
record Signature(long bytes, long elements, List<Stretch> stretches) {
    /** Whole periods of one signature. */
    record Stretch(Signature signature, long bytes) {
        long elements() {
            return signature.elementsIn(bytes);
        }
    }

    static Signature basic(long bytes) {
        return new Signature(bytes, 1, List.of());
    }

    /** The signature of some stretches, one at least, one after another. */
    @SuppressWarnings("ReferenceEquality") // Comparing the contents would descend into every nested type.
    static Signature of(List<Stretch> stretches) {
        Signature first = stretches.get(0).signature();
        boolean uniform = true;
        long bytes = 0;
        long elements = 0;
        for (Stretch stretch : stretches) {
            uniform &= stretch.signature() == first;
            bytes += stretch.bytes();
            elements += stretch.elements();
        }
        return uniform ? first : new Signature(bytes, elements, List.copyOf(stretches));
    }

    /** How many basic elements the first bytes of the stream are; -1 if they end inside one. */
    long elementsIn(long length) {
        long found = length / bytes * elements;
        long rest = length % bytes;
        if (rest == 0) {
            return found;
        }
        for (Stretch stretch : stretches) {
            if (rest <= stretch.bytes()) {
                long last = stretch.signature().elementsIn(rest);
                return last < 0 ? last : found + last;
            }
            found += stretch.elements();
            rest -= stretch.bytes();
        }
        return -1;
    }

    /** How many bytes the first basic elements of the stream take. */
    long bytesOf(long count) {
        long found = Math.multiplyExact(count / elements, bytes);
        long rest = count % elements;
        for (int i = 0; rest > 0; i++) {
            Stretch stretch = stretches.get(i);
            long taken = Math.min(rest, stretch.elements());
            found = Math.addExact(found, stretch.signature().bytesOf(taken));
            rest -= taken;
        }
        return found;
    }
}
