package io.rondo.cuda;

import io.rondo.memory.BlockCopier;
import io.rondo.memory.Completion;
import io.rondo.memory.Memory;
import java.util.ArrayDeque;

/**
 * The library's own stream in a context. A launch costs far more than most copies, so copies are gathered until
 * {@link #flush} and run as one kernel, in no order among themselves. Launches are numbered from 1 and run in order, and
 * each ends by writing its number to the {@link GpuFlags}.
 */
public final class CopyStream implements BlockCopier {
    /** The threads in each group of every kernel. */
    static final int THREADS = 256;

    /** Every kernel's argument begins with the {@code Completion} of {@code completion.cuh}. */
    static final int COMPLETION_WORDS = 3;

    // The Table of copy.cu.
    private static final int FEW = 4;
    private static final int CAPACITY = 84;
    private static final int COUNT = COMPLETION_WORDS;
    private static final int COPIES = COUNT + 1;

    // Within one Copy.
    private static final int FROM = 0;
    private static final int TO = 1;
    private static final int FROM_STRIDE = 2;
    private static final int TO_STRIDE = 3;
    private static final int BLOCK_BYTES = 4;
    private static final int BLOCKS_AND_FIRST_GROUP = 5;
    private static final int COPY_WORDS = 6;

    /** What a group moves with one batch of loads per thread. */
    static final long LEAST_GROUP_BYTES = THREADS * 64L;

    /** Several times what the largest GPUs run at once, so that the last groups leave little of one idle. */
    private static final long MOST_GROUPS = 8192;

    /** Copying this much takes a GPU longer than a launch takes us. */
    private static final long WORTH_A_LAUNCH = 16 << 20;

    final long handle;
    private final Driver driver;
    private final long context;
    private final GpuFlags flags;

    private final long groupCounter;
    private final long launchWord;
    private final long copyFew;
    private final long copyMany;
    private final long[] table = new long[COPIES + CAPACITY * COPY_WORDS];
    private final Memory block = new Memory();
    private final ArrayDeque<Waiter> waiters = new ArrayDeque<>();
    private int queued;
    private long queuedBytes;
    private int queuedAtLastPoll;
    private volatile long launched;

    /** The last launch whose end a poll has reported. */
    private long reported;

    private record Waiter(long launch, Completion done) {}

    CopyStream(GpuContext gpu, long module, long groupCounter, long launchWord) {
        this.driver = gpu.driver;
        this.context = gpu.context;
        this.flags = gpu.flags;
        this.handle = driver.createStream(context);
        this.groupCounter = groupCounter;
        this.launchWord = launchWord;
        this.copyFew = driver.kernel(context, module, "copy_few");
        this.copyMany = driver.kernel(context, module, "copy_many");
        // The launch word is still 0, which is what the counter must start at.
        driver.copy(context, handle, launchWord, groupCounter, Integer.BYTES);
    }

    /** Queues a copy of at least one byte between two addresses that this context reaches. */
    public void copy(long from, long to, long bytes) {
        queue(from, 0, to, 0, bytes, 1);
    }

    /** Queues fewer than 2^31 blocks between spans of device or pinned memory. */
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
        if (blockBytes > 0 && blocks > 0) {
            long source = locate(from, fromOffset, fromStride, blockBytes, blocks);
            queue(source, fromStride, locate(to, toOffset, toStride, blockBytes, blocks), toStride, blockBytes, blocks);
        }
    }

    /** The number of the launch with whose end everything queued so far is done. */
    public long launchNumber() {
        return queued == 0 ? launched : launched + 1;
    }

    /** Any thread may ask. */
    public boolean isDone(long launch) {
        return flags.lastFinishedLaunch() >= launch;
    }

    /** Whether a launch has begun and not ended. Any thread may ask. */
    public boolean isRunning() {
        return !isDone(launched);
    }

    /** Has a later poll tell when everything queued so far is done. */
    public void whenDone(Completion done) {
        waiters.addLast(new Waiter(launchNumber(), done));
    }

    /** Launches the queued copies, and returns whether there were any. */
    public boolean flush() {
        if (queued == 0) {
            return false;
        }
        long groupBytes = groupBytesFor(queuedBytes);
        int words = COPIES + queued * COPY_WORDS;
        long groups = 0;
        for (int at = COPIES; at < words; at += COPY_WORDS) {
            long bytes = table[at + BLOCK_BYTES] * table[at + BLOCKS_AND_FIRST_GROUP];
            table[at + BLOCKS_AND_FIRST_GROUP] |= groups << Integer.SIZE;
            groups += (bytes + groupBytes - 1) / groupBytes;
        }
        table[COUNT] = queued;
        long kernel = queued <= FEW ? copyFew : copyMany;
        queued = 0;
        queuedBytes = 0;
        queuedAtLastPoll = 0;
        launch(kernel, (int) groups, table, words);
        return true;
    }

    /** Has the next poll launch what is queued, without waiting for more. */
    public void hurry() {
        queuedAtLastPoll = CAPACITY;
    }

    /** Has the next poll wait for more, unless what is queued is worth a launch. */
    public void linger() {
        queuedAtLastPoll = 0;
    }

    public boolean hasQueued() {
        return queued > 0;
    }

    /** What each group moves in a kernel that copies so many bytes. */
    static long groupBytesFor(long bytes) {
        return LEAST_GROUP_BYTES * (1 + bytes / (LEAST_GROUP_BYTES * MOST_GROUPS));
    }

    /** Reports what has ended and launches what was queued. Returns whether there was either. */
    boolean poll() {
        long finished = flags.lastFinishedLaunch();
        boolean news = finished > reported;
        reported = finished;
        while (!waiters.isEmpty() && waiters.getFirst().launch <= finished) {
            waiters.removeFirst().done.complete();
            news = true;
        }
        // A burst of small copies arrives over several polls, and is better launched whole. An idle poll costs little.
        boolean growing = queued > queuedAtLastPoll && queuedBytes < WORTH_A_LAUNCH;
        queuedAtLastPoll = queued;
        return growing || flush() || news;
    }

    boolean isPending() {
        return queued > 0 || reported < launched || !waiters.isEmpty();
    }

    void launch(long kernel, int groups, long[] argument, int words) {
        argument[0] = groupCounter;
        argument[1] = launchWord;
        argument[2] = launched + 1;
        launched = argument[2];
        driver.launch(context, handle, kernel, groups, THREADS, argument, words);
    }

    private void queue(long from, long fromStride, long to, long toStride, long blockBytes, long blocks) {
        int at = COPIES + queued * COPY_WORDS;
        table[at + FROM] = from;
        table[at + TO] = to;
        table[at + FROM_STRIDE] = fromStride;
        table[at + TO_STRIDE] = toStride;
        table[at + BLOCK_BYTES] = blockBytes;
        table[at + BLOCKS_AND_FIRST_GROUP] = blocks;
        queuedBytes += blockBytes * blocks;
        if (++queued == CAPACITY) {
            flush();
        }
    }

    /** Checks the last block and the first, and returns the address of the first. */
    private long locate(Memory span, long offset, long stride, long blockBytes, long blocks) {
        block.wrap(span, Math.addExact(offset, Math.multiplyExact(stride, blocks - 1)), blockBytes);
        return block.wrap(span, offset, blockBytes).address();
    }
}
