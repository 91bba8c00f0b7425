package io.rondo.datatype;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.diagnostics.RondoException;
import io.rondo.memory.BlockTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class TypeMapTest {
    private static final int SEEDS = 1500;
    private static final TypeMap BYTE = TypeMap.basic(1, 1);
    private static final TypeMap INT = TypeMap.basic(4, 4);
    private static final TypeMap DOUBLE = TypeMap.basic(8, 8);

    @Test
    void boundsAreThoseOfTheStandard() {
        for (int seed = 0; seed < SEEDS; seed++) {
            NaiveType type = NaiveType.random(new Random(seed), 1 + seed % 4);
            assertThat(figures(type.actual()))
                    .as("seed %d: %s", seed, type.recipe())
                    .containsExactly(
                            type.size(), type.lowerBound(), type.extent(), type.trueLowerBound(), type.trueExtent());
        }
    }

    @Test
    void contiguityIsRecognisedHoweverTheTypeWasBuilt() {
        for (int seed = 0; seed < SEEDS; seed++) {
            NaiveType type = NaiveType.random(new Random(seed), 1 + seed % 3);
            int count = 1 + seed % 2;
            long[] bytes = type.bytes(count);
            long first = type.trueLowerBound();
            assertThat(type.actual().layout.isContiguous(count))
                    .as("seed %d: %s", seed, type.recipe())
                    .isEqualTo(Arrays.equals(
                            bytes, LongStream.range(first, first + bytes.length).toArray()));
        }
    }

    @Test
    void anAscendingTypeKnowsHowMuchLiesBelowAnOffset() {
        for (int seed = 0; seed < SEEDS; seed++) {
            NaiveType type = NaiveType.random(new Random(seed), 1 + seed % 4);
            TypeMap map = type.actual();
            long[] bytes = type.bytes(2);
            int size = bytes.length / 2;
            boolean ascends = IntStream.range(1, size).allMatch(i -> bytes[i - 1] < bytes[i]);
            assertThat(map.ascending).as("seed %d: %s", seed, type.recipe()).isEqualTo(ascends);
            for (int i = 1; ascends && map.extent() >= map.trueExtent() && i < bytes.length; i++) {
                if (map.bytesBelow(bytes[i]) != i || map.bytesBelow(bytes[i - 1] + 1) != i) {
                    throw new AssertionError("byte " + i + " with seed " + seed + ": " + type.recipe());
                }
            }
        }
    }

    @Test
    void numbersAreFoundBetweenAnyTwoBytes() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            NaiveType type = NaiveType.random(random, 1 + seed % 4);
            if (type.size() == 0) {
                continue;
            }
            long from = random.nextLong(2 * type.size());
            long to = from + 1 + random.nextLong(type.size());
            List<Long> expected = new ArrayList<>();
            for (long i = 0, at = 0; at < to; i++) {
                int size = type.entries().get((int) i % type.entries().size()).size();
                at += size;
                if (at > from) {
                    expected.addAll(List.of(at - size, at));
                }
            }
            List<Long> found = new ArrayList<>();
            type.actual().walkNumbers(from, to, (low, high, size) -> {
                for (long at = low; at < high; at += size) {
                    found.addAll(List.of(at, at + size));
                }
            });
            assertThat(found).as("seed %d: %s", seed, type.recipe()).isEqualTo(expected);
        }
    }

    @Test
    void basicElementsAreCountedUpToAnyByte() {
        for (int seed = 0; seed < SEEDS / 3; seed++) {
            NaiveType type = NaiveType.random(new Random(seed), 1 + seed % 4);
            List<NaiveType.Entry> entries = type.entries();
            long bytes = 0;
            for (int elements = 0; elements < 2 * entries.size(); elements++) {
                int next = entries.get(elements % entries.size()).size();
                long[] found = {
                    type.actual().elementsIn(bytes),
                    type.actual().bytesOf(elements),
                    type.actual().elementsIn(bytes + 1)
                };
                long[] expected = {elements, bytes, next == 1 ? elements + 1 : -1};
                if (!Arrays.equals(found, expected)) {
                    assertThat(found).as("seed %d: %s", seed, type.recipe()).isEqualTo(expected);
                }
                bytes += next;
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void structsMayNestToAnyDepth(boolean nestedFirst) {
        int depth = 100_000;
        TypeMap type = INT;
        // An int, then shorts and ints in turn, one every 8 bytes.
        TypeMap[] fields = {TypeMap.basic(2, 2), INT};
        for (int level = 0; level < depth; level++) {
            type = nestedFirst
                    ? struct(new long[] {0, 8L * (level + 1)}, type, fields[level % 2])
                    : struct(new long[] {0, 8}, fields[(depth - 1 - level) % 2 ^ 1], type);
        }
        List<Long> offsets = new ArrayList<>();
        type.walk(0, 0, type.size(), (offset, bytes, stride, blocks) -> {
            LongStream.range(0, blocks).forEach(block -> offsets.add(offset + block * stride));
        });
        assertThat(offsets)
                .isEqualTo(
                        LongStream.rangeClosed(0, depth).map(i -> 8 * i).boxed().toList());
        for (int elements : new int[] {1, 2, depth - 1, depth}) {
            long bytes = elements / 2 * 6 + elements % 2 * 4;
            assertThat(type.bytesOf(elements)).isEqualTo(bytes);
            assertThat(type.elementsIn(bytes)).isEqualTo(elements);
        }
    }

    @Test
    void misalignedBlocksArePaddedAsOpenMpiPadsThem() {
        assertThat(figures(struct(new long[] {0, 1, 9}, BYTE, DOUBLE, INT))).containsExactly(13, 0, 16, 0, 13);
        assertThat(figures(DOUBLE.vector(2, 1, 9))).containsExactly(16, 0, 24, 0, 17);
        assertThat(figures(struct(new long[] {0, 1, -1}, DOUBLE, DOUBLE, DOUBLE)))
                .containsExactly(24, -1, 24, -1, 10);
    }

    @Test
    void anEmptyFieldMovesTheBoundsButNotTheData() {
        assertThat(figures(struct(new long[] {0, 40}, INT, INT.contiguous(0)))).containsExactly(4, 0, 40, 0, 4);
    }

    @Test
    void aHugeVectorIsEnteredAnywhereWithOneVisit() {
        TypeMap vector = DOUBLE.vector(Integer.MAX_VALUE, 1, 16);
        assertThat(visits(vector, 8 * 2_000_000_000L, 80_000_000))
                .containsExactly("10000000 x 8 every 16 at 32000000000");
    }

    @Test
    void nestedRegularTypesCollapseToOneRun() {
        TypeMap rows = INT.contiguous(2).contiguous(3).vector(10, 1, 100).vector(1000, 1, 1000);
        assertThat(visits(rows, 0, 240_000)).containsExactly("10000 x 24 every 100 at 0");
        assertThat(visits(INT.resized(0, 12), 0, 4000)).containsExactly("1000 x 4 every 12 at 0");
        assertThat(visits(struct(new long[] {8, 28, 48}, INT, INT, INT), 0, 12)).containsExactly("3 x 4 every 20 at 8");
        assertThat(struct(new long[] {0, 4, 8}, INT, INT, DOUBLE).layout).isEqualTo(new Dense(16));
    }

    @Test
    void manySmallIrregularElementsTakeOneVisit() {
        assertThat(visits(struct(new long[] {0, 8}, INT, DOUBLE), 5, 12_000_000))
                .containsExactly("table of 2");
        assertThat(visits(INT.vector(3, 1, 8), 0, 12_000_000)).containsExactly("table of 3");
    }

    @Test
    void overflowIsRefused() {
        TypeMap huge = DOUBLE.contiguous(1L << 59);
        assertThatThrownBy(() -> huge.contiguous(2))
                .isInstanceOf(RondoException.class)
                .hasMessageContaining("64 bits");
        assertThatThrownBy(() -> huge.extents(2)).isInstanceOf(RondoException.class);
        assertThatThrownBy(() -> INT.vector(5, 1, 1L << 62)).isInstanceOf(RondoException.class);
        assertThatThrownBy(() -> struct(new long[] {0, 0}, huge, huge)).isInstanceOf(RondoException.class);
        assertThatThrownBy(() -> struct(new long[] {-(1L << 62), 1L << 62}, INT, INT))
                .isInstanceOf(RondoException.class);
    }

    private static TypeMap struct(long[] displacements, TypeMap... types) {
        int[] lengths = new int[types.length];
        Arrays.fill(lengths, 1);
        return TypeMap.struct(lengths, displacements, i -> types[i]);
    }

    private static long[] figures(TypeMap type) {
        Layout layout = type.layout;
        return new long[] {
            layout.size(), layout.lowerBound(), layout.extent(), layout.trueLowerBound(), layout.trueExtent()
        };
    }

    private static List<String> visits(TypeMap type, long position, long bytes) {
        List<String> visits = new ArrayList<>();
        type.layout.walk(0, position, bytes, new Layout.Visitor() {
            @Override
            public void visit(long offset, long blockBytes, long stride, long blocks) {
                visits.add(blocks + " x " + blockBytes + " every " + stride + " at " + offset);
            }

            @Override
            public void visitListed(long origin, BlockTable table, long stride, long from, long length) {
                visits.add("table of " + table.blocks());
            }
        });
        return visits;
    }
}
