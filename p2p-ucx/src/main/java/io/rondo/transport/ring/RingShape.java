package io.rondo.transport.ring;

/**
 * Where the parts of a ring lie.
 *
 * <pre>
 * | frames read, bulk read | writer is waiting | cell 0 | cell 1 | ... | bulk area |
 *            128 B                 128 B          64 B     64 B
 *
 * cell: | frame number + 1 (32 bits), frame length (32 bits) | a frame of up to 56 bytes |
 * </pre>
 *
 * <p>Every frame takes the next cell. A short one lies in the cell itself, so that it and the news of it cross between
 * cores as one cache line. A longer one lies in the bulk area, at a place that both sides work out from the lengths.
 * Cells never hold anything else where their first word is, so old data cannot be mistaken for a new frame. Frame
 * numbers and bulk positions count on and overflow; only their differences and low bits matter.
 *
 * @param bulkBytes the size of the bulk area, a power of two
 */
public record RingShape(int bulkBytes) {
    static final int READ_SO_FAR = 0;
    static final int WRITER_WAITING = 128;
    static final int CELL_BYTES = 64;
    static final int STAMP_BYTES = Long.BYTES;
    static final int INLINE_BYTES = CELL_BYTES - STAMP_BYTES;

    private static final int FIRST_CELL = 256;
    private static final int PAGE = 4096;

    /** The memory that a ring takes, in whole pages. */
    public int bytes() {
        return bulkStart() + bulkBytes;
    }

    /** Small enough for several frames to be in flight, so that both sides copy at once. */
    public int maxFrameBytes() {
        return bulkBytes / 4;
    }

    /** A power of two. */
    int cells() {
        return Math.min(512, bulkBytes / 512);
    }

    static int cellOffset(int frameNumber, int cells) {
        return FIRST_CELL + (frameNumber & (cells - 1)) * CELL_BYTES;
    }

    /** Where a frame goes, given where the last one ended. A frame never wraps around. */
    int place(int previousEnd, int frameBytes) {
        int start = (previousEnd + CELL_BYTES - 1) & -CELL_BYTES;
        int left = bulkBytes - (start & (bulkBytes - 1));
        return frameBytes <= left ? start : start + left;
    }

    int bulkOffset(int position) {
        return bulkStart() + (position & (bulkBytes - 1));
    }

    /** A count of frames and a number of bytes as one word, which the other side reads in one piece. */
    static long word(int frames, int bytes) {
        return ((long) frames << Integer.SIZE) | Integer.toUnsignedLong(bytes);
    }

    static int framesOf(long word) {
        return (int) (word >>> Integer.SIZE);
    }

    static int bytesOf(long word) {
        return (int) word;
    }

    private int bulkStart() {
        return (FIRST_CELL + cells() * CELL_BYTES + PAGE - 1) & -PAGE;
    }
}
