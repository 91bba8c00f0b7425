package io.rondo.protocol;

import io.rondo.diagnostics.FlightEvents;
import io.rondo.selection.Protocol;
import io.rondo.transport.TransportKind;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** How many messages and bytes a rank has sent and received, by peer, transport and protocol. */
public final class TrafficCounters {
    private static final int PROTOCOLS = Protocol.values().length;

    private final NavigableMap<Integer, Counters> byPeer = new TreeMap<>();

    /** The messages that went one way between this rank and a peer, by one transport and protocol. */
    public record Flow(int peer, boolean sent, TransportKind transport, Protocol protocol, long messages, long bytes) {}

    TrafficCounters() {}

    /** Every flow that has carried a message, by peer. */
    public List<Flow> flows() {
        return byPeer.values().stream()
                .flatMap(counters -> counters.tallies.stream())
                .map(Tally::flow)
                .filter(flow -> flow.messages() > 0)
                .toList();
    }

    /** The counts for a peer whose frames go by this transport. */
    Counters with(int peer, TransportKind link) {
        Counters counters = new Counters(peer, link);
        byPeer.put(peer, counters);
        return counters;
    }

    /** The counts for one peer. Every message is counted, so the eager ones have their tallies at hand. */
    static final class Counters {
        private final List<Tally> tallies = new ArrayList<>();
        private final Tally eagerOut;
        private final Tally eagerIn;

        private Counters(int peer, TransportKind link) {
            for (boolean sent : new boolean[] {true, false}) {
                for (TransportKind transport : TransportKind.values()) {
                    for (Protocol protocol : Protocol.values()) {
                        tallies.add(new Tally(peer, sent, transport, protocol));
                    }
                }
            }
            eagerOut = tally(true, link, Protocol.EAGER);
            eagerIn = tally(false, link, Protocol.EAGER);
        }

        void sentEagerly(long bytes) {
            eagerOut.add(bytes);
        }

        void receivedEagerly(long bytes) {
            eagerIn.add(bytes);
        }

        void sent(TransportKind transport, Protocol protocol, long bytes) {
            tally(true, transport, protocol).add(bytes);
        }

        void received(TransportKind transport, Protocol protocol, long bytes) {
            tally(false, transport, protocol).add(bytes);
        }

        private Tally tally(boolean sent, TransportKind transport, Protocol protocol) {
            return tallies.get((sent ? 0 : tallies.size() / 2) + transport.ordinal() * PROTOCOLS + protocol.ordinal());
        }
    }

    /** A flow that is still growing. */
    private static final class Tally {
        private final int peer;
        private final boolean sent;
        private final TransportKind transport;
        private final Protocol protocol;
        private long messages;
        private long bytes;

        Tally(int peer, boolean sent, TransportKind transport, Protocol protocol) {
            this.peer = peer;
            this.sent = sent;
            this.transport = transport;
            this.protocol = protocol;
        }

        void add(long messageBytes) {
            messages++;
            bytes += messageBytes;
            if (FlightEvents.isOn()) {
                FlightEvents.Message.record(peer, sent, transport, protocol, messageBytes);
            }
        }

        Flow flow() {
            return new Flow(peer, sent, transport, protocol, messages, bytes);
        }
    }
}
