package io.rondo.transport.ucx;

import io.rondo.transport.Roster;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * This rank's endpoints, each opened on first use.
 *
 * <p>Old UCX pairs the TCP rails of two hosts in whatever order their kernels list them. If the orders differ and both
 * ranks connect at once, it keeps one connection of each pair, and all that it keeps run over the same rail. There,
 * ranks connect a second time, by turns: the lower at once, the higher when it has heard from the lower. Frames are
 * numbered, so it does not matter which connection each takes.
 */
final class Endpoints {
    /** The fault shows in 1.13 and not in 1.22. Where between them it ends is a guess, which costs only sockets or speed. */
    private static final Runtime.Version TRUSTED_WITH_TCP_RAILS = Runtime.Version.parse("1.16");

    private final Worker worker;
    private final Roster roster;
    private final List<byte[]> addresses;
    private final boolean byTurns;
    private final Map<Integer, Endpoint> opened = new HashMap<>();

    Endpoints(UcxContext context, Worker worker, Roster roster, List<byte[]> addresses) {
        this.worker = worker;
        this.roster = roster;
        this.addresses = addresses;
        List<String> resources = context.resources();
        long tcpRails = resources.stream()
                .filter(resource -> resource.startsWith("tcp/") && !resource.equals("tcp/lo"))
                .count();
        this.byTurns = tcpRails > 1 && !UcxContext.hasRdma(resources) && !UcxContext.isAtLeast(TRUSTED_WITH_TCP_RAILS);
    }

    Endpoint to(int peer) {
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

    private Endpoint open(int peer) {
        Endpoint endpoint = new Endpoint(worker, peer, roster.hostName(peer), addresses.get(peer), byTurns);
        if (roster.rank() < peer) {
            endpoint.settle();
        }
        return endpoint;
    }
}
