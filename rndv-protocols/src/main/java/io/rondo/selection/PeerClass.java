package io.rondo.selection;

import io.rondo.transport.TransportKind;

/** What protocol selection knows about a peer: the transport of its frames, and whether it shares our node. */
public enum PeerClass {
    SELF(TransportKind.SELF, true),
    SHM(TransportKind.SHM, true),
    UCX_SAME_NODE(TransportKind.UCX, true),
    UCX_OTHER_NODE(TransportKind.UCX, false);

    private final TransportKind transport;
    private final boolean local;

    PeerClass(TransportKind transport, boolean local) {
        this.transport = transport;
        this.local = local;
    }

    public static PeerClass of(TransportKind transport, boolean local) {
        if (transport == TransportKind.UCX) {
            return local ? UCX_SAME_NODE : UCX_OTHER_NODE;
        }
        return transport == TransportKind.SELF ? SELF : SHM;
    }

    public TransportKind transport() {
        return transport;
    }

    public boolean isLocal() {
        return local;
    }
}
