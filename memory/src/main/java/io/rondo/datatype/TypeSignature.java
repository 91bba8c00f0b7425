package io.rondo.datatype;

import java.util.List;

/**
 * The sizes of the basic elements in a stream of packed data: one period of them, which repeats for ever. So a type
 * made of any number of one other type shares that type's signature.
 *
 * @param stretches what a period consists of; nothing if it is a single basic element
 */
record TypeSignature(long bytes, long elements, List<Stretch> stretches) {
    /** Whole periods of one signature. */
    record Stretch(TypeSignature signature, long bytes) {
        long elements() {
            return bytes / signature.bytes * signature.elements;
        }
    }

    static TypeSignature basic(long bytes) {
        return new TypeSignature(bytes, 1, List.of());
    }

    /** The signature of some stretches, one at least, one after another. */
    @SuppressWarnings("ReferenceEquality") // Comparing the contents would descend into every nested type.
    static TypeSignature of(List<Stretch> stretches) {
        TypeSignature first = stretches.get(0).signature();
        boolean uniform = true;
        long bytes = 0;
        long elements = 0;
        for (Stretch stretch : stretches) {
            uniform &= stretch.signature() == first;
            bytes += stretch.bytes();
            elements += stretch.elements();
        }
        return uniform ? first : new TypeSignature(bytes, elements, List.copyOf(stretches));
    }

    /** How many basic elements the first bytes of the stream are; -1 if they end inside one. */
    long elementsIn(long length) {
        long found = 0;
        long rest = length;
        // Each round descends into one stretch. Structs may nest too deeply for recursion.
        for (TypeSignature period = this; ; ) {
            found += rest / period.bytes * period.elements;
            rest %= period.bytes;
            if (rest == 0 || period.stretches.isEmpty()) {
                return rest == 0 ? found : -1;
            }
            int i = 0;
            for (; rest >= period.stretches.get(i).bytes; i++) {
                found += period.stretches.get(i).elements();
                rest -= period.stretches.get(i).bytes;
            }
            period = period.stretches.get(i).signature;
        }
    }

    /** How many bytes the first basic elements of the stream take. */
    long bytesOf(long count) {
        long found = 0;
        long rest = count;
        for (TypeSignature period = this; ; ) {
            found = Math.addExact(found, Math.multiplyExact(rest / period.elements, period.bytes));
            rest %= period.elements;
            if (rest == 0) {
                return found;
            }
            int i = 0;
            for (; rest >= period.stretches.get(i).elements(); i++) {
                found = Math.addExact(found, period.stretches.get(i).bytes);
                rest -= period.stretches.get(i).elements();
            }
            period = period.stretches.get(i).signature;
        }
    }
}
