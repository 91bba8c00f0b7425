package io.rondo.cuda;

import io.rondo.memory.BlockCopier;
import io.rondo.memory.Memory;

/**
 * The library's own stream on a GPU. A launch costs far more than most copies, so copies are gathered until
 * {@link #flush} and run as one kernel, in no order among themselves. Launches run in order, and each ends by writing its
 * ticket to the {@link GpuFlags}.
 */
public final class CopyStream implements BlockCopier {
    /** The threads in each group of every kernel. */
    static final int THREADS = 256;

    /** The room at the start of a kernel's argument for the {@code Ticket} of {@code ticket.cuh}. */
    static final int TICKET_BYTES = 24;

    /** Copying this much takes a GPU longer than a launch takes us. */
    private static final long WORTH_A_LAUNCH = 16 << 20;

    private final GpuContext gpu;
    private final Driver driver;
    private final long stream;
    private final long groupCounter;
    private final long ticketWord;
    private final long copyFew;
    private final long copyMany;
    private final CopyTable table = new CopyTable();
    private final Memory block = new Memory();
    private long launched;
    private int countAtLastPoll;

    CopyStream(GpuContext gpu, KernelModules modules, long groupCounter, long ticketWord) {
        this.gpu = gpu;
        this.driver = gpu.driver();
        this.stream = driver.createStream(gpu.context());
        this.groupCounter = groupCounter;
        this.ticketWord = ticketWord;
        this.copyFew = modules.kernel("copy", "copy_few");
        this.copyMany = modules.kernel("copy", "copy_many");
        Memory zero = table.argument();
        zero.putInt(0, 0);
        driver.copy(gpu.context(), stream, zero.address(), groupCounter, Integer.BYTES);
    }

    /** Queues a copy of at least one byte between two addresses that this GPU reaches. */
    public void copy(long from, long to, long bytes) {
        queue(from, 0, to, 0, bytes, 1);
    }

    /** Queues blocks between spans of device or pinned memory. */
    @Override
    public void move(
            Memory from,
            long fromOffset,
            long fromStride,
            Memory to,
            long toOffset,
            long toStride,
            long blockBytes,
            long blocks) {
        for (long done = 0; done < blocks && blockBytes > 0; done += CopyTable.MOST_BLOCKS) {
            long some = Math.min(blocks - done, CopyTable.MOST_BLOCKS);
            long source = locate(from, fromOffset + done * fromStride, fromStride, blockBytes, some);
            long target = locate(to, toOffset + done * toStride, toStride, blockBytes, some);
            queue(source, fromStride, target, toStride, blockBytes, some);
        }
    }

    /** The ticket that will say that everything queued so far is done. */
    public long ticket() {
        return table.count() == 0 ? launched : launched + 1;
    }

    public boolean isDone(long ticket) {
        return gpu.signals().finishedTicket() >= ticket;
    }

    /** Launches the queued copies, and returns whether there were any. */
    public boolean flush() {
        if (table.count() == 0) {
            return false;
        }
        long kernel = table.count() <= CopyTable.FEW ? copyFew : copyMany;
        start(kernel, table.seal(), table.argument());
        countAtLastPoll = 0;
        return true;
    }

    /**
     * Launches the queued copies, unless they are several small ones and more have come since the last call: a burst
     * arrives over several polls, and is better launched whole. Returns whether any were queued.
     */
    boolean flushUnlessGrowing() {
        boolean growing = table.count() > Math.max(1, countAtLastPoll) && table.bytes() < WORTH_A_LAUNCH;
        countAtLastPoll = table.count();
        return growing || flush();
    }

    /** Waits for everything queued so far. */
    public void drain() {
        flush();
        driver.synchronize(gpu.context(), stream);
    }

    /** A kernel that faults writes no ticket, and only the driver can tell. */
    void checkForFault() {
        driver.isIdle(gpu.context(), stream);
    }

    void close(boolean contextAlive) {
        if (contextAlive) {
            drain();
            driver.destroyStream(gpu.context(), stream);
        }
        table.free();
    }

    private void queue(long from, long fromStride, long to, long toStride, long blockBytes, long blocks) {
        table.add(from, fromStride, to, toStride, blockBytes, blocks);
        if (table.count() == CopyTable.CAPACITY) {
            flush();
        }
    }

    void start(long kernel, int groups, Memory argument) {
        argument.putLong(0, groupCounter);
        argument.putLong(Long.BYTES, ticketWord);
        argument.putLong(2 * Long.BYTES, ++launched);
        driver.launch(gpu.context(), stream, kernel, groups, THREADS, argument);
    }

    /** Checks the last block and the first, and returns the address of the first. */
    private long locate(Memory span, long offset, long stride, long blockBytes, long blocks) {
        block.wrap(span, Math.addExact(offset, Math.multiplyExact(stride, blocks - 1)), blockBytes);
        return block.wrap(span, offset, blockBytes).address();
    }
}
