package io.rondo.transport.ucx;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.transport.Endpoint;
import io.rondo.transport.ProcessTable;
import io.rondo.transport.ZeroCopyPath;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The way to one peer: one UCP connection, or over TCP several, as {@link ConnectionPolicy} explains. Each frame is written
 * into a send buffer and leaves as an eager active message.
 */
final class UcxEndpoint implements Endpoint {
    private static final int MAX_FRAME_BYTES = SendBuffers.BUFFER_BYTES - Sequencer.TRAILER_BYTES;
    private static final long NONE = 0;

    final int peer;
    final Sequencer sequencer;

    private final UcxWorker worker;
    private final SendBuffers buffers;
    private final ZeroCopyPath path;
    private final String hostName;
    private final byte[] workerAddress;
    private final ConnectionPolicy policy;
    private final List<Long> connections = new ArrayList<>();
    private final Memory frame = new Memory();
    private long forFrames;
    private long forBulk = NONE;
    private boolean provisional;
    private int claimed = SendBuffers.NONE;

    UcxEndpoint(UcxTransport transport, ProcessTable processes, int peer, byte[] workerAddress) {
        this.peer = peer;
        this.workerAddress = workerAddress;
        worker = transport.worker;
        buffers = transport.buffers;
        policy = transport.policy;
        hostName = processes.hostName(peer);
        provisional = policy == ConnectionPolicy.TCP_BY_TURNS;
        sequencer = new Sequencer(processes.rank(), peer, !provisional);
        path = new TagPath(processes.rank(), this, transport.transfers, transport.gpuDirect);
        forFrames = connect(false);
        if (processes.rank() < peer) {
            reconnectIfProvisional();
        }
    }

    @Override
    public int maxFrameBytes() {
        return MAX_FRAME_BYTES;
    }

    @Override
    public @Nullable Memory claim(int bytes) {
        return takeBuffer(bytes) ? frame.wrapAddress(MemoryKind.NATIVE, buffers.address(claimed), bytes, null) : null;
    }

    @Override
    public void publish() {
        int bytes = (int) frame.size();
        long trailer = sequencer.nextTrailer(bytes);
        sent(Ucp.sendFrame(
                worker.handle, forFrames, frame.address(), bytes, trailer, buffers.registration(claimed), claimed));
    }

    @Override
    public boolean send(long head, long word, @Nullable Object base, long offset, int bytes) {
        if (!takeBuffer(HEADER_BYTES + bytes)) {
            return false;
        }
        sent(Ucp.fillAndSendFrame(
                worker.handle,
                forFrames,
                buffers.address(claimed),
                head,
                word,
                base,
                offset,
                bytes,
                sequencer.nextTrailer(HEADER_BYTES + bytes),
                buffers.registration(claimed),
                claimed));
        return true;
    }

    @Override
    public long receive(
            long head, long word, long wordMask, Object base, long offset, int room, int spinMicros, int limitMicros) {
        if (provisional || worker.device != null || !sequencer.isInOrder()) {
            return NO_MATCH;
        }
        long trailer = sequencer.expectedTrailer();
        long result = Ucp.receiveFrame(
                worker.handle, trailer, head, word, wordMask, base, offset, room, spinMicros, limitMicros);
        if (result >= 0) {
            sequencer.skip(HEADER_BYTES + (int) result);
        }
        return result;
    }

    @Override
    public ZeroCopyPath zeroCopyPath() {
        return path;
    }

    /** Replaces the first connection, if it may have lost a rail. */
    void reconnectIfProvisional() {
        if (provisional) {
            provisional = false;
            forFrames = connect(false);
        }
    }

    /** The connection for tagged messages. */
    long bulkConnection() {
        requireOpen();
        if (forBulk == NONE) {
            forBulk = policy == ConnectionPolicy.SINGLE ? forFrames : connect(true);
        }
        return forBulk;
    }

    /** Closes the connections once all that was sent has left. Returns how many ends will be reported later. */
    int disconnect() {
        forFrames = NONE;
        int closing = 0;
        for (long connection : connections) {
            closing += worker.call(() -> Ucp.disconnect(worker.handle, connection, UcxWorker.DISCONNECT)) > 0 ? 1 : 0;
        }
        connections.clear();
        return closing;
    }

    RondoException failure(long status) {
        return Ucp.failure(status, "exchange data with " + this);
    }

    @Override
    public String toString() {
        return "rank " + peer + " on " + hostName;
    }

    private boolean takeBuffer(int frameBytes) {
        if (frameBytes > MAX_FRAME_BYTES) {
            throw new IllegalArgumentException("a frame of " + frameBytes + " bytes exceeds " + MAX_FRAME_BYTES);
        }
        requireOpen();
        if (claimed == SendBuffers.NONE) {
            claimed = buffers.take(peer);
        }
        return claimed != SendBuffers.NONE;
    }

    private void sent(long result) {
        if (result < 0) {
            throw failure(result);
        } else if (result == Ucp.OK) {
            buffers.give(claimed);
        }
        claimed = SendBuffers.NONE;
        worker.dirty = true;
    }

    private long connect(boolean aside) {
        long connection = worker.call(() -> Ucp.connect(worker.handle, workerAddress, aside));
        if (connection < 0) {
            throw Ucp.failure(connection, "reach " + this + " (check UCX_TLS and UCX_NET_DEVICES on both hosts)");
        }
        connections.add(connection);
        return connection;
    }

    private void requireOpen() {
        if (forFrames == NONE) {
            throw ErrorClass.INTERN.error("the connection to %s is already closed", this);
        }
    }
}
