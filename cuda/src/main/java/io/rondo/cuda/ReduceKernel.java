package io.rondo.cuda;

/**
 * Launches the kernel of {@code reduce.cuh}, which reduces vectors in their order and writes ranges of the result to
 * several targets. The caller adds at least two sources and some targets, and then launches.
 */
public final class ReduceKernel {
    /** The most sources, and the most targets, of one launch. */
    public static final int CAPACITY = 32;

    /** A launch starts at a multiple of this position, and ends at one or with the vectors. */
    public static final int WORD_BYTES = 16;

    // The kernel's argument.
    private static final int FROM = CopyStream.COMPLETION_WORDS;
    private static final int TO = FROM + 1;
    private static final int OPERATOR_AND_TYPE = FROM + 2;
    private static final int SOURCE_AND_TARGET_COUNT = FROM + 3;
    private static final int SOURCES = FROM + 4;
    private static final int TARGETS = SOURCES + CAPACITY;
    private static final int TARGET_WORDS = 3;

    private static final long GROUP_BYTES = (long) CopyStream.THREADS * WORD_BYTES;

    /** Several times what the largest GPUs run at once. More would only queue to announce their end. */
    private static final long MOST_GROUPS = 2048;

    private final CopyStream copyStream;
    private final long kernel;
    private final long[] argument = new long[TARGETS + CAPACITY * TARGET_WORDS];
    private int sources;
    private int targets;

    ReduceKernel(CopyStream copyStream, long kernel) {
        this.copyStream = copyStream;
        this.kernel = kernel;
    }

    /** Adds the next operand. */
    public void source(long address) {
        argument[SOURCES + sources++] = address;
    }

    /** Has the bytes of the result from a position on written to an address. They may replace those of a source. */
    public void target(long address, long position, long bytes) {
        int at = TARGETS + TARGET_WORDS * targets++;
        argument[at] = address - position;
        argument[at + 1] = position;
        argument[at + 2] = position + bytes;
    }

    /**
     * Computes the result from one position up to a greater one, and returns the {@link CopyStream#launchNumber}.
     *
     * @param operator the number of an operator in {@code reduce.cuh}
     * @param type the number of a type there, to which that operator applies
     */
    public long launch(int operator, int type, long from, long to) {
        argument[FROM] = from;
        argument[TO] = to;
        argument[OPERATOR_AND_TYPE] = operator | (long) type << Integer.SIZE;
        argument[SOURCE_AND_TARGET_COUNT] = sources | (long) targets << Integer.SIZE;
        int words = TARGETS + TARGET_WORDS * targets;
        sources = 0;
        targets = 0;
        copyStream.flush();
        copyStream.launch(kernel, groupsOf(argument), argument, words);
        return copyStream.launchNumber();
    }

    /** The argument of {@code reduce_sources}, but for its completion. */
    static long[] argument(int operator, int type, long[] operands, int sourceCount, long target, long bytes) {
        long[] words = new long[TARGETS + TARGET_WORDS];
        words[TO] = bytes;
        words[OPERATOR_AND_TYPE] = operator | (long) type << Integer.SIZE;
        words[SOURCE_AND_TARGET_COUNT] = sourceCount | 1L << Integer.SIZE;
        System.arraycopy(operands, 0, words, SOURCES, operands.length);
        words[TARGETS] = target;
        words[TARGETS + 2] = bytes;
        return words;
    }

    static int groupsOf(long[] argument) {
        return (int) Math.min(MOST_GROUPS, (argument[TO] - argument[FROM] + GROUP_BYTES - 1) / GROUP_BYTES);
    }
}
