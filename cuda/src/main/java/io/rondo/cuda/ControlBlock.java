package io.rondo.cuda;

import io.rondo.memory.Memory;

/**
 * The words through which hosts and streams settle one enqueued call, in pinned memory that the node's ranks share. A
 * <em>source</em> is where some of the call's incoming data lies; the stream waits at its gate until that is known and
 * written. A <em>reader</em> is a rank that fetches what the call has staged. {@code enqueued.cu} has both structs.
 *
 * <pre>
 * | delivered, exit gate, exited | each reader: base, gate, has read | each source: address, bytes, gate |
 * </pre>
 */
public final class ControlBlock {
    /** The size of each part of a block, in a segment of {@link #SEGMENT_BYTES}. */
    public static final int PAGE_BYTES = 128;

    public static final int SEGMENT_BYTES = 2 << 20;

    static final int DELIVERED = 0;
    static final int EXIT_GATE = 8;
    static final int EXITED = 16;
    static final int READERS = PAGE_BYTES;

    // Within a reader, and within a source.
    private static final int GATE_ADDRESS = 8;
    private static final int HAS_READ = 16;
    private static final int ADDRESS = 0;
    private static final int BYTES = 8;
    private static final int GATE = 16;

    public final Memory words;

    final long offset;
    final long onDevice;
    final int readers;
    final int sources;

    /** Clears the words, which lie at an offset in a segment that kernels reach at an address. */
    public ControlBlock(Memory words, long offset, long segmentOnDevice, int readers, int sources) {
        this.words = words;
        this.offset = offset;
        this.onDevice = segmentOnDevice + offset;
        this.readers = readers;
        this.sources = sources;
        long[] zeros = new long[(int) words.size() / Long.BYTES];
        words.putLongs(0, zeros, zeros.length);
    }

    public static long bytesFor(int readers, int sources) {
        return READERS + ((long) readers + sources) * PAGE_BYTES;
    }

    /** Where a reader's entry lies in the segment, given where the first one's does. It is never 0. */
    public static long entryOf(long firstEntry, int reader) {
        return firstEntry + (long) reader * PAGE_BYTES;
    }

    /** Tells a rank, through its entry in that rank's segment, that its staging has been read. */
    public static void markRead(Memory segment, long entry) {
        segment.putLong(entry + HAS_READ, 1);
    }

    public long firstReaderEntry() {
        return offset + READERS;
    }

    /** Says at which address this call's kernels reach a reader's segment. */
    public void setReaderBase(int reader, long base) {
        words.putLong(entryOf(READERS, reader), base);
    }

    public boolean hasRead(int reader) {
        return words.getLong(entryOf(READERS, reader) + HAS_READ) != 0;
    }

    public void setSource(int source, long address, long bytes) {
        words.putLong(sourceAt(source) + ADDRESS, address);
        words.putLong(sourceAt(source) + BYTES, bytes);
    }

    /** Asks the kernel that stages a source, through our entry in its rank's segment, to open the gate. */
    public void leaveGateTo(int source, Memory segment, long entry) {
        long base = segment.getLong(entry);
        if (base != 0) {
            segment.putLong(entry + GATE_ADDRESS, base + offset + gateOf(source));
        }
    }

    public void openGate(int source) {
        words.putLong(gateOf(source), 1);
    }

    public void openExitGate() {
        words.putLong(EXIT_GATE, 1);
    }

    /** Whether the call's last kernel has read all that it needs. */
    public boolean isDelivered() {
        return words.getLong(DELIVERED) != 0;
    }

    /** Whether the stream has passed the exit gate, if the call has one. */
    public boolean hasExited() {
        return words.getLong(EXITED) != 0;
    }

    long gateOf(int source) {
        return sourceAt(source) + GATE;
    }

    long sourceAt(int source) {
        return entryOf(READERS, readers + source);
    }
}
