package io.rondo.transport.ucx;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Completion;
import io.rondo.memory.Memory;
import io.rondo.transport.ZeroCopyPath;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Direct copies with one peer as tagged messages, so that UCX's own rendezvous moves the bytes: without copies where the
 * network can, and over every rail. Exposing a span posts one half of the message, and answering its key the other.
 *
 * <pre>
 * key: | the span's size (8 bytes) | how many spans were exposed to this peer before (4) | whether it is for a put (1) |
 * </pre>
 */
final class TagPath implements ZeroCopyPath {
    static final int KEY_BYTES = 13;

    private static final int NUMBER = 8;
    private static final int WRITABLE = 12;

    private final ByteBuffer fields = ByteBuffer.allocate(KEY_BYTES);
    private final UcxTransport transport;
    private final UcxEndpoint endpoint;
    private final Supplier<Lanes> lanes;

    private int exposures;

    TagPath(UcxTransport transport, UcxEndpoint endpoint) {
        this.transport = transport;
        this.endpoint = endpoint;
        lanes = endpoint::lanes;
    }

    @Override
    public boolean copiesParts() {
        return false;
    }

    @Override
    public @Nullable Registration expose(Memory local, boolean writable) {
        if (!accepts(local, writable)) {
            return null;
        }
        fields.putLong(0, local.size()).putInt(NUMBER, exposures++).put(WRITABLE, (byte) (writable ? 1 : 0));
        Registration registration = start(local, writable);
        fields.get(0, registration.key());
        return registration;
    }

    @Override
    public boolean copy(byte[] key, Memory local, boolean outward, Completion done) {
        if (read(key) != outward) {
            throw ErrorClass.INTERN.error("%s sent a UCX key for the wrong direction", endpoint);
        }
        if (local.size() != fields.getLong(0) || !accepts(local, !outward)) {
            return false;
        }
        start(local, !outward).whenEnded(done);
        return true;
    }

    /** A send cannot be withdrawn, so it is received into nothing. The peer withdraws a receive itself. */
    @Override
    public void decline(byte[] key) {
        if (!read(key)) {
            start(new Memory(), true).abandon();
        }
    }

    /** Loads a peer's key into {@link #fields}, and returns whether it is for a put. */
    private boolean read(byte[] key) {
        if (key.length != KEY_BYTES) {
            throw ErrorClass.INTERN.error("a UCX key has %d bytes instead of %d", key.length, KEY_BYTES);
        }
        return fields.put(0, key).get(WRITABLE) != 0;
    }

    /** Posts our half of the message whose key is in {@link #fields}. */
    private TagTransfers.TagTransfer start(Memory span, boolean inbound) {
        // Unique at the rank that the data goes to: who sends it, which of the two counted, and the count.
        long sender = inbound ? endpoint.peer : endpoint.ownNumber;
        long tag = (2 * sender + fields.get(WRITABLE)) << Integer.SIZE | Integer.toUnsignedLong(fields.getInt(NUMBER));
        return transport.transfers.start(endpoint, tag, span, inbound);
    }

    private boolean accepts(Memory span, boolean written) {
        return switch (span.kind()) {
            case HEAP -> false;
            case NATIVE, PINNED -> true;
            case DEVICE -> transport.gpuDirect.accepts(span, written, lanes);
        };
    }
}
