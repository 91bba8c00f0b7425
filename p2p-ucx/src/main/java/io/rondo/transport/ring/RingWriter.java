package io.rondo.transport.ring;

import io.rondo.memory.Memory;
import io.rondo.memory.SharedWords;
import org.jspecify.annotations.Nullable;

/** The writing end of a ring. */
public final class RingWriter {
    private final Memory ring;
    private final SharedWords words;
    private final RingShape shape;
    private final int cells;
    private final Memory frame = new Memory();

    private int written;
    private int bulkEnd;
    private int claimedBulkEnd;
    private int claimedBytes;
    private boolean refused;

    /** The reader's progress lives in a line that it keeps writing, so we look only when the ring seems full. */
    private long knownRead;

    /** Takes memory of the shape's size that starts as zeros. */
    public RingWriter(Memory ring, RingShape shape) {
        this.ring = ring;
        this.words = new SharedWords(ring);
        this.shape = shape;
        this.cells = shape.cells();
    }

    /** Room for the next frame, or null if the reader has to catch up first. */
    public @Nullable Memory claim(int bytes) {
        boolean inline = bytes <= RingShape.INLINE_BYTES;
        int end = inline ? bulkEnd : shape.place(bulkEnd, bytes) + bytes;
        if (!hasRoomUpTo(end)) {
            knownRead = words.acquire(RingShape.READ_SO_FAR);
            refused = !hasRoomUpTo(end);
            if (refused) {
                return null;
            }
        }
        claimedBulkEnd = end;
        claimedBytes = bytes;
        int offset =
                inline ? RingShape.cellOffset(written, cells) + RingShape.STAMP_BYTES : shape.bulkOffset(end - bytes);
        return frame.wrap(ring, offset, bytes);
    }

    public void publish() {
        words.release(RingShape.cellOffset(written, cells), RingShape.word(written + 1, claimedBytes));
        written++;
        bulkEnd = claimedBulkEnd;
        refused = false;
    }

    /** If the last claim was refused, asks the reader to tell us when it has read more. */
    public void askForRoom() {
        if (refused) {
            words.compareAndSet(RingShape.WRITER_WAITING, 0, 1);
        }
    }

    /** Whether a claim was refused and the reader has moved on since. */
    public boolean gainedRoom() {
        long read = refused ? words.acquire(RingShape.READ_SO_FAR) : knownRead;
        boolean gained = read != knownRead;
        knownRead = read;
        return gained;
    }

    private boolean hasRoomUpTo(int newBulkEnd) {
        return written - RingShape.framesOf(knownRead) < cells
                && newBulkEnd - RingShape.bytesOf(knownRead) <= shape.bulkBytes();
    }
}
