package io.rondo.protocol;

import io.rondo.memory.Memory;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ZeroCopyPath;

/**
 * The key of an exposed buffer, or none, as an OFFER or an ASK carries it: an int for the path that made it, then the
 * path's own bytes. Its owner reuses it, so that a rendezvous allocates nothing.
 */
final class Key {
    private static final TransportKind[] PATHS = TransportKind.values();
    private static final byte[] NO_BYTES = {};
    private static final int START = Frames.KEYED_HEADER + Integer.BYTES;

    private byte[] bytes = NO_BYTES;
    private TransportKind path = TransportKind.SELF;
    private boolean present;

    static boolean isIn(Memory frame) {
        return frame.size() != Frames.KEYED_HEADER;
    }

    boolean isPresent() {
        return present;
    }

    TransportKind path() {
        return path;
    }

    byte[] bytes() {
        return bytes;
    }

    void clear() {
        present = false;
    }

    void set(TransportKind newPath, byte[] newBytes) {
        prepare(newPath, newBytes.length);
        System.arraycopy(newBytes, 0, bytes, 0, bytes.length);
    }

    void set(Key other) {
        clear();
        if (other.present) {
            set(other.path, other.bytes);
        }
    }

    /** The size of a frame that ends in this key. */
    int frameBytes() {
        return present ? START + bytes.length : Frames.KEYED_HEADER;
    }

    void read(Memory frame) {
        clear();
        if (isIn(frame)) {
            long length = frame.size() - START;
            Frames.require(length > 0 && length <= ZeroCopyPath.MAX_KEY_BYTES, "a key of impossible length");
            int ordinal = frame.getInt(Frames.KEYED_HEADER);
            Frames.require(ordinal >= 0 && ordinal < PATHS.length, "a key of an unknown transport");
            prepare(PATHS[ordinal], (int) length);
            frame.getBytes(START, bytes);
        }
    }

    @SuppressWarnings("EnumOrdinal") // All ranks run the same version.
    void write(Memory frame) {
        if (present) {
            frame.putInt(Frames.KEYED_HEADER, path.ordinal());
            frame.putBytes(START, bytes);
        }
    }

    private void prepare(TransportKind newPath, int length) {
        if (bytes.length != length) {
            bytes = new byte[length];
        }
        path = newPath;
        present = true;
    }
}
