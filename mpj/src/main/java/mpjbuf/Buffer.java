package mpjbuf;

import java.util.Arrays;

/**
 * Packed data, which grows as needed. {@code Pack} appends and {@code Unpack} reads on, whatever position they are given.
 * Position 0 starts afresh, though, for a {@code Pack} once it has been sent or read, and for an {@code Unpack} at its end.
 */
public class Buffer {
    private final RawBuffer storage;
    private byte[] bytes = {};
    private int size;
    private int read;
    private boolean committed;

    public Buffer(int capacity) {
        this(BufferFactory.create(capacity), 0, capacity);
    }

    public Buffer(RawBuffer storage, int offset, int capacity) {
        this.storage = storage;
    }

    public RawBuffer getStaticBuffer() {
        return storage;
    }

    /** The bytes that it holds. */
    public int getSize() {
        return size;
    }

    /** Ends the packing, and has reading start at the beginning. */
    public void commit() throws BufferException {
        committed = true;
        read = 0;
    }

    /** Empties it. */
    public void clear() throws BufferException {
        setBytes(new byte[0]);
    }

    /** Empties it. */
    public void free() {
        clear();
    }

    /** For {@code Pack}, which gets the next position. */
    public int append(byte[] more, int position) {
        if (committed && position == 0) {
            clear();
        }
        committed = false;
        int end = Math.addExact(size, more.length);
        if (end > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(end, 2 * size));
        }
        System.arraycopy(more, 0, bytes, size, more.length);
        size = end;
        return end;
    }

    /** For sends and {@code Unpack}. It never changes these bytes, so they need no copy. */
    public byte[] toBytes() {
        committed = true;
        if (size < bytes.length) {
            bytes = Arrays.copyOf(bytes, size);
        }
        return bytes;
    }

    /** For receives, which hand the array over. */
    public void setBytes(byte[] received) {
        bytes = received;
        size = received.length;
        commit();
    }

    /** For {@code Unpack}, before it reads at what the program takes for this position. */
    public int readPosition(int position) {
        return position == 0 && read == size ? 0 : read;
    }

    /** For {@code Unpack}, after it has read. */
    public int readUpTo(int position) {
        read = position;
        return position;
    }
}
