package io.rondo.bench.buffer;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Locale;
import mpi.MPI;
import mpi.Op;

/**
 * The operands and results of a reduction of any type and operator. All are whole numbers that fit a byte, so a result
 * is exact in every type and in any order. For that, at most six ranks bear on one element of a sum or product.
 *
 * @param ranks those of the job
 * @param endRank one past the last of the ranks whose operands are combined
 * @param start the position of the first element
 * @param wrong whether every element is made wrong
 */
public record ReductionPattern(
        ElementType type,
        Operator operator,
        int round,
        int ranks,
        int firstRank,
        int endRank,
        long start,
        boolean wrong)
        implements KnownData {
    private static final int MOST_TERMS = 6;

    /** The reductions of nccl-tests that MPI has too. */
    public enum Operator {
        SUM,
        PROD,
        MAX,
        MIN;

        public Op op() {
            return switch (this) {
                case SUM -> MPI.SUM;
                case PROD -> MPI.PROD;
                case MAX -> MPI.MAX;
                case MIN -> MPI.MIN;
            };
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** The reduction over those ranks; over one rank, its operand. The usual sums are made so that a GPU can check them. */
    public static KnownData of(ElementType type, Operator operator, int round, int ranks, int firstRank, int endRank) {
        return operator == Operator.SUM && (type == ElementType.FLOAT || type == ElementType.INT)
                ? TestPattern.sum(type, round, firstRank, endRank)
                : new ReductionPattern(type, operator, round, ranks, firstRank, endRank, 0, false);
    }

    @Override
    public KnownData from(long element) {
        return new ReductionPattern(type, operator, round, ranks, firstRank, endRank, start + element, wrong);
    }

    @Override
    public KnownData inverted() {
        return new ReductionPattern(type, operator, round, ranks, firstRank, endRank, start, !wrong);
    }

    @Override
    public void write(ByteBuffer chunk, long offset) {
        long first = start + offset / type.bytes();
        int[] random = new int[chunk.limit() / type.bytes()];
        int[] results = new int[random.length];
        Arrays.fill(
                results,
                switch (operator) {
                    case SUM -> 0;
                    case PROD -> 1;
                    case MAX -> Byte.MIN_VALUE;
                    case MIN -> Byte.MAX_VALUE;
                });
        int stride = (ranks + MOST_TERMS - 1) / MOST_TERMS;
        for (int rank = firstRank; rank < endRank; rank++) {
            TestPattern.of(round, rank, 0).fill(random, random.length, first);
            for (int i = 0; i < results.length; i++) {
                results[i] = combine(results[i], (byte) (random[i] >>> 24), (rank + first + i) % stride == 0);
            }
        }
        for (int i = 0; i < results.length; i++) {
            type.put(chunk, i * type.bytes(), (byte) (wrong ? ~results[i] : results[i]));
        }
    }

    private int combine(int result, byte random, boolean hasTerm) {
        return switch (operator) {
            case SUM -> hasTerm ? result + 1 + (random & 15) : result;
            case PROD -> hasTerm ? result * (random < 0 ? -1 : 1) * (1 + (random & 1)) : result;
            // Without negative numbers it does not matter that MPI.BYTE compares as unsigned.
            case MAX -> Math.max(result, random & 127);
            case MIN -> Math.min(result, random & 127);
        };
    }
}
