package io.rondo.collective.op;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.memory.HostArithmetic;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(60)
class PredefinedReductionTest {
    private static final int MARGIN = 32;

    @ParameterizedTest
    @EnumSource
    void resultsMatchPlainJavaBitForBitInAnyMemoryAlignmentAndPieces(NumberType type) {
        operatorsOn(type).forEach(operator -> {
            for (int seed = 0; seed < 12; seed++) {
                Random random = new Random(seed);
                ByteBuffer[] operands = new ByteBuffer[3];
                for (int i = 0; i < operands.length; i++) {
                    operands[i] = Oracle.numbers(random, type, 400);
                }
                check(seed, new PredefinedReduction(operator, type), operands, seed % 3);
            }
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"FLOAT16", "BFLOAT16"})
    void everySixteenBitRealIsRoundedToNearestEven(NumberType type) {
        operatorsOn(type).forEach(operator -> {
            Random random = new Random(1);
            ByteBuffer all = heap(1 << 17);
            ByteBuffer others = heap(1 << 17);
            for (int bits = 0; bits < 1 << 16; bits++) {
                all.putShort((short) bits);
                others.putShort((short) (random.nextBoolean() ? random.nextInt() : bits - random.nextInt(1 << 13)));
            }
            check(1, new PredefinedReduction(operator, type), new ByteBuffer[] {all, others}, 1);
        });
    }

    @Test
    void theNativeLoopsAreExactlyThoseThatTheTypesSupport() {
        Memory memory = Memory.of(new long[2]);
        for (NumberType type : NumberType.values()) {
            for (Operator operator : Operator.values()) {
                if (!type.supports(operator)) {
                    assertThatThrownBy(() -> new PredefinedReduction(operator, type))
                            .hasMessageContaining("not defined");
                    assertThatThrownBy(() -> HostArithmetic.combine(
                                    operator.ordinal(), type.ordinal(), memory, 0, memory, 0, memory, 0, 16))
                            .isInstanceOf(IllegalArgumentException.class);
                }
            }
        }
    }

    @Test
    void theLastPairNeedsNoPaddingButNoByteOfDataMayBeMissing() {
        Reduction minimum = new PredefinedReduction(Operator.MINLOC, NumberType.LONG_INT);
        int[] best = {9, 0, 1, -1, 5, 0, 7};
        Memory left = Memory.of(new int[] {3, 0, 2, -2, 5, 0, 4});
        minimum.combine(left, 0, Memory.of(best), 0, Memory.of(best), 0, 2);
        assertThat(best).containsExactly(3, 0, 2, -1, 5, 0, 4);
        assertThatThrownBy(() -> minimum.combine(left, 0, left, 0, Memory.of(new byte[27]), 0, 2))
                .isInstanceOf(IndexOutOfBoundsException.class);
    }

    private static Stream<Operator> operatorsOn(NumberType type) {
        return Arrays.stream(Operator.values()).filter(type::supports);
    }

    /** Combines operands 0 and 1 into the one numbered {@code target}. */
    private static void check(int seed, PredefinedReduction reduction, ByteBuffer[] operands, int target) {
        Random random = new Random(seed);
        int bytes = operands[0].capacity();
        int extent = reduction.type().extent;
        ByteBuffer expected = heap(bytes + MARGIN).put(0, operands[target], 0, bytes);
        for (int at = 0; at < bytes; at += extent) {
            Oracle.combine(reduction.operator(), reduction.type(), operands[0], operands[1], expected, at);
        }

        Memory[] placed =
                Arrays.stream(operands).map(operand -> place(random, operand)).toArray(Memory[]::new);
        for (int at = 0; at < bytes; ) {
            int count = Math.min((bytes - at) / extent, random.nextInt(random.nextBoolean() ? 4 : 200));
            reduction.combine(placed[0], at, placed[1], at, placed[target], at, count);
            at += count * extent;
        }

        byte[] actual = new byte[bytes + MARGIN];
        HostCopy.copy(placed[target], 0, Memory.of(actual), 0, actual.length);
        assertThat(expected.mismatch(ByteBuffer.wrap(actual)))
                .as("first wrong byte of %s with seed %d", reduction, seed)
                .isEqualTo(-1);
    }

    /** A copy, followed by zeros, at a random offset in memory of a random kind. */
    private static Memory place(Random random, ByteBuffer operand) {
        int room = operand.capacity() + 2 * MARGIN;
        Object store = switch (random.nextInt(3)) {
            case 0 -> new byte[room];
            case 1 -> new double[room / Double.BYTES];
            default -> ByteBuffer.allocateDirect(room);
        };
        Memory memory = Memory.of(store).slice(random.nextInt(MARGIN), room - MARGIN);
        HostCopy.copy(Memory.of(operand), 0, memory, 0, operand.capacity());
        return memory;
    }

    private static ByteBuffer heap(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
    }
}
