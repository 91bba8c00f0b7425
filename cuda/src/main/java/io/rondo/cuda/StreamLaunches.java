package io.rondo.cuda;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * All that one enqueued call puts on the application's stream: a kernel that stages the outgoing data, a wait at the gate
 * of each source, and a kernel that delivers the incoming data. Under MPS a short call is a single kernel that spins at
 * the gates, which saves a launch; elsewhere that would keep the GPU from the ranks that are to open them.
 *
 * <p>The caller adds all that is staged, then what is delivered, and then submits.
 */
public final class StreamLaunches {
    // The Exchange of enqueued.cu.
    private static final int FEW = 6;
    private static final int CAPACITY = 71;
    private static final int HEADER_WORDS = 8;
    private static final int COPY_WORDS = 7;
    private static final int BLOCK_BYTES = 4;
    private static final int BLOCKS_AND_FIRST_GROUP = 5;

    /** Spinning groups must leave room for the kernels that they wait for. */
    private static final int MOST_SPINNING_GROUPS = 16;

    /** Occurs when the stream has staged the outgoing data, and so has done all its earlier work. */
    public final long event;

    private final StreamResources resources;
    private final GpuContext gpu;
    private final long stream;
    private final ControlBlock control;
    private final long shadows;

    private long[] copies = new long[4 * COPY_WORDS];
    private int count;
    private int stagingCopies;
    private long leastGroups;
    private long @Nullable [] reduction;
    private boolean hasExitGate;

    public StreamLaunches(StreamResources resources, long stream, ControlBlock control) {
        this.resources = resources;
        this.gpu = resources.gpu;
        this.stream = stream;
        this.control = control;
        shadows = shadowOf(0);
        event = gpu.reserveEvent();
    }

    /** Copies equally spaced blocks when the stream gets to the call. */
    public void stage(long from, long fromStride, long to, long toStride, long blockBytes, long blocks) {
        add(from, fromStride, to, toStride, blockBytes, blocks, -1);
        stagingCopies = count;
    }

    /** Copies blocks from an offset in a source on, as far as it has bytes. Each source needs a copy, if only of none. */
    public void deliver(int source, long offset, long stride, long to, long toStride, long blockBytes, long blocks) {
        ensureStaging();
        add(offset, stride, to, toStride, blockBytes, blocks, source);
    }

    /** Delivers the reduction of the sources, in place of copies. See {@link ReduceKernel#launch}. */
    public void reduce(int operator, int type, long to, long bytes) {
        long[] sources = {control.onDevice + control.sourceAt(0), shadowOf(control.sourceAt(0)), event};
        reduction = ReduceKernel.argument(operator, type, sources, control.sources, to, bytes);
        reduction[0] = shadows;
        reduction[1] = control.onDevice + ControlBlock.DELIVERED;
        reduction[2] = 1;
    }

    /** Has the stream wait at the exit gate after all else. */
    public void addExitGate() {
        hasExitGate = true;
    }

    /** CUDA makes this wait while the stream is full, so it needs no lock, and the caller must hold none. */
    public void submit() {
        ensureStaging();
        boolean spins = gpu.device.underMps() && reduction == null && leastGroups <= MOST_SPINNING_GROUPS;
        if (spins || control.sources == 0) {
            launch(0, count, true);
        } else {
            launch(0, stagingCopies, false);
            long firstGate = control.onDevice + control.gateOf(0);
            gpu.driver.awaitWords(gpu.context, stream, firstGate, ControlBlock.PAGE_BYTES, control.sources);
            if (reduction == null) {
                launch(stagingCopies, count, true);
            } else {
                int groups = ReduceKernel.groupsOf(reduction);
                gpu.driver.launch(
                        gpu.context,
                        stream,
                        resources.reduceSources,
                        groups,
                        CopyStream.THREADS,
                        reduction,
                        reduction.length);
            }
        }
        if (hasExitGate) {
            gpu.driver.awaitWords(gpu.context, stream, control.onDevice + ControlBlock.EXIT_GATE, 0, 1);
            gpu.driver.writeValue(gpu.context, stream, control.onDevice + ControlBlock.EXITED, 1);
        }
    }

    /** The event needs a group to announce it. */
    private void ensureStaging() {
        if (count == 0) {
            stage(0, 0, 0, 0, 0, 1);
        }
    }

    private void add(long from, long fromStride, long to, long toStride, long blockBytes, long blocks, long source) {
        int at = count++ * COPY_WORDS;
        if (at == copies.length) {
            copies = Arrays.copyOf(copies, 2 * at);
        }
        copies[at] = from;
        copies[at + 1] = to;
        copies[at + 2] = fromStride;
        copies[at + 3] = toStride;
        copies[at + BLOCK_BYTES] = blockBytes;
        copies[at + BLOCKS_AND_FIRST_GROUP] = blocks;
        copies[at + 6] = source;
        leastGroups += groupsOf(blockBytes * blocks, CopyStream.LEAST_GROUP_BYTES);
    }

    /** Runs a range of the copies, in as many kernels as that takes. */
    private void launch(int from, int to, boolean endsCall) {
        for (int first = from; first < to; first += CAPACITY) {
            int length = Math.min(CAPACITY, to - first);
            long[] argument = new long[HEADER_WORDS + (length <= FEW ? FEW : CAPACITY) * COPY_WORDS];
            System.arraycopy(copies, first * COPY_WORDS, argument, HEADER_WORDS, length * COPY_WORDS);
            long groupBytes = CopyStream.groupBytesFor(leastGroups * CopyStream.LEAST_GROUP_BYTES);
            long groups = 0;
            long stagingGroups = 0;
            for (int copy = 0; copy < length; copy++) {
                int at = HEADER_WORDS + copy * COPY_WORDS;
                long bytes = argument[at + BLOCK_BYTES] * argument[at + BLOCKS_AND_FIRST_GROUP];
                argument[at + BLOCKS_AND_FIRST_GROUP] |= groups << Integer.SIZE;
                groups += groupsOf(bytes, groupBytes);
                stagingGroups = first + copy + 1 == stagingCopies ? groups : stagingGroups;
            }
            boolean spins = from < stagingCopies && to > stagingCopies;
            argument[0] = shadows;
            argument[1] = event;
            argument[2] = endsCall && first + length == to ? control.onDevice + ControlBlock.DELIVERED : 0;
            argument[3] = gpu.addressOf(event);
            argument[4] = GpuFlags.valueOf(event);
            argument[5] = control.onDevice + ControlBlock.READERS;
            argument[6] = control.readers | stagingGroups << Integer.SIZE;
            argument[7] = length | (spins ? 1L : 0) << Integer.SIZE;
            long kernel = length <= FEW ? resources.exchangeFew : resources.exchangeMany;
            gpu.driver.launch(gpu.context, stream, kernel, (int) groups, CopyStream.THREADS, argument, argument.length);
        }
    }

    private long shadowOf(long offset) {
        return resources.shadows.base()
                + (control.offset + offset) / ControlBlock.PAGE_BYTES * StreamResources.SHADOW_BYTES;
    }

    private static long groupsOf(long bytes, long groupBytes) {
        return Math.max(1, (bytes + groupBytes - 1) / groupBytes);
    }
}
