package io.rondo.collective;

import io.rondo.datatype.Dense;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.datatype.TypeMap;
import io.rondo.memory.Memory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;

/** A test's buffer of ints, with or without gaps, in an array or in native memory. It notices any stray write. */
final class Ints {
    static final Layout DENSE = new Dense(Integer.BYTES);
    static final Layout SPACED = TypeMap.basic(Integer.BYTES, Integer.BYTES).resized(0, 2 * Integer.BYTES).layout;

    private static final int MARGIN = 3;
    private static final int UNTOUCHED = 0x5a5a5a5a;

    private final Layout layout;
    private final Memory memory;

    /** What every word of the memory should hold in the end. */
    private final int[] expected;

    Ints(int count, Layout layout, IntFunction<Memory> allocator) {
        this.layout = layout;
        expected = new int[index(count) + MARGIN];
        Arrays.fill(expected, UNTOUCHED);
        memory = allocator.apply(expected.length);
    }

    static Memory array(int words) {
        return Memory.of(new int[words]);
    }

    static Memory direct(int words) {
        return Memory.of(ByteBuffer.allocateDirect(words * Integer.BYTES));
    }

    /** Says what some elements hold: now, if {@link #store} follows, or else after the call. */
    Ints with(int first, int count, IntUnaryOperator values) {
        for (int element = 0; element < count; element++) {
            expected[index(first + element)] = values.applyAsInt(element);
        }
        return this;
    }

    Ints store(Participant rank) {
        rank.await(rank.p2p().copy(Payload.of(Memory.of(expected)), Payload.of(memory)));
        return this;
    }

    Layout layout() {
        return layout;
    }

    Payload payload(int count) {
        return new Payload().set(memory, MARGIN * Integer.BYTES, layout, count);
    }

    void verify(Participant rank, String call) {
        int[] actual = new int[expected.length];
        rank.await(rank.p2p().copy(Payload.of(memory), Payload.of(Memory.of(actual))));
        int at = Arrays.mismatch(actual, expected);
        if (at >= 0) {
            throw new AssertionError(call + ": word " + at + " is " + actual[at] + " instead of " + expected[at]);
        }
    }

    private int index(int element) {
        return MARGIN + element * (int) (layout.extent() / Integer.BYTES);
    }
}
