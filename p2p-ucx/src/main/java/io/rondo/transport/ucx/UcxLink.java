package io.rondo.transport.ucx;

import io.rondo.transport.Endpoint;
import io.rondo.transport.Link;
import io.rondo.transport.TransportKind;
import java.nio.ByteBuffer;

/** A link through the rank's UCX worker. An end is only the number by which we know the peer, for its frames to bear. */
public final class UcxLink extends Link {
    private final UcxTransport transport;

    public UcxLink(UcxTransport transport, int peer) {
        super(peer, TransportKind.UCX);
        this.transport = transport;
    }

    @Override
    public boolean hasPeerLeft() {
        return transport.connect(peer).isLost();
    }

    @Override
    protected void openEnd(ByteBuffer description, int siblings) {
        description.putInt(peer);
    }

    @Override
    protected Endpoint connectTo(ByteBuffer description, byte[] ucxAddress) {
        return transport.link(peer, ucxAddress, description.getInt());
    }

    @Override
    protected void disconnectFromPeer() {
        transport.unlink(peer);
    }

    @Override
    protected void closeEnd() {}
}
