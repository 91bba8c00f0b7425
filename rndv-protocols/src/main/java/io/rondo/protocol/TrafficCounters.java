package io.rondo.protocol;

import io.rondo.selection.Protocol;
import io.rondo.transport.TransportKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** How many messages and bytes a rank has sent and received, by peer, transport and protocol. */
public final class TrafficCounters {
    private static final Protocol[] PROTOCOLS = Protocol.values();
    private static final TransportKind[] TRANSPORTS = TransportKind.values();

    /** By peer. In a row, each count of messages is followed by their bytes. */
    private final Map<Integer, long[]> rows = new TreeMap<>();

    /** The messages that went one way between this rank and a peer, by one transport and protocol. */
    public record Flow(int peer, boolean sent, TransportKind transport, Protocol protocol, long messages, long bytes) {}

    TrafficCounters() {}

    /** Every flow that has carried a message, by peer. */
    public List<Flow> flows() {
        List<Flow> flows = new ArrayList<>();
        rows.forEach((peer, row) -> {
            for (boolean sent : new boolean[] {true, false}) {
                for (TransportKind transport : TRANSPORTS) {
                    for (Protocol protocol : PROTOCOLS) {
                        int index = indexOf(sent, transport, protocol);
                        if (row[index] > 0) {
                            flows.add(new Flow(peer, sent, transport, protocol, row[index], row[index + 1]));
                        }
                    }
                }
            }
        });
        return flows;
    }

    static int indexOf(boolean sent, TransportKind transport, Protocol protocol) {
        return 4 * (transport.ordinal() * PROTOCOLS.length + protocol.ordinal()) + (sent ? 0 : 2);
    }

    /** A new row, for a peer on first contact. */
    long[] rowOf(int peer) {
        long[] row = new long[4 * TRANSPORTS.length * PROTOCOLS.length];
        rows.put(peer, row);
        return row;
    }
}
