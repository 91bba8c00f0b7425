package io.rondo.datatype;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * The sizes of the basic elements in a stream of packed data: one period of them, which repeats for ever. So a type
 * made of any number of one other type shares that type's signature.
 *
 * @param width the size of the numbers in a single basic element, of which a complex one has two
 * @param stretches what a period consists of; nothing if it is a single basic element
 */
record TypeSignature(long bytes, long elements, int width, List<Stretch> stretches) {
    /** Whole periods of one signature. */
    record Stretch(TypeSignature signature, long bytes) {
        long elements() {
            return bytes / signature.bytes * signature.elements;
        }
    }

    static TypeSignature basic(long bytes, int width) {
        return new TypeSignature(bytes, 1, width, List.of());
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
        return uniform ? first : new TypeSignature(bytes, elements, 0, List.copyOf(stretches));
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

    /** Visits the numbers that have a byte between two positions of the stream. It does not recurse either. */
    void walk(long from, long to, TypeMap.NumberVisitor visitor) {
        Deque<Cursor> open = new ArrayDeque<>();
        open.push(new Cursor(List.of(new Stretch(this, to)), 0, to));
        while (!open.isEmpty()) {
            Cursor cursor = open.element();
            long start = cursor.position;
            Stretch stretch = cursor.next();
            if (cursor.position >= cursor.end) {
                open.pop();
            }
            TypeSignature inner = stretch.signature;
            long skipped = Math.max(0, from - start);
            long end = Math.min(to, cursor.position);
            boolean reached = skipped < stretch.bytes;
            if (reached && inner.stretches.isEmpty()) {
                int size = inner.width;
                visitor.visit(start + skipped - skipped % size, end + Math.floorMod(start - end, size), size);
            } else if (reached) {
                open.push(new Cursor(inner.stretches, start + skipped - skipped % inner.bytes, end));
            }
        }
    }

    /** Goes round the stretches of a period, from the start of one until it passes an end. */
    private static final class Cursor {
        private final List<Stretch> period;
        private final long end;
        private long position;
        private int index;

        Cursor(List<Stretch> period, long position, long end) {
            this.period = period;
            this.position = position;
            this.end = end;
        }

        Stretch next() {
            Stretch stretch = period.get(index);
            index = index + 1 < period.size() ? index + 1 : 0;
            position += stretch.bytes;
            return stretch;
        }
    }
}
