package io.rondo.rma;

import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.os.Linux;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * What the ranks of a window on one node share: the words by which they synchronise, and then the memory that was
 * allocated for it. Each member has these words, which are zeros at first and take memory only where they are used:
 *
 * <pre>
 * | accumulate lock | uses | ticket lock | attached regions | for each rank of the window: the counts of its signals |
 * </pre>
 */
final class WindowSegment {
    private static final int PAGE = 4096;

    /** Two cache lines, since processors fetch them in pairs. */
    private static final int APART = 128;

    private static final int SIGNALS_BYTES = Signal.values().length * Long.BYTES;

    final Memory memory;

    private final SharedSegment segment;
    private final int members;
    private final int ranks;

    /** The window, and each buffer over its memory that the collector has not taken yet. */
    private final AtomicInteger users = new AtomicInteger(1);

    /** What one rank tells another. Each is counted, so that none is lost or taken twice. */
    enum Signal {
        POST,
        COMPLETE,
        LOCK_GRANTED,
        FLUSHED
    }

    /** Takes over a segment for so many members, of a window of so many ranks. */
    WindowSegment(SharedSegment segment, int members, int ranks) {
        this.segment = segment;
        this.members = members;
        this.ranks = ranks;
        memory = segment.memory;
    }

    /** Where allocated memory begins. */
    static long wordsBytes(int members, int ranks) {
        return wholePages(members * memberBytes(members, ranks));
    }

    static long wholePages(long bytes) {
        return Math.addExact(bytes, PAGE - 1) & -PAGE;
    }

    long accumulateLock(int member) {
        return member * memberBytes(members, ranks);
    }

    /** A count that is odd while a member is between finding another's buffer attached, and using or offering to use it. */
    long uses(int member) {
        return accumulateLock(member) + APART;
    }

    /** Returns once the uses that are under way have ended, which takes a system call at most. */
    void awaitUses() {
        for (int member = 0; member < members; member++) {
            long count = memory.getLong(uses(member));
            while (count % 2 != 0 && memory.getLong(uses(member)) == count) {
                Linux.yieldCore();
            }
        }
    }

    long ticketLock(int member) {
        return uses(member) + APART;
    }

    long regions(int member) {
        return ticketLock(member) + TicketLock.bytes(members);
    }

    /** The count of one kind of signal from a rank of the window to a member. */
    long signals(int member, int from, Signal kind) {
        return regions(member) + RegionTable.BYTES + (long) from * SIGNALS_BYTES + (long) kind.ordinal() * Long.BYTES;
    }

    /** A buffer over part of the segment, which is safe to touch for ever. */
    ByteBuffer view(long offset, int bytes) {
        ByteBuffer view = memory.asByteBuffer(offset, bytes);
        users.incrementAndGet();
        Cleanup.CLEANER.register(view, this::release);
        return view;
    }

    /** A buffer cannot be revoked, so while one may be in use its addresses stay valid, though their memory goes. */
    void close() {
        if (users.get() > 1) {
            segment.discard();
        }
        release();
    }

    private void release() {
        if (users.decrementAndGet() == 0) {
            segment.close();
        }
    }

    private static long memberBytes(int members, int ranks) {
        long bytes = 2 * APART + TicketLock.bytes(members) + RegionTable.BYTES + (long) ranks * SIGNALS_BYTES;
        return (bytes + APART - 1) & -APART;
    }

    /** Starts its thread only for a program that asks for a view. */
    private static final class Cleanup {
        static final Cleaner CLEANER = Cleaner.create();
    }
}
