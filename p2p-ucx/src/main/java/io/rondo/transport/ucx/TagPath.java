package io.rondo.transport.ucx;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Memory;
import io.rondo.transport.Completion;
import io.rondo.transport.DirectPath;
import io.rondo.transport.Exposure;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ucx.Transfers.Transfer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Direct copies with one peer as tagged messages, so that UCX's own rendezvous moves the bytes: without copies where the
 * network can, and over every rail. Exposing a span posts one half of the message, and answering its key the other.
 */
final class TagPath implements DirectPath {
    private final int rank;
    private final Endpoint endpoint;
    private final Transfers transfers;
    private final GpuDirect gpuDirect;
    private int exposures;

    TagPath(int rank, Endpoint endpoint, Transfers transfers, GpuDirect gpuDirect) {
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
    public @Nullable Exposure expose(Memory local, boolean writable) {
        if (!accepts(local, writable)) {
            return null;
        }
        Key key = new Key(exposures++, local.size(), writable);
        return new Posted(key, transfers.start(endpoint, key.tag(writable ? endpoint.peer() : rank), local, writable));
    }

    @Override
    public boolean get(byte[] key, long offset, Memory into, Completion done) {
        return answer(Key.decode(key), offset, into, true, done);
    }

    @Override
    public boolean put(byte[] key, long offset, Memory from, Completion done) {
        return answer(Key.decode(key), offset, from, false, done);
    }

    /** A send cannot be withdrawn, so it is received into nothing. The peer withdraws a receive itself. */
    @Override
    public void decline(byte[] key) {
        Key declined = Key.decode(key);
        if (!declined.writable()) {
            transfers.start(endpoint, declined.tag(endpoint.peer()), new Memory(), true);
        }
    }

    private boolean answer(Key key, long offset, Memory local, boolean inbound, Completion done) {
        if (key.writable() == inbound) {
            throw ErrorClass.INTERN.error("%s sent a UCX key for the wrong direction", endpoint);
        }
        if (offset != 0 || local.size() != key.bytes() || !accepts(local, inbound)) {
            return false;
        }
        transfers
                .start(endpoint, key.tag(inbound ? endpoint.peer() : rank), local, inbound)
                .whenEnded(done);
        return true;
    }

    private boolean accepts(Memory span, boolean written) {
        return switch (span.kind()) {
            case HEAP -> false;
            case NATIVE, PINNED -> true;
            case DEVICE -> gpuDirect.accepts(span, written);
        };
    }

    /** The exposer's count of what it has exposed to this peer, the span's size, and whether it is for a put. */
    private record Key(int number, long bytes, boolean writable) {
        private static final int BYTES = Integer.BYTES + Long.BYTES + 1;

        static Key decode(byte[] key) {
            if (key.length != BYTES) {
                throw ErrorClass.INTERN.error("a UCX key has %d bytes instead of %d", key.length, BYTES);
            }
            ByteBuffer in = ByteBuffer.wrap(key);
            return new Key(in.getInt(), in.getLong(), in.get() != 0);
        }

        byte[] encode() {
            return ByteBuffer.allocate(BYTES)
                    .putInt(number)
                    .putLong(bytes)
                    .put((byte) (writable ? 1 : 0))
                    .array();
        }

        /** Unique at the rank that the data goes to: who sends it, which of the two counted, and the count. */
        long tag(int sender) {
            return ((2L * sender + (writable ? 1 : 0)) << Integer.SIZE) | Integer.toUnsignedLong(number);
        }
    }

    private record Posted(Key posted, Transfer transfer) implements Exposure {
        @Override
        public byte[] key() {
            return posted.encode();
        }

        @Override
        public void close(boolean used, Completion done) {
            if (!used) {
                transfer.cancel();
            }
            transfer.whenEnded(done);
        }
    }
}
