package io.rondo.protocol;

import io.rondo.selection.Protocol;
import io.rondo.transport.TransportKind;

/** The messages that went one way between this rank and a peer, by one transport and protocol. */
public record Flow(int peer, boolean sent, TransportKind transport, Protocol protocol, long messages, long bytes) {}
