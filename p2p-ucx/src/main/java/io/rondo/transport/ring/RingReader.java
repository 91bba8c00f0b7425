package io.rondo.transport.ring;

import io.rondo.memory.Memory;
import io.rondo.memory.SharedWords;
import org.jspecify.annotations.Nullable;

/** The reading end of a ring. */
public final class RingReader {
    private final Memory ring;
    private final SharedWords words;
    private final RingShape shape;
    private final int cells;
    private final Memory frame = new Memory();
    private int read;
    private int bulkEnd;

    public RingReader(Memory ring, RingShape shape) {
        this.ring = ring;
        this.words = new SharedWords(ring);
        this.shape = shape;
        this.cells = shape.cells();
    }

    /** The next frame, valid until {@link #consume}, or null if none has been published. */
    public @Nullable Memory next() {
        int cell = RingShape.cellOffset(read, cells);
        long stamp = words.acquire(cell);
        if (RingShape.framesOf(stamp) != read + 1) {
            return null;
        }
        int bytes = RingShape.bytesOf(stamp);
        if (bytes <= RingShape.INLINE_BYTES) {
            return frame.wrap(ring, cell + RingShape.STAMP_BYTES, bytes);
        }
        int start = shape.place(bulkEnd, bytes);
        bulkEnd = start + bytes;
        return frame.wrap(ring, shape.bulkOffset(start), bytes);
    }

    /** Gives the room of the frame from {@link #next} back to the writer. */
    public void consume() {
        words.release(RingShape.READ_SO_FAR, RingShape.word(++read, bulkEnd));
    }

    /** Whether the writer asked to be told that there is room. True once for each time it asked. */
    public boolean takeRoomRequest() {
        return words.acquire(RingShape.WRITER_WAITING) != 0 && words.compareAndSet(RingShape.WRITER_WAITING, 1, 0);
    }
}
