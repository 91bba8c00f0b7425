package io.rondo.transport.ring;

import io.rondo.memory.Memory;
import org.jspecify.annotations.Nullable;

/** The writing end of a ring. */
public final class RingWriter {
    private final Memory ring;
    private final RingShape shape;
    private final Memory frame = new Memory();

    /** By cell: where the bulk area's use ended before that cell's frame. All before that is free once it is next. */
    private final long[] bulkBefore;

    private long written;
    private long bulkEnd;
    private long claimedBulkEnd;
    private boolean refused;

    /** The reader's count lives in a line that it keeps writing, so we look only when the ring seems full. */
    private long knownRead;

    /** Takes memory of the shape's size that starts as zeros. */
    public RingWriter(Memory ring, RingShape shape) {
        this.ring = ring;
        this.shape = shape;
        this.bulkBefore = new long[shape.cells()];
    }

    /** Room for the next frame, or null if the reader has to catch up first. */
    public @Nullable Memory claim(int bytes) {
        boolean inline = bytes <= RingShape.INLINE_BYTES;
        long start = inline ? bulkEnd : shape.place(bulkEnd, bytes);
        claimedBulkEnd = inline ? bulkEnd : start + bytes;
        if (!hasRoom()) {
            knownRead = ring.getLongAcquire(RingShape.FRAMES_READ);
            refused = !hasRoom();
            if (refused) {
                return null;
            }
        }
        return frame.wrap(
                ring, inline ? shape.cellOffset(written) + RingShape.STAMP_BYTES : shape.bulkOffset(start), bytes);
    }

    public void publish() {
        bulkBefore[(int) written & (bulkBefore.length - 1)] = bulkEnd;
        bulkEnd = claimedBulkEnd;
        refused = false;
        ring.putLongRelease(shape.cellOffset(written), ((written + 1) << Integer.SIZE) | frame.size());
        written++;
    }

    /** If the last claim was refused, asks the reader to tell us when it has read more. */
    public void askForRoom() {
        if (refused) {
            ring.compareAndSetLong(RingShape.WRITER_WAITING, 0, 1);
        }
    }

    /** Whether a claim was refused and the reader has moved on since. */
    public boolean gainedRoom() {
        long read = refused ? ring.getLongAcquire(RingShape.FRAMES_READ) : knownRead;
        boolean gained = read != knownRead;
        knownRead = read;
        return gained;
    }

    private boolean hasRoom() {
        long unread = written - knownRead;
        return unread == 0
                || (unread < bulkBefore.length
                        && claimedBulkEnd - bulkBefore[(int) knownRead & (bulkBefore.length - 1)] <= shape.bulkBytes());
    }
}
