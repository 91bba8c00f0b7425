package io.rondo.protocol;

import io.rondo.diagnostics.Flight;
import io.rondo.selection.Protocol;
import io.rondo.transport.TransportKind;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** How many messages and bytes a rank has sent and received, by peer, transport and protocol. */
public final class Traffic {
    private static final int PROTOCOLS = Protocol.values().length;

    private final NavigableMap<Integer, Counters> byPeer = new TreeMap<>();

    /** The messages that went one way between this rank and a peer, by one transport and protocol. */
    public record Flow(int peer, boolean sent, TransportKind transport, Protocol protocol, long messages, long bytes) {}

    /** Every flow that has carried a message, by peer. */
    public List<Flow> flows() {
        List<Flow> flows = new ArrayList<>();
        byPeer.values().forEach(counters -> counters.addFlows(flows));
        return flows;
    }

    /** The data of all messages received, without headers. */
    public long bytesReceived() {
        return flows().stream()
                .filter(flow -> !flow.sent())
                .mapToLong(Flow::bytes)
                .sum();
    }

    Counters with(int peer) {
        return byPeer.computeIfAbsent(peer, Counters::new);
    }

    /** The counts for one peer: a number of messages and one of bytes for each transport and protocol. */
    static final class Counters {
        private final long[] out = new long[2 * TransportKind.values().length * PROTOCOLS];
        private final long[] in = new long[out.length];
        private final int peer;

        private Counters(int peer) {
            this.peer = peer;
        }

        void sent(TransportKind transport, Protocol protocol, long bytes) {
            add(true, transport, protocol, bytes);
        }

        void received(TransportKind transport, Protocol protocol, long bytes) {
            add(false, transport, protocol, bytes);
        }

        private void addFlows(List<Flow> flows) {
            for (boolean sent : new boolean[] {true, false}) {
                long[] counts = sent ? out : in;
                for (TransportKind transport : TransportKind.values()) {
                    for (Protocol protocol : Protocol.values()) {
                        int at = index(transport, protocol);
                        if (counts[at] > 0) {
                            flows.add(new Flow(peer, sent, transport, protocol, counts[at], counts[at + 1]));
                        }
                    }
                }
            }
        }

        private void add(boolean sent, TransportKind transport, Protocol protocol, long bytes) {
            long[] counts = sent ? out : in;
            int at = index(transport, protocol);
            counts[at]++;
            counts[at + 1] += bytes;
            if (Flight.isOn()) {
                Flight.Message.record(peer, sent, transport, protocol, bytes);
            }
        }

        private static int index(TransportKind transport, Protocol protocol) {
            return 2 * (transport.ordinal() * PROTOCOLS + protocol.ordinal());
        }
    }
}
