package io.rondo.collective.node;

import io.rondo.memory.Memory;
import io.rondo.transport.Doorbell;
import java.util.stream.IntStream;

/**
 * The posts on a board. All ranks go through the same rounds, numbered from 1, and each posts once in each round.
 *
 * <p>A rank has notes and slots of its own, and takes each in turn. A few bytes of data lie in the note, where they
 * reach a reader in the same cache line as the news of them; more lie in a slot.
 *
 * <pre>
 * segment:  16 notes of rank 0 | 16 notes of rank 1 | ... | 4 slots of rank 0 | 4 slots of rank 1 | ...
 * note:     0: round | 8: last round announced on a device | 16: size of the call | 24 to 127: data
 * </pre>
 *
 * <p>By posting a round, a rank also says that it has finished with all earlier ones. That is how the others know when
 * a note or a slot may be written again.
 */
public final class Rounds {
    private static final int NOTES = 16;
    private static final int SLOTS = 4;
    private static final int NOTE_BYTES = 128;
    private static final int DEVICE_ROUND = 8;
    private static final int SIZE = 16;
    private static final int DATA = 24;

    private final Memory memory;
    private final int rank;
    private final int slotBytes;
    private final long firstSlot;
    private final Doorbell[] doorbells;

    /** For each rank, a round that it is known to have posted. */
    private final long[] seen;

    /** A round that all are known to have posted. */
    private long seenByAll;

    /** The round that this rank posted last. */
    private long round;

    /** The round that this rank last waited for. */
    private long wanted;

    Rounds(Memory memory, int rank, int slotBytes, Doorbell[] doorbells) {
        this.memory = memory;
        this.rank = rank;
        this.slotBytes = slotBytes;
        this.firstSlot = (long) doorbells.length * NOTES * NOTE_BYTES;
        this.doorbells = doorbells;
        this.seen = new long[doorbells.length];
    }

    static long bytesFor(int ranks, int slotBytes) {
        return ranks * ((long) NOTES * NOTE_BYTES + (long) SLOTS * slotBytes);
    }

    /** The memory that the offsets of posts refer to. */
    public Memory memory() {
        return memory;
    }

    /** Whether every rank has finished with what the next post, of this length, would overwrite. */
    public boolean mayPost(int length) {
        int depth = fitsInNote(length) ? NOTES : SLOTS;
        long needed = round + 2 - depth;
        // Most likely they are much further, and to know that saves looking again for several rounds.
        return seenByAll >= needed || allHavePosted(round - depth / 4) || allHavePosted(needed);
    }

    /** Where to write the data of the next post. */
    public long outbox(int length) {
        return data(rank, round + 1, length);
    }

    /** Publishes the next post, and wakes the ranks that sleep. */
    public void post(long callSize) {
        int note = note(rank, ++round);
        memory.putLongRelease(note + SIZE, callSize);
        memory.putLongRelease(note, round);
        // Changes nothing, but brings the next note into this core's cache while nobody is waiting for it yet.
        memory.putLongRelease(note(rank, round + 1), Math.max(0, round + 1 - NOTES));
        seen[rank] = round;
        ringAll();
    }

    /** Whether a rank has posted the round that this one posted last. */
    public boolean hasPosted(int peer) {
        wanted = round;
        return hasPosted(peer, round);
    }

    public boolean allHavePosted() {
        return allHavePosted(round);
    }

    /** Where to read a rank's data of the round that this one posted last. */
    public long inbox(int peer, int length) {
        return data(peer, round, length);
    }

    /**
     * Where a rank's slot of so many rounds before the last lies. All ranks may go on using it, even for writing, for as
     * long as they post only notes; they must then all post one more round, and wait for it.
     */
    public long earlierSlot(int peer, int roundsAgo) {
        return data(peer, round - roundsAgo, slotBytes);
    }

    /** The size of the call as a rank gave it in that round. */
    public long sizeFrom(int peer) {
        return memory.getLongAcquire(note(peer, round) + SIZE);
    }

    /**
     * Announces, before the first round of a call, that this rank has device buffers, and asks whether all have. A rank
     * with host buffers announces nothing, and is recognised by posting that round. After a yes all ranks have asked, so
     * together they may go on in any way they like.
     */
    public Answer allOnDevice() {
        if (!mayPost(0)) {
            return Answer.NOT_YET;
        }
        wanted = round + 1;
        if (!isOnDevice(rank)) {
            memory.putLongRelease(note(rank, wanted) + DEVICE_ROUND, wanted);
            ringAll();
        }
        Answer answer = Answer.YES;
        for (int peer = 0; peer < seen.length; peer++) {
            boolean arrived = hasPosted(peer, wanted);
            if (!isOnDevice(peer)) {
                if (arrived) {
                    return Answer.NO;
                }
                answer = Answer.NOT_YET;
            }
        }
        if (answer == Answer.YES) {
            // Uses the round up, so that the next call does not mistake these announcements for its own.
            post(0);
        }
        return answer;
    }

    /** The ranks that have not reached the round that this one waits for. */
    IntStream late() {
        return IntStream.range(0, seen.length).filter(peer -> !hasPosted(peer, wanted) && !isOnDevice(peer));
    }

    private boolean isOnDevice(int peer) {
        return memory.getLongAcquire(note(peer, wanted) + DEVICE_ROUND) == wanted;
    }

    /** Looks at every rank even after a late one, so that the cache misses overlap. */
    private boolean allHavePosted(long target) {
        boolean all = true;
        for (int peer = 0; peer < seen.length; peer++) {
            all &= hasPosted(peer, target);
        }
        wanted = target;
        if (all) {
            seenByAll = Math.max(seenByAll, target);
        }
        return all;
    }

    private boolean hasPosted(int peer, long target) {
        if (seen[peer] < target) {
            seen[peer] = Math.max(seen[peer], memory.getLongAcquire(note(peer, target)));
        }
        return seen[peer] >= target;
    }

    private void ringAll() {
        for (int peer = 0; peer < doorbells.length; peer++) {
            if (peer != rank) {
                doorbells[peer].ring();
            }
        }
    }

    private long data(int peer, long number, int length) {
        if (fitsInNote(length)) {
            return (long) note(peer, number) + DATA;
        }
        return firstSlot + ((long) peer * SLOTS + (number & (SLOTS - 1))) * slotBytes;
    }

    private static int note(int peer, long number) {
        return (peer * NOTES + (int) (number & (NOTES - 1))) * NOTE_BYTES;
    }

    private static boolean fitsInNote(int length) {
        return length <= NOTE_BYTES - DATA;
    }
}
