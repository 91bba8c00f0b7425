package io.rondo.memory;

/**
 * Combines spans of host memory number by number. The loops are native because Java 17 vectorises only those over
 * arrays of the numbers' own type at one shared index, and the operands of a reduction hardly ever are such.
 */
public final class HostArithmetic {
    private HostArithmetic() {}

    /**
     * Computes {@code result = left op right} over so many bytes of each. The result may be the same range as either
     * operand, but must not overlap one otherwise.
     *
     * @param operator the number of an operator in {@code reduce.c}
     * @param type the number of a type there, to which that operator applies
     */
    @SuppressWarnings("ReferenceEquality")
    public static void combine(
            int operator,
            int type,
            Memory left,
            long leftAt,
            Memory right,
            long rightAt,
            Memory to,
            long at,
            long bytes) {
        long a = left.locate(leftAt, bytes);
        long b = right.locate(rightAt, bytes);
        long c = to.locate(at, bytes);
        Object first = left.array();
        Object second = right.array();
        Object target = to.array();
        boolean intoLeft = first == target;
        boolean intoRight = second == target;
        for (long rest = bytes, piece; rest > 0; rest -= piece, a += piece, b += piece, c += piece) {
            piece = Math.min(HostCopy.PIECE, rest);
            if (!RawMemory.combine(operator, type, first, a, second, b, target, c, piece, intoLeft, intoRight)) {
                throw new IllegalArgumentException("no operator " + operator + " on type " + type);
            }
        }
    }
}
