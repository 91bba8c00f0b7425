package io.rondo.protocol;

import io.rondo.memory.Memory;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ZeroCopyPath;

/** The key of a peer's exposed buffer, or none, as an RTS or a CTS brought it. Reused, so that it allocates nothing. */
final class RemoteKey {
    private static final TransportKind[] TRANSPORTS = TransportKind.values();
    private static final byte[] NO_BYTES = {};

    boolean present;
    TransportKind transport = TransportKind.SELF;
    byte[] bytes = NO_BYTES;

    /** Reads what follows a header of so many words. */
    void read(Memory frame, int headerWords, int transportNumber) {
        long length = frame.size() - (long) headerWords * Long.BYTES;
        Frames.require(length >= 0 && length <= ZeroCopyPath.MAX_KEY_BYTES, "a key of impossible length");
        Frames.require(transportNumber >= 0 && transportNumber < TRANSPORTS.length, "a key of an unknown transport");
        present = length > 0;
        if (present) {
            transport = TRANSPORTS[transportNumber];
            bytes = bytes.length == length ? bytes : new byte[(int) length];
            frame.getBytes((long) headerWords * Long.BYTES, bytes);
        }
    }
}
