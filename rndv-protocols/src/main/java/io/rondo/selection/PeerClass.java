package io.rondo.selection;

import io.rondo.transport.TransportKind;

/** What protocol selection knows about a peer: the transport of its frames, and whether it shares our node. */
public enum PeerClass {
    SELF,
    SHM,
    UCX_SAME_NODE,
    UCX_OTHER_NODE;

    public static PeerClass of(TransportKind transport, boolean local) {
        if (transport == TransportKind.UCX) {
            return local ? UCX_SAME_NODE : UCX_OTHER_NODE;
        }
        return transport == TransportKind.SELF ? SELF : SHM;
    }

    public TransportKind transport() {
        return this == SELF ? TransportKind.SELF : this == SHM ? TransportKind.SHM : TransportKind.UCX;
    }

    public boolean isLocal() {
        return this != UCX_OTHER_NODE;
    }
}
