package io.rondo.cuda;

import io.rondo.memory.Memory;

/**
 * Launches the kernel of {@code reduce.cu}, which reduces vectors in their order and writes ranges of the result to
 * several targets. The caller adds at least two sources and some targets, and then launches.
 */
public final class ReduceKernel {
    /** The most sources, and the most targets, of one launch. */
    public static final int CAPACITY = 32;

    /** A launch starts at a multiple of this position, and ends at one or with the vectors. */
    public static final int WORD_BYTES = 16;

    private static final int FROM = CopyStream.TICKET_BYTES;
    private static final int TO = FROM + 8;
    private static final int OPERATOR = FROM + 16;
    private static final int TYPE = FROM + 20;
    private static final int SOURCE_COUNT = FROM + 24;
    private static final int TARGET_COUNT = FROM + 28;
    private static final int SOURCES = FROM + 32;
    private static final int TARGETS = SOURCES + CAPACITY * Long.BYTES;
    private static final int TARGET_BYTES = 3 * Long.BYTES;
    private static final long GROUP_BYTES = (long) CopyStream.THREADS * WORD_BYTES;

    /** Several times what the largest GPUs run at once. More would only queue to announce their end. */
    private static final long MOST_GROUPS = 2048;

    private final CopyStream copyStream;
    private final KernelModules modules;
    private final Memory argument = Memory.allocate(TARGETS + CAPACITY * TARGET_BYTES);
    private long kernel;
    private int sources;
    private int targets;

    ReduceKernel(CopyStream copyStream, KernelModules modules) {
        this.copyStream = copyStream;
        this.modules = modules;
    }

    /** Adds the next operand. */
    public void source(long address) {
        argument.putLong(SOURCES + (long) Long.BYTES * sources++, address);
    }

    /** Has the bytes of the result from a position on written to an address. They may replace those of a source. */
    public void target(long address, long position, long bytes) {
        long at = TARGETS + (long) TARGET_BYTES * targets++;
        argument.putLong(at, address - position);
        argument.putLong(at + Long.BYTES, position);
        argument.putLong(at + 2 * Long.BYTES, position + bytes);
    }

    /**
     * Computes the result from one position up to a greater one, and returns the {@link CopyStream}'s ticket for it.
     *
     * @param operator the number of an operator in {@code reduce.cu}
     * @param type the number of a type there, to which that operator applies
     */
    public long launch(int operator, int type, long from, long to) {
        argument.putLong(FROM, from);
        argument.putLong(TO, to);
        argument.putInt(OPERATOR, operator);
        argument.putInt(TYPE, type);
        argument.putInt(SOURCE_COUNT, sources);
        argument.putInt(TARGET_COUNT, targets);
        sources = 0;
        targets = 0;
        if (kernel == 0) {
            kernel = modules.kernel("reduce", "reduce");
        }
        copyStream.flush();
        copyStream.start(kernel, (int) Math.min(MOST_GROUPS, (to - from + GROUP_BYTES - 1) / GROUP_BYTES), argument);
        return copyStream.ticket();
    }

    void close() {
        argument.free();
    }
}
