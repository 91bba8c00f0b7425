package io.rondo.transport.ucx;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Completion;
import io.rondo.memory.Memory;
import io.rondo.transport.Registration;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ZeroCopyPath;
import java.nio.ByteBuffer;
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
    private final int rank;
    private final UcxEndpoint endpoint;
    private final TagTransfers transfers;
    private final GpuDirect gpuDirect;
    private int exposures;

    TagPath(int rank, UcxEndpoint endpoint, TagTransfers transfers, GpuDirect gpuDirect) {
        this.rank = rank;
        this.endpoint = endpoint;
        this.transfers = transfers;
        this.gpuDirect = gpuDirect;
    }

    @Override
    public TransportKind kind() {
        return TransportKind.UCX;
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
        Registration registration = transfers.start(endpoint, tag(writable ? endpoint.peer : rank), local, writable);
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
        transfers
                .start(endpoint, tag(outward ? rank : endpoint.peer), local, !outward)
                .whenEnded(done);
        return true;
    }

    /** A send cannot be withdrawn, so it is received into nothing. The peer withdraws a receive itself. */
    @Override
    public void decline(byte[] key) {
        if (!read(key)) {
            transfers.start(endpoint, tag(endpoint.peer), new Memory(), true).abandon();
        }
    }

    /** Loads a peer's key into {@link #fields}, and returns whether it is for a put. */
    private boolean read(byte[] key) {
        if (key.length != KEY_BYTES) {
            throw ErrorClass.INTERN.error("a UCX key has %d bytes instead of %d", key.length, KEY_BYTES);
        }
        return fields.put(0, key).get(WRITABLE) != 0;
    }

    /** Unique at the rank that the data goes to: who sends it, which of the two counted, and the count. */
    private long tag(int sender) {
        return (2L * sender + fields.get(WRITABLE)) << Integer.SIZE | Integer.toUnsignedLong(fields.getInt(NUMBER));
    }

    private boolean accepts(Memory span, boolean written) {
        return switch (span.kind()) {
            case HEAP -> false;
            case NATIVE, PINNED -> true;
            case DEVICE -> gpuDirect.accepts(span, written);
        };
    }
}
