package io.rondo.transport.cudaipc;

import io.rondo.cuda.GpuFlags;
import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
import org.jspecify.annotations.Nullable;

/**
 * A ring in shared memory on which one rank, the client, posts batches of copies for servers to run. Batches are numbered
 * from 1. A slot's first word holds its batch's number, the server (by its index on the node) and the phase; whoever
 * changes that word from {@link #POSTED} owns the batch, so exactly one rank runs it.
 */
final class OffloadQueue {
    static final int SLOTS = 16;
    static final int BATCH_COPIES = 64;

    static final int POSTED = 0;

    /** The server is reading the batch. */
    static final int CLAIMED = 1;

    /** The server is running it, and the slot holds the launch's number. */
    static final int ACCEPTED = 2;

    /** It is the client's again: refused, or taken back. */
    static final int RETURNED = 3;

    private static final int PHASE_BITS = 2;
    private static final int NUMBER_SHIFT = 16;

    // The bytes of a slot, after its first word.
    private static final int LAUNCH = 8;
    private static final int COUNT = 16;
    private static final int BATCH = 24;

    // The words of a batch: the server's context, and for each copy its size and the keys of its source and target.
    private static final int COPY_WORDS = 1 + 2 * IpcKey.WORDS;
    private static final int BATCH_WORDS = 1 + BATCH_COPIES * COPY_WORDS;
    private static final long SLOT_BYTES = (BATCH + BATCH_WORDS * Long.BYTES + 63) & -64;

    private final SharedSegment segment;
    private final Memory slots;

    /** The batch that the client is filling, or that the server has claimed. */
    private final long[] batch = new long[BATCH_WORDS];

    private int count;
    private long next = 1;

    /** For the client the oldest batch that it has not removed; for a server the one that it looks at. */
    long current = 1;

    private long currentSlot = SLOT_BYTES;

    /** The current batch's, as of the last {@link #phase}. */
    int server;

    /** Creates a client's queue, or opens one for a server if given its handle. */
    OffloadQueue(@Nullable FileHandle handle) {
        long bytes = SLOTS * SLOT_BYTES;
        segment = handle == null ? SharedSegment.create(bytes) : SharedSegment.open(handle, bytes);
        slots = segment.memory;
    }

    FileHandle handle() {
        return segment.handle;
    }

    boolean isEmpty() {
        return current == next;
    }

    /** Whether the client can {@link #add} a copy. */
    boolean hasRoom() {
        return next - current < SLOTS && count < BATCH_COPIES;
    }

    void add(IpcKey from, IpcKey to, long bytes) {
        int at = 1 + count++ * COPY_WORDS;
        batch[at] = bytes;
        from.write(batch, at + 1);
        to.write(batch, at + 1 + IpcKey.WORDS);
    }

    /** Hands the added copies to a server, to run in one of its contexts. The client must then call that rank. */
    void post(int toServer, long context) {
        long slot = next % SLOTS * SLOT_BYTES;
        batch[0] = context;
        slots.putLongs(slot + BATCH, batch, 1 + count * COPY_WORDS);
        slots.putLong(slot + COUNT, count);
        slots.putLong(slot, next++ << NUMBER_SHIFT | (long) toServer << PHASE_BITS | POSTED);
        count = 0;
    }

    /** Removes the client's oldest batch, and returns how many copies it had. */
    int remove() {
        int copies = (int) slots.getLong(currentSlot + COUNT);
        moveTo(current + 1);
        return copies;
    }

    /** Claims and reads the next batch that was posted for a server. Returns how many copies it has; 0 if there is none. */
    int claimNext(int ownIndex) {
        server = ownIndex;
        for (long occupant; (occupant = slots.getLong(currentSlot) >>> NUMBER_SHIFT) >= current; ) {
            if (take(CLAIMED)) {
                int copies = (int) slots.getLong(currentSlot + COUNT);
                slots.getLongs(currentSlot + BATCH, batch, 1 + copies * COPY_WORDS);
                return copies;
            }
            moveTo(Math.max(current, occupant - SLOTS) + 1);
        }
        return 0;
    }

    // The rest concerns the current batch.

    int phase() {
        int state = (int) slots.getLong(currentSlot) & ((1 << NUMBER_SHIFT) - 1);
        server = state >> PHASE_BITS;
        return state & ((1 << PHASE_BITS) - 1);
    }

    /** Moves it on from {@link #POSTED}; false if it is past that, or was posted for another server. */
    boolean take(int phase) {
        long posted = current << NUMBER_SHIFT | (long) server << PHASE_BITS;
        return slots.compareAndSetLong(currentSlot, posted, posted | phase);
    }

    long context() {
        return batch[0];
    }

    /** Reads the keys of a claimed copy, and returns its size. */
    long read(int copy, IpcKey from, IpcKey to) {
        int at = 1 + copy * COPY_WORDS;
        from.read(batch, at + 1);
        to.read(batch, at + 1 + IpcKey.WORDS);
        return batch[at];
    }

    /** Ends a server's claim with {@link #ACCEPTED} and a launch, or with {@link #RETURNED}. */
    void answer(int phase, long launch) {
        slots.putLong(currentSlot + LAUNCH, launch);
        slots.putLong(currentSlot, current << NUMBER_SHIFT | (long) server << PHASE_BITS | phase);
        moveTo(current + 1);
    }

    /** Whether the launch that it was accepted for has ended. */
    boolean hasEnded(GpuFlags ofServer) {
        return ofServer.lastFinishedLaunch() >= slots.getLong(currentSlot + LAUNCH);
    }

    void close() {
        segment.close();
    }

    private void moveTo(long number) {
        current = number;
        currentSlot = number % SLOTS * SLOT_BYTES;
    }
}
