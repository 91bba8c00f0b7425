package io.rondo.protocol;

import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.transport.DirectPath;
import io.rondo.transport.TransportKind;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The key of an exposed buffer, as an OFFER or an ASK carries it: one byte for the path that made it, then its own. */
@SuppressWarnings("ArrayRecordComponent") // Paths take and give keys as bytes, and nobody compares two.
record Key(TransportKind path, byte[] bytes) {
    /** The size of a frame that ends in this key, or in none. */
    static int frameBytes(@Nullable Key key) {
        return Frames.KEYED_HEADER + (key == null ? 0 : 1 + key.bytes.length);
    }

    static @Nullable Key read(Memory frame) {
        long length = frame.size() - Frames.KEYED_HEADER;
        if (length == 0) {
            return null;
        }
        Frames.require(length > 1 && length <= 1 + DirectPath.MAX_KEY_BYTES, "a key of impossible length");
        byte[] all = new byte[(int) length];
        HostCopy.copy(frame, Frames.KEYED_HEADER, Memory.of(all), 0, length);
        TransportKind[] paths = TransportKind.values();
        Frames.require(all[0] >= 0 && all[0] < paths.length, "a key of an unknown transport");
        return new Key(paths[all[0]], Arrays.copyOfRange(all, 1, all.length));
    }

    void write(Memory frame) {
        byte[] all = new byte[1 + bytes.length];
        all[0] = (byte) path.ordinal();
        System.arraycopy(bytes, 0, all, 1, bytes.length);
        HostCopy.copy(Memory.of(all), 0, frame, Frames.KEYED_HEADER, all.length);
    }
}
