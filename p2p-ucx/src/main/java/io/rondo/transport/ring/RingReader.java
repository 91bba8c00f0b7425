package io.rondo.transport.ring;

import io.rondo.memory.Memory;
import org.jspecify.annotations.Nullable;

/** The reading end of a ring. */
public final class RingReader {
    private final Memory ring;
    private final RingShape shape;
    private final Memory frame = new Memory();
    private long read;
    private long bulkEnd;

    public RingReader(Memory ring, RingShape shape) {
        this.ring = ring;
        this.shape = shape;
    }

    /** The next frame, valid until {@link #consume}, or null if none has been published. */
    public @Nullable Memory next() {
        int cell = shape.cellOffset(read);
        long stamp = ring.getLongAcquire(cell);
        if ((int) (stamp >>> Integer.SIZE) != (int) (read + 1)) {
            return null;
        }
        int bytes = (int) stamp;
        if (bytes <= RingShape.INLINE_BYTES) {
            return frame.wrap(ring, cell + RingShape.STAMP_BYTES, bytes);
        }
        long start = shape.place(bulkEnd, bytes);
        bulkEnd = start + bytes;
        return frame.wrap(ring, shape.bulkOffset(start), bytes);
    }

    /** Gives the room of the frame from {@link #next} back to the writer. */
    public void consume() {
        ring.putLongRelease(RingShape.FRAMES_READ, ++read);
    }

    /** Whether the writer asked to be told that there is room. True once for each time it asked. */
    public boolean takeRoomRequest() {
        return ring.getLongAcquire(RingShape.WRITER_WAITING) != 0
                && ring.compareAndSetLong(RingShape.WRITER_WAITING, 1, 0);
    }
}
