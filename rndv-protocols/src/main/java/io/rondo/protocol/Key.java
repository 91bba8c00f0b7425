package io.rondo.protocol;

import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.transport.DirectPath;
import io.rondo.transport.TransportKind;
import org.jspecify.annotations.Nullable;

/** The key of an exposed buffer, as an OFFER or an ASK carries it: an int for the path that made it, then its own. */
@SuppressWarnings("ArrayRecordComponent") // Paths take and give keys as bytes, and nobody compares two.
record Key(TransportKind path, byte[] bytes) {
    private static final TransportKind[] PATHS = TransportKind.values();
    private static final int START = Frames.KEYED_HEADER + Integer.BYTES;

    /** The size of a frame that ends in this key, or in none. */
    static int frameBytes(@Nullable Key key) {
        return key == null ? Frames.KEYED_HEADER : START + key.bytes.length;
    }

    static @Nullable Key read(Memory frame) {
        if (frame.size() == Frames.KEYED_HEADER) {
            return null;
        }
        long length = frame.size() - START;
        Frames.require(length > 0 && length <= DirectPath.MAX_KEY_BYTES, "a key of impossible length");
        int path = frame.getInt(Frames.KEYED_HEADER);
        Frames.require(path >= 0 && path < PATHS.length, "a key of an unknown transport");
        byte[] bytes = new byte[(int) length];
        HostCopy.copy(frame, START, Memory.of(bytes), 0, length);
        return new Key(PATHS[path], bytes);
    }

    @SuppressWarnings("EnumOrdinal") // All ranks run the same version.
    void write(Memory frame) {
        frame.putInt(Frames.KEYED_HEADER, path.ordinal());
        HostCopy.copy(Memory.of(bytes), 0, frame, START, bytes.length);
    }
}
