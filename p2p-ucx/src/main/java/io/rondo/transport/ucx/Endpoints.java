package io.rondo.transport.ucx;

import io.rondo.transport.ProcessTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** This rank's endpoints, each opened on first use. */
final class Endpoints {
    private final Worker worker;
    private final ProcessTable processes;
    private final List<byte[]> addresses;
    private final Wiring wiring;
    private final Map<Integer, UcxConnections> opened = new HashMap<>();

    Endpoints(Wiring wiring, Worker worker, ProcessTable processes, List<byte[]> addresses) {
        this.worker = worker;
        this.processes = processes;
        this.addresses = addresses;
        this.wiring = wiring;
    }

    UcxConnections to(int peer) {
        return opened.computeIfAbsent(peer, this::open);
    }

    /**
     * Answers a peer's first frame with an endpoint, even if nothing is to be sent. UCX 1.13 polls and arms only the
     * interfaces that an endpoint uses; active messages on the others take a detour through its background thread, and
     * can fail to end a sleep.
     */
    void heardFrom(int peer) {
        to(peer).settle();
    }

    /** Starts to close every endpoint, and returns how many ends will be reported with the token. */
    int disconnect(long token) {
        return opened.values().stream()
                .mapToInt(endpoint -> endpoint.disconnect(token))
                .sum();
    }

    private UcxConnections open(int peer) {
        return new UcxConnections(worker, processes, peer, addresses.get(peer), wiring);
    }
}
