package io.rondo.protocol;

import io.rondo.selection.Protocol;
import io.rondo.transport.TransportKind;

/** The messages that went one way between this rank and a peer, by one transport and protocol. */
public record Flow(int peer, boolean sent, TransportKind transport, Protocol protocol, long messages, long bytes) {
    /** In place of a peer: all processes of other jobs that this rank has forgotten. */
    public static final int FORMER_PEERS = -1;
}
