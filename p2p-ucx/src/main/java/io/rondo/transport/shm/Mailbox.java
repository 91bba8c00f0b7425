package io.rondo.transport.shm;

import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
import io.rondo.transport.ring.RingReader;
import io.rondo.transport.ring.RingShape;
import io.rondo.transport.ring.RingWriter;
import java.nio.ByteBuffer;

/**
 * The shared segment in which one rank receives: a ring for every rank of the node, and a list of the ranks that have
 * begun to write. The owner reads only those rings, so the others never take up memory.
 *
 * <pre>
 * | writers so far | notice given | writer 0 + 1 | writer 1 + 1 | ... | ring 0 | ring 1 | ...
 * </pre>
 */
final class Mailbox implements AutoCloseable {
    private static final int WRITER_COUNT = 0;
    private static final int NOTICE_GIVEN = 8;
    private static final int WRITERS = 64;
    private static final int PAGE = 4096;

    private final SharedSegment segment;
    private final Memory memory;
    private final RingShape shape;
    private final int localRanks;

    private Mailbox(SharedSegment segment, RingShape shape, int localRanks) {
        this.segment = segment;
        this.memory = segment.memory();
        this.shape = shape;
        this.localRanks = localRanks;
    }

    static Mailbox create(RingShape shape, int localRanks) {
        return new Mailbox(SharedSegment.create(ringOffset(shape, localRanks, localRanks)), shape, localRanks);
    }

    /** Opens another rank's mailbox from its {@link #address}. */
    static Mailbox open(byte[] address, int localRanks) {
        ByteBuffer in = ByteBuffer.wrap(address);
        FileHandle handle = FileHandle.read(in);
        RingShape shape = new RingShape(in.getInt());
        return new Mailbox(SharedSegment.open(handle, ringOffset(shape, localRanks, localRanks)), shape, localRanks);
    }

    byte[] address() {
        return segment.handle()
                .write(ByteBuffer.allocate(FileHandle.BYTES + Integer.BYTES))
                .putInt(shape.bulkBytes())
                .array();
    }

    int ownerPid() {
        return segment.handle().pid();
    }

    RingShape shape() {
        return shape;
    }

    /** Joins the list of writers, and returns the end to write to. */
    RingWriter beginWriting(int localIndex) {
        long place = memory.getAndAddLong(WRITER_COUNT, 1);
        memory.putLongRelease(WRITERS + place * Long.BYTES, localIndex + 1L);
        return new RingWriter(ring(localIndex), shape);
    }

    /** The local index of the rank at a place in the list of writers, or -1 if the list is not that long yet. */
    int writerAt(int place) {
        return (int) memory.getLongAcquire(WRITERS + (long) place * Long.BYTES) - 1;
    }

    RingReader reader(int localIndex) {
        return new RingReader(ring(localIndex), shape);
    }

    /** True for the first rank that asks, so that a node's ranks do not all report the same thing. */
    boolean claimNotice() {
        return memory.compareAndSetLong(NOTICE_GIVEN, 0, 1);
    }

    @Override
    public void close() {
        segment.close();
    }

    private Memory ring(int localIndex) {
        return memory.slice(ringOffset(shape, localRanks, localIndex), shape.bytes());
    }

    private static long ringOffset(RingShape shape, int localRanks, int localIndex) {
        long header = (WRITERS + (long) localRanks * Long.BYTES + PAGE - 1) & -PAGE;
        return header + (long) localIndex * shape.bytes();
    }
}
