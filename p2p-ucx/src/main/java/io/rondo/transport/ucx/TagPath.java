package io.rondo.transport.ucx;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Completion;
import io.rondo.memory.Memory;
import io.rondo.transport.Registration;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ZeroCopyPath;
import org.jspecify.annotations.Nullable;

/**
 * Direct copies with one peer as tagged messages, so that UCX's own rendezvous moves the bytes: without copies where the
 * network can, and over every rail. Exposing a span posts one half of the message, and answering its key the other.
 */
final class TagPath implements ZeroCopyPath {
    private final int rank;
    private final UcxConnections endpoint;
    private final Transfers transfers;
    private final GpuDirect gpuDirect;
    private int exposures;

    TagPath(int rank, UcxConnections endpoint, Transfers transfers, GpuDirect gpuDirect) {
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
        int number = exposures++;
        long tag = TagKey.tag(writable ? endpoint.peer() : rank, writable, number);
        Registration exposure = transfers.start(endpoint, tag, local, writable);
        TagKey.write(exposure.key(), number, local.size(), writable);
        return exposure;
    }

    @Override
    public boolean get(byte[] key, long offset, Memory into, Completion done) {
        return answer(key, offset, into, true, done);
    }

    @Override
    public boolean put(byte[] key, long offset, Memory from, Completion done) {
        return answer(key, offset, from, false, done);
    }

    /** A send cannot be withdrawn, so it is received into nothing. The peer withdraws a receive itself. */
    @Override
    public void decline(byte[] key) {
        if (!TagKey.isWritable(key)) {
            transfers
                    .start(endpoint, TagKey.tag(endpoint.peer(), key), new Memory(), true)
                    .abandon();
        }
    }

    private boolean answer(byte[] key, long offset, Memory local, boolean inbound, Completion done) {
        if (TagKey.isWritable(key) == inbound) {
            throw ErrorClass.INTERN.error("%s sent a UCX key for the wrong direction", endpoint);
        }
        if (offset != 0 || local.size() != TagKey.size(key) || !accepts(local, inbound)) {
            return false;
        }
        transfers
                .start(endpoint, TagKey.tag(inbound ? endpoint.peer() : rank, key), local, inbound)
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
}
