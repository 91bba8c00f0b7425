package io.rondo.transport.cudaipc;

import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
import java.nio.ByteBuffer;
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

    // Within a copy.
    private static final int SIZE = 0;
    private static final int FROM = 8;
    private static final int TO = FROM + IpcKey.BYTES;
    private static final int COPY_BYTES = TO + IpcKey.BYTES;

    // Within a slot.
    private static final int LAUNCH = 8;
    private static final int CONTEXT = 16;
    private static final int COUNT = 24;
    private static final int COPIES = 32;
    private static final int SLOT_BYTES = (COPIES + BATCH_COPIES * COPY_BYTES + 63) & -64;

    private static final int BYTES = SLOTS * SLOT_BYTES;

    private final SharedSegment segment;
    private final Memory words;
    private final ByteBuffer fields;

    /** For the client the oldest batch that it has not removed; for a server the one that it looks at. */
    private long current = 1;

    // The batch that the client is filling.
    private long next = 1;
    private int filled;

    /** Creates a client's queue, or opens one for a server if given its handle. */
    OffloadQueue(@Nullable FileHandle handle) {
        segment = handle == null ? SharedSegment.create(BYTES) : SharedSegment.open(handle, BYTES);
        words = segment.memory();
        fields = words.asByteBuffer(0, BYTES);
    }

    FileHandle handle() {
        return segment.handle();
    }

    boolean isEmpty() {
        return current == next;
    }

    /** Whether the client can {@link #add} a copy. */
    boolean hasRoom() {
        return next - current < SLOTS && filled < BATCH_COPIES;
    }

    void add(IpcKey from, IpcKey to, long bytes) {
        int at = slot(next) + COPIES + filled++ * COPY_BYTES;
        fields.putLong(at + SIZE, bytes);
        from.write(fields, at + FROM);
        to.write(fields, at + TO);
    }

    /** Hands the added copies to a server, to run in one of its contexts. */
    void post(NodePeers.Peer server, long context) {
        fields.putLong(slot(next) + CONTEXT, context).putLong(slot(next) + COUNT, filled);
        words.putLongRelease(slot(next), state(next, server.index, POSTED));
        next++;
        filled = 0;
        server.call();
    }

    /** Removes the client's oldest batch, and returns how many copies it had. */
    int remove() {
        int count = count();
        current++;
        return count;
    }

    /** Claims the next batch that was posted for a server, and makes it the current one; false if there is none. */
    boolean claimNext(int server) {
        while (true) {
            long occupant = words.getLongAcquire(slot(current)) >>> NUMBER_SHIFT;
            if (occupant < current) {
                return false;
            }
            if (take(server, CLAIMED)) {
                return true;
            }
            current = Math.max(current, occupant - SLOTS) + 1;
        }
    }

    // The rest concerns the current batch.

    long number() {
        return current;
    }

    int phase() {
        return (int) words.getLongAcquire(slot(current)) & ((1 << PHASE_BITS) - 1);
    }

    int server() {
        return ((int) words.getLongAcquire(slot(current)) & ((1 << NUMBER_SHIFT) - 1)) >> PHASE_BITS;
    }

    /** Moves it on from {@link #POSTED}; false if it is past that, or was posted for another server. */
    boolean take(int server, int phase) {
        return words.compareAndSetLong(slot(current), state(current, server, POSTED), state(current, server, phase));
    }

    long context() {
        return fields.getLong(slot(current) + CONTEXT);
    }

    int count() {
        return (int) fields.getLong(slot(current) + COUNT);
    }

    /** Reads the keys of a copy, and returns its size. */
    long read(int copy, IpcKey from, IpcKey to) {
        int at = slot(current) + COPIES + copy * COPY_BYTES;
        from.read(fields, at + FROM);
        to.read(fields, at + TO);
        return fields.getLong(at + SIZE);
    }

    /** Ends a server's claim with {@link #ACCEPTED} and a launch, or with {@link #RETURNED}. */
    void answer(int server, int phase, long launch) {
        fields.putLong(slot(current) + LAUNCH, launch);
        words.putLongRelease(slot(current), state(current, server, phase));
        current++;
    }

    long launch() {
        return fields.getLong(slot(current) + LAUNCH);
    }

    void close() {
        segment.close();
    }

    private static long state(long batch, int server, int phase) {
        return batch << NUMBER_SHIFT | (long) server << PHASE_BITS | phase;
    }

    private static int slot(long batch) {
        return (int) (batch % SLOTS) * SLOT_BYTES;
    }
}
