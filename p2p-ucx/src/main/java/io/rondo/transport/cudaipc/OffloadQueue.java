package io.rondo.transport.cudaipc;

import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
import java.nio.ByteBuffer;

/**
 * A ring in shared memory on which one rank posts jobs, each of some copies, for others to run. Jobs are numbered
 * from 1. A slot's first word holds its job's number, the rank asked (by its index on the node) and the phase; whoever
 * changes that word from {@link #POSTED} owns the job, so exactly one rank runs it.
 */
final class OffloadQueue implements AutoCloseable {
    static final int SLOTS = 16;
    static final int JOB_TRANSFERS = 64;

    static final int POSTED = 0;

    /** The rank that was asked is reading the job. */
    static final int CLAIMED = 1;

    /** That rank is running it, and the slot holds the ticket. */
    static final int ACCEPTED = 2;

    /** It is the poster's again: refused, or taken back. */
    static final int RETURNED = 3;

    private static final int PHASE_BITS = 2;
    private static final int NUMBER_SHIFT = 16;

    // Within a transfer.
    private static final int SIZE = 0;
    private static final int FROM = 8;
    private static final int TO = FROM + IpcKey.BYTES;
    private static final int TRANSFER_BYTES = TO + IpcKey.BYTES;

    // Within a slot.
    private static final int TICKET = 8;
    private static final int COUNT = 16;
    private static final int TRANSFERS = 24;
    private static final int SLOT_BYTES = (TRANSFERS + JOB_TRANSFERS * TRANSFER_BYTES + 63) & -64;

    private static final int BYTES = SLOTS * SLOT_BYTES;

    private final SharedSegment segment;
    private final Memory words;
    private final ByteBuffer fields;
    private final IpcKey key = new IpcKey();

    private OffloadQueue(SharedSegment segment) {
        this.segment = segment;
        this.words = segment.memory();
        this.fields = words.asByteBuffer(0, BYTES);
    }

    static OffloadQueue create() {
        return new OffloadQueue(SharedSegment.create(BYTES));
    }

    static OffloadQueue open(FileHandle handle) {
        return new OffloadQueue(SharedSegment.open(handle, BYTES));
    }

    FileHandle handle() {
        return segment.handle();
    }

    /** Adds a transfer of this rank's to a job that is yet to be posted. */
    void write(long job, int index, IpcCopy transfer, int rank) {
        int at = transferAt(job, index);
        fields.putLong(at + SIZE, transfer.bytes);
        fields.put(at + FROM, transfer.key(true, rank, key).bytes());
        fields.put(at + TO, transfer.key(false, rank, key).bytes());
    }

    void post(long job, int server, int count) {
        fields.putInt(slot(job) + COUNT, count);
        words.putLongRelease(slot(job), state(job, server, POSTED));
    }

    /** The job that lies where this one would: an older one if this is yet to come, a newer one if it is long done. */
    long occupant(long job) {
        return words.getLongAcquire(slot(job)) >>> NUMBER_SHIFT;
    }

    int phase(long job) {
        return (int) words.getLongAcquire(slot(job)) & ((1 << PHASE_BITS) - 1);
    }

    /** Moves a job on from {@link #POSTED}; false if it is past that, or was posted for another server. */
    boolean take(long job, int server, int phase) {
        long posted = state(job, server, POSTED);
        return words.getLongAcquire(slot(job)) == posted
                && words.compareAndSetLong(slot(job), posted, state(job, server, phase));
    }

    int count(long job) {
        return fields.getInt(slot(job) + COUNT);
    }

    long bytes(long job, int index) {
        return fields.getLong(transferAt(job, index) + SIZE);
    }

    /** The key of a transfer's source, or else of its target, until the next call. */
    IpcKey key(long job, int index, boolean ofSource) {
        fields.get(transferAt(job, index) + (ofSource ? FROM : TO), key.bytes());
        return key;
    }

    void accept(long job, int server, long ticket) {
        fields.putLong(slot(job) + TICKET, ticket);
        words.putLongRelease(slot(job), state(job, server, ACCEPTED));
    }

    void refuse(long job, int server) {
        words.putLongRelease(slot(job), state(job, server, RETURNED));
    }

    long ticket(long job) {
        return fields.getLong(slot(job) + TICKET);
    }

    @Override
    public void close() {
        segment.close();
    }

    private static long state(long job, int server, int phase) {
        return job << NUMBER_SHIFT | (long) server << PHASE_BITS | phase;
    }

    private static int transferAt(long job, int index) {
        return slot(job) + TRANSFERS + index * TRANSFER_BYTES;
    }

    private static int slot(long job) {
        return (int) (job % SLOTS) * SLOT_BYTES;
    }
}
