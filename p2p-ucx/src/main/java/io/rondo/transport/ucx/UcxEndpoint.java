package io.rondo.transport.ucx;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.transport.Endpoint;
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

    /** The number by which the peer knows us: our rank, unless it is of another job. */
    final int ownNumber;

    /** Whether the peer is of another job. UCX then reports its death, and operations that fail of it are dropped. */
    final boolean foreign;

    private final UcxTransport transport;
    private final SendBuffers buffers;
    private final ZeroCopyPath path;

    private final byte[] workerAddress;
    private final ConnectionPolicy policy;

    private final List<Long> connections = new ArrayList<>();
    private final Memory frame = new Memory();
    /** The {@code struct channel} of {@code ucx_frames.c}. */
    private final Memory channel = Memory.allocate(Ucp.channelBytes());

    private final Memory lost = Memory.allocate(Integer.BYTES);

    private long forFrames;
    private long forBulk = NONE;
    private @Nullable Lanes lanes;
    private boolean provisional;
    private int claimed = SendBuffers.NONE;

    UcxEndpoint(UcxTransport transport, int peer, byte[] workerAddress, int ownNumber) {
        this.ownNumber = ownNumber;
        lost.putInt(0, 0);
        this.peer = peer;
        this.workerAddress = workerAddress;
        this.transport = transport;
        buffers = transport.buffers;
        foreign = transport.processes.isForeign(peer);
        // Only a connection that both sides open is closed by both.
        policy = foreign ? ConnectionPolicy.SINGLE : transport.policy;
        provisional = policy == ConnectionPolicy.TCP_BY_TURNS;
        int sequence = Ucp.openChannel(channel.address(), transport.worker, ownNumber, peer, !provisional);
        sequencer = new Sequencer(peer, channel.slice(sequence, Sequencer.STATE_BYTES));
        path = new TagPath(transport, this);
        connectForFrames();
        if (ownNumber < peer) {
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
        sent(Ucp.sendFrame(
                channel.address(), frame.address(), (int) frame.size(), buffers.registration(claimed), claimed));
    }

    @Override
    public boolean send(long head, long word, @Nullable Object array, long offset, int bytes) {
        if (!takeBuffer(HEADER_BYTES + bytes)) {
            return false;
        }
        long address = buffers.address(claimed);
        sent(Ucp.fillAndSendFrame(
                channel.address(), address, head, word, array, offset, bytes, buffers.registration(claimed), claimed));
        return true;
    }

    /** Only Java replaces a provisional connection, or outlives a failed send. */
    @Override
    public long nativeHandle() {
        return foreign || policy == ConnectionPolicy.TCP_BY_TURNS ? 0 : channel.address();
    }

    @Override
    public ZeroCopyPath zeroCopyPath() {
        return path;
    }

    boolean isLost() {
        return lost.getInt(0) != 0;
    }

    /** Replaces the first connection, if it may have lost a rail. */
    void reconnectIfProvisional() {
        if (provisional) {
            provisional = false;
            connectForFrames();
        }
    }

    Lanes lanes() {
        if (lanes == null) {
            requireOpen();
            lanes = Lanes.parse(Ucp.printConnection(forFrames));
        }
        return lanes;
    }

    /** The connection for tagged messages. */
    long bulkConnection() {
        requireOpen();
        if (forBulk == NONE) {
            forBulk = policy == ConnectionPolicy.SINGLE ? forFrames : connect(true);
        }
        return forBulk;
    }

    /** Closes the connections once all that was sent has left, or that of a link at once. Returns how many ends will be reported later. */
    int disconnect() {
        forFrames = NONE;
        int closing = 0;
        for (long connection : connections) {
            closing +=
                    transport.call(() -> Ucp.disconnect(transport.worker, connection, foreign, UcxTransport.DISCONNECT))
                                    > 0
                            ? 1
                            : 0;
        }
        connections.clear();
        return closing;
    }

    void close() {
        sequencer.close();
        channel.free();
        lost.free();
    }

    RondoException failure(long status) {
        return Ucp.failure(status, "exchange data with " + this);
    }

    @Override
    public String toString() {
        return "rank " + peer + " on " + transport.processes.hostName(peer);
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
        if (result < 0 && !foreign) {
            throw failure(result);
        } else if (result <= Ucp.OK) {
            buffers.give(claimed);
        }
        claimed = SendBuffers.NONE;
    }

    private void connectForFrames() {
        forFrames = connect(false);
        // On an RDMA adapter a flush takes a round trip, and only TCP needs one.
        Ucp.sendFramesOn(channel.address(), forFrames, transport.hasTcp && lanes().mayUseTcp());
    }

    private long connect(boolean aside) {
        long connection =
                transport.call(() -> Ucp.connect(transport.worker, workerAddress, aside, foreign ? lost.address() : 0));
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
