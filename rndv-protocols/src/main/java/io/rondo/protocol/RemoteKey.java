package io.rondo.protocol;

import io.rondo.memory.Memory;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ZeroCopyPath;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The key of a peer's exposed buffer, or none, as an RTS or a CTS brought it. Reused, so that it allocates nothing. */
final class RemoteKey {
    /** So many words are read along with a header, which saves a native call for a key of up to that length. */
    static final int USUAL_WORDS = 8;

    private static final TransportKind[] TRANSPORTS = TransportKind.values();
    private static final byte[] NO_BYTES = {};

    boolean present;
    TransportKind transport = TransportKind.SELF;
    byte[] bytes = NO_BYTES;

    private ByteBuffer view = ByteBuffer.wrap(bytes);

    /** Reads what follows a header of so many words, given the frame's first words. */
    void read(Memory frame, long[] first, int headerWords, int transportNumber) {
        long length = frame.size() - (long) headerWords * Long.BYTES;
        Frames.require(length >= 0 && length <= ZeroCopyPath.MAX_KEY_BYTES, "a key of impossible length");
        Frames.require(transportNumber >= 0 && transportNumber < TRANSPORTS.length, "a key of an unknown transport");
        present = length > 0;
        if (!present) {
            return;
        }
        transport = TRANSPORTS[transportNumber];
        if (bytes.length != length) {
            bytes = new byte[(int) length];
            view = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
        }
        if (length % Long.BYTES != 0 || length > USUAL_WORDS * Long.BYTES) {
            frame.getBytes((long) headerWords * Long.BYTES, bytes);
            return;
        }
        for (int word = 0; word < length / Long.BYTES; word++) {
            view.putLong(word * Long.BYTES, first[headerWords + word]);
        }
    }
}
