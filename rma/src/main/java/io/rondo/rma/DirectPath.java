package io.rondo.rma;

import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Memory;
import io.rondo.os.Linux;
import io.rondo.protocol.ImmediatePath;
import io.rondo.protocol.PointToPoint;
import io.rondo.transport.Doorbell;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reaches the native host memory of one rank of this node without its help ({@code window.c}). Addresses are the caller's
 * to check. Accumulates hold the target's lock word, whoever carries them out.
 *
 * <p>Memory that is mapped here is read and written at once. Any other needs the kernel, whose call costs as much as
 * dozens of small accesses, and which copies at half the speed. So accesses are collected in batches, and these are first
 * offered to the target through shared memory. It <em>assists</em> if it is just waiting in the library. If it has not begun
 * within microseconds, the origin takes its batches back and has the kernel copy.
 */
final class DirectPath {
    private static final int MOST_KEPT = 1024;

    /** From a native flush, in place of an error number. */
    private static final int DETACHED = 1;

    private final PointToPoint p2p;
    private final long handle;
    private boolean mapped = true;

    /**
     * Keeps the direct buffers of gets alive until their flush. Native code does so for others, by global references that
     * cost more than the get. Only the window's {@link #maker} touches the list, so it needs no lock.
     */
    private final List<Buffer> kept = new ArrayList<>();

    private final Thread maker = Thread.currentThread();

    /** Holds the struct. It is the collector's to free, since a thread may still call after the window was freed. */
    @SuppressWarnings({"UnusedVariable", "FieldCanBeLocal"})
    private final ByteBuffer state = ByteBuffer.allocateDirect(stateBytes());

    /** For memory that is mapped here, under the lock word at an address. */
    DirectPath(PointToPoint p2p, long lock) {
        this.p2p = p2p;
        handle = open(state, p2p.contexts.world.immediate.handle, lock);
    }

    /** Has this rank assist origins whenever it waits, or stops that. */
    static void assistInWaits(PointToPoint p2p, boolean on) {
        long room = p2p.doorbells.own.assistRoom().address();
        assistInWaits(p2p.contexts.world.immediate.handle, on ? room : 0);
        p2p.progress.whenIdle = on ? () -> assist(room) : null;
    }

    /** Carries out the batches that are on offer to this rank now. */
    static void takeAllOffers(PointToPoint p2p) {
        takeAllOffers(p2p.doorbells.own.assistRoom().address());
    }

    /** Makes this a path into a dynamic window, given the addresses of its {@link RegionTable} and of our count of uses. */
    void followRegions(long table, long uses) {
        followRegions(handle, table, uses);
    }

    /** Makes this a path into another process, in which the same lock word lies at {@code lockThere}. */
    void reachAcross(int pid, long lockThere, Doorbell doorbell) {
        mapped = false;
        reachAcross(handle, pid, lockThere, doorbell.assistRoom().address(), doorbell.wordAddress(), doorbell.pipe);
    }

    boolean isMapped() {
        return mapped;
    }

    // These four are on the immediate path: they need no lock, and return false if the general one must take over.

    boolean tryCopy(long address, @Nullable Object buffer, long plain, boolean outward) {
        return copyNow(handle, address, forNative(buffer, plain), plain, outward, !mapped && !outward && keep(buffer));
    }

    /** Only for mapped memory of a window that is known to be open. */
    boolean tryAccumulateWord(
            long address,
            int operator,
            int type,
            int bytes,
            @Nullable Object from,
            @Nullable Object compare,
            @Nullable Object to) {
        if (!Words.fits(from, bytes) || !Words.fits(compare, bytes) || !Words.fits(to, bytes)) {
            return false;
        }
        long operand = Words.get(from, bytes);
        Words.put(
                to, bytes, accumulateWord(handle, address, operator, type, bytes, operand, Words.get(compare, bytes)));
        return true;
    }

    boolean tryAccumulate(
            long address,
            int operator,
            int type,
            @Nullable Object from,
            long fromPlain,
            @Nullable Object compare,
            long comparePlain,
            @Nullable Object to,
            long toPlain) {
        return accumulateNow(
                handle,
                address,
                operator,
                type,
                forNative(from, fromPlain),
                fromPlain,
                forNative(compare, comparePlain),
                comparePlain,
                forNative(to, toPlain),
                toPlain);
    }

    boolean tryFlush() {
        if (mapped) {
            return true;
        }
        boolean flushed = flushNow(handle);
        if (flushed) {
            dropKept();
        }
        return flushed;
    }

    /** Makes an access between host memories. The origin's buffers are done with when this returns. */
    void access(Access access) {
        Action action = access.action();
        Payload operand = access.operand();
        Payload result = access.result();
        if (mapped && !action.accumulates() && operand != null) {
            p2p.copy(operand, access.at());
            return;
        } else if (mapped && !action.accumulates() && result != null) {
            p2p.copy(access.at(), result);
            return;
        }
        Memory in = operand == null || isUsable(action, operand) ? null : take(action, operand.bytes());
        Memory out = result == null || (isUsable(action, result) && result.memory.array() == null)
                ? null
                : take(action, access.bytes());
        try {
            Payload from = operand != null && in != null ? action.staged(in, operand.bytes()) : operand;
            Payload to = out != null ? action.staged(out, access.bytes()) : result;
            if (operand != null && from != null && in != null) {
                p2p.copy(operand, from);
            }
            new BlockAccesses(access.with(from, to)).run();
            if (result != null) {
                flush();
            }
            if (result != null && to != null && out != null) {
                p2p.copy(to, result);
            }
        } finally {
            give(in);
            give(out);
        }
    }

    /** Completes all accesses so far. */
    void flush() {
        int error = mapped ? 0 : flush(handle);
        dropKept();
        if (error == DETACHED) {
            throw ErrorClass.RMA_RANGE.error(
                    "the target detached a buffer before an access to it was complete; flush or end the epoch first");
        } else if (error != 0) {
            throw ErrorClass.OTHER.error("the kernel cannot copy from or to the window: %s", Linux.describe(error));
        }
    }

    void close() {
        close(handle);
        dropKept();
    }

    private boolean keep(@Nullable Object buffer) {
        return maker.equals(Thread.currentThread())
                && kept.size() < MOST_KEPT
                && buffer instanceof Buffer nio
                && nio.isDirect()
                && kept.add(nio);
    }

    private void dropKept() {
        if (maker.equals(Thread.currentThread())) {
            kept.clear();
        }
    }

    private static @Nullable Object forNative(@Nullable Object buffer, long plain) {
        return (plain & ImmediatePath.HEAP_BUFFER) != 0 && buffer instanceof Buffer heap ? heap.array() : buffer;
    }

    private static boolean isUsable(Action action, Payload data) {
        return data.isContiguous() && !action.hasInnerPadding();
    }

    private Memory take(Action action, long bytes) {
        return p2p.blocks.take(action.stagedBytes(bytes));
    }

    private void give(@Nullable Memory block) {
        if (block != null) {
            p2p.blocks.give(block);
        }
    }

    /** Hands each block of the target to native code, with the next part of an operand and a result that have no gaps. */
    private final class BlockAccesses implements Layout.Visitor {
        private final Access access;
        private final Action action;
        private final int pairBytes;

        /** In the packed form. */
        private long position;

        BlockAccesses(Access access) {
            this.access = access;
            action = access.action();
            pairBytes = action.paddedPairBytes();
        }

        void run() {
            Payload at = access.at();
            if (at.isContiguous()) {
                visit(at.start(), access.bytes(), 0, 1);
            } else {
                at.layout().walk(at.offset(), 0, access.bytes(), this);
            }
        }

        /** A pair may begin in one block and end in the next, so pairs are found by their places in the packed form. */
        @Override
        public void visit(long offset, long blockBytes, long stride, long blocks) {
            if (pairBytes == 0) {
                touch(offset, position, blockBytes, stride, blocks);
                position += blockBytes * blocks;
                return;
            }
            for (long block = 0; block < blocks; block++, position += blockBytes) {
                for (long at = Math.floorMod(-position, pairBytes); at < blockBytes; at += pairBytes) {
                    long staged = action.stagedBytes(position + at);
                    touch(offset + block * stride + at, staged, action.stagedBytes(pairBytes), 0, 1);
                }
            }
        }

        private void touch(long offset, long staged, long bytes, long stride, long blocks) {
            Payload from = access.operand();
            Payload to = access.result();
            Memory window = access.at().memory;
            window.locate(offset + stride * (blocks - 1), bytes);
            accessBlocks(
                    handle,
                    action.operator(),
                    action.type(),
                    window.locate(offset, bytes),
                    bytes,
                    stride,
                    blocks,
                    from == null ? null : from.memory.array(),
                    from == null ? 0 : from.memory.locate(from.start() + staged, action.operandBytes(bytes) * blocks),
                    to != null,
                    to == null ? 0 : to.memory.locate(to.start() + staged, bytes * blocks));
        }
    }

    /** Waits on the immediate path until a word of shared memory has reached a count. Returns false if it gave up. */
    static native boolean awaitNow(long rank, long address, long count);

    private static native boolean copyNow(
            long handle, long address, @Nullable Object buffer, long plain, boolean outward, boolean isKept);

    private static native boolean accumulateNow(
            long handle,
            long address,
            int operator,
            int type,
            @Nullable Object from,
            long fromPlain,
            @Nullable Object compare,
            long comparePlain,
            @Nullable Object to,
            long toPlain);

    /** Returns the old value. */
    private static native long accumulateWord(
            long handle, long address, int operator, int type, int bytes, long operand, long compare);

    private static native boolean flushNow(long handle);

    /** Results go to an address, and have arrived after the next flush. */
    private static native void accessBlocks(
            long handle,
            int operator,
            int type,
            long address,
            long bytes,
            long stride,
            long blocks,
            @Nullable Object from,
            long fromOffset,
            boolean fetches,
            long result);

    /** Returns the first {@code -errno} or {@link #DETACHED} since the last flush, or 0. */
    private static native int flush(long handle);

    private static native int stateBytes();

    private static native long open(ByteBuffer state, long rank, long lock);

    private static native void reachAcross(
            long handle, int pid, long lockThere, long assist, long doorbellWord, int pipe);

    private static native void followRegions(long handle, long table, long uses);

    private static native void close(long handle);

    private static native void assistInWaits(long rank, long assist);

    private static native void takeAllOffers(long assist);

    private static native boolean assist(long assist);
}
