package io.rondo.protocol;

import io.rondo.network.Network;
import io.rondo.selection.PeerClass;
import io.rondo.selection.ProtocolTable;
import io.rondo.transport.Endpoint;
import io.rondo.transport.cudaipc.Devices;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The peers that this rank has talked to, and the frames that wait for them. */
final class Peers {
    private final Network network;
    private final Devices devices;
    private final ProtocolTable table;
    private final TrafficCounters traffic;
    private final @Nullable Peer[] byRank;
    private final List<Outbox> waiting = new ArrayList<>();

    Peers(Network network, Devices devices, ProtocolTable table, TrafficCounters traffic) {
        this.table = table;
        this.network = network;
        this.devices = devices;
        this.traffic = traffic;
        this.byRank = new Peer[network.job().processes().size()];
    }

    Peer get(int rank) {
        Peer peer = byRank[rank];
        return peer != null ? peer : connect(rank);
    }

    PeerClass classOf(int rank) {
        return PeerClass.of(
                network.transportTo(rank).kind(), network.job().processes().isLocal(rank));
    }

    boolean hasBacklog() {
        return !waiting.isEmpty();
    }

    /** Sends whatever waiting frames there is room for now. */
    void flush() {
        for (int i = waiting.size() - 1; i >= 0; i--) {
            Outbox outbox = waiting.get(i);
            outbox.flush();
            if (outbox.delist()) {
                waiting.remove(i);
            }
        }
    }

    /** The sends that have not left yet. */
    List<SendRequest> queuedSends() {
        return waiting.stream().flatMap(outbox -> outbox.messages().stream()).toList();
    }

    private Peer connect(int rank) {
        Endpoint link = network.transportTo(rank).connect(rank);
        Peer peer = new Peer(rank, classOf(rank), link, new Outbox(link, waiting), table, traffic, devices);
        byRank[rank] = peer;
        return peer;
    }
}
