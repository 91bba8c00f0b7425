package io.rondo.selection;

import io.rondo.config.ByteSize;
import io.rondo.config.Origin;
import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.transport.TransportKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** The route for every class of peer and pair of memories: worked out on first use, only looked up afterwards. */
public final class ProtocolTable {
    private final Route[][] routes = new Route[PeerClass.values().length][];
    private Settings settings;

    private record Default(long threshold, String schemes, long fragmentBytes) {}

    public ProtocolTable(Settings settings) {
        this.settings = settings;
    }

    /** Forgets all routes, so that they are worked out from other settings. */
    public void reconfigure(Settings newSettings) {
        settings = newSettings;
        Arrays.fill(routes, null);
    }

    public Route route(PeerClass peers, MemoryPair pair) {
        return routesTo(peers)[pair.ordinal()];
    }

    /** The row for a class of peers, by the ordinal of the pair.  */
    public Route[] routesTo(PeerClass peers) {
        if (routes[peers.ordinal()] == null) {
            Route[] row = new Route[MemoryPair.values().length];
            for (MemoryPair pair : MemoryPair.values()) {
                row[pair.ordinal()] = resolve(peers, pair);
            }
            routes[peers.ordinal()] = row;
        }
        return routes[peers.ordinal()];
    }

    /**
     * A notice for each threshold or scheme that was given for this job, and governs no message to its classes of peers. A
     * tuning file may serve other jobs too, so its entries get none.
     */
    public List<String> unusedSettings(Settings settings, Set<PeerClass> present) {
        if (!settings.hasOwn()
                && !isForThisJob(
                        settings.given(SelectionSettings.THRESHOLD.general()).origin())) {
            return List.of();
        }
        Set<String> unused = new TreeSet<>();
        Set<String> used = new HashSet<>();
        for (PeerClass peers : PeerClass.values()) {
            for (MemoryPair pair : MemoryPair.values()) {
                Route route = route(peers, pair);
                if (isForThisJob(route.thresholdOrigin())) {
                    (present.contains(peers) ? used : unused)
                            .add(route.thresholdOrigin().place());
                }
                if (isForThisJob(route.schemesOrigin())) {
                    boolean applies = present.contains(peers) && followsGivenScheme(settings, peers, pair);
                    (applies ? used : unused).add(route.schemesOrigin().place());
                }
            }
        }
        unused.removeAll(used);
        List<String> notices = new ArrayList<>();
        for (String name : unused) {
            notices.add(name + " applies to no message of this job; rondo explain shows what does");
        }
        return notices;
    }

    private static boolean isForThisJob(Origin origin) {
        return origin.source().compareTo(Origin.Source.TUNING_FILE) > 0;
    }

    /** Whether messages of some size take a rendezvous by the scheme that was asked for. */
    private boolean followsGivenScheme(Settings settings, PeerClass peers, MemoryPair pair) {
        Route route = route(peers, pair);
        Schemes given = settings.get(SelectionSettings.SCHEME.inForce(settings, peers.transport(), pair))
                .orElseThrow();
        for (long start : given.starts()) {
            if (route.threshold() != ByteSize.INFINITE
                    && given.at(start) == route.schemes().at(start)) {
                return true;
            }
        }
        return false;
    }

    private Default defaultFor(PeerClass peers, MemoryPair pair) {
        long fragment = peers.transport() == TransportKind.UCX ? 16 << 20 : 64 << 10;
        if (peers.isLocal() && pair.fromDevice()) {
            // Even a few bytes are better copied once on the device than staged through the host.
            return new Default(1, "get", fragment);
        }
        if (peers.isLocal() && pair == MemoryPair.HD) {
            return new Default(64 << 10, "put", fragment);
        }
        if (peers == PeerClass.SELF) {
            return new Default(64 << 10, "get", fragment);
        }
        if (peers == PeerClass.SHM) {
            // The kernel's copy takes up to 3 us to start.
            return pair == MemoryPair.AH
                    ? new Default(256 << 10, "pipeline", fragment)
                    : new Default(128 << 10, "split", fragment);
        }
        // The pipeline copies as eager does, so for an array waiting for the receive saves only memory.
        return new Default(256 << 10, pair == MemoryPair.AH ? "pipeline" : "get", fragment);
    }

    private Route resolve(PeerClass peers, MemoryPair pair) {
        Default fallback = defaultFor(peers, pair);
        Setting<Threshold> threshold = SelectionSettings.THRESHOLD.inForce(settings, peers.transport(), pair);
        Setting<Optional<Schemes>> schemes = SelectionSettings.SCHEME.inForce(settings, peers.transport(), pair);
        Setting<Optional<Long>> fragment = SelectionSettings.FRAGMENT.inForce(settings, peers.transport(), pair);
        Optional<Long> givenThreshold = settings.get(threshold).of(peers);
        Optional<Schemes> givenSchemes = settings.get(schemes);
        long waitsFrom = givenThreshold.orElse(fallback.threshold());
        // Programs count on small sends, and those to self, not waiting. A threshold of 0 asks that every send does.
        long bufferedBelow = waitsFrom == 0 ? 0 : settings.get(SelectionSettings.BUFFERED_BELOW);
        // Over PCIe a GPU's writes are posted, while each of its reads waits for a reply.
        boolean betweenGpus = pair == MemoryPair.DD && peers.isLocal() && peers != PeerClass.SELF;
        return new Route(
                waitsFrom,
                givenThreshold.isPresent() ? settings.given(threshold).origin() : Origin.DEFAULT,
                feasible(givenSchemes.orElse(Schemes.SYNTAX.parse(fallback.schemes())), peers, pair),
                givenSchemes.isPresent() ? settings.given(schemes).origin() : Origin.DEFAULT,
                betweenGpus && givenSchemes.isEmpty() ? Schemes.SYNTAX.parse("put") : null,
                settings.get(fragment).orElse(fallback.fragmentBytes()).intValue(),
                peers == PeerClass.SELF ? ByteSize.INFINITE : bufferedBelow);
    }

    /** Replaces the schemes that need a key to the sender's buffer where it cannot give one, so that the table is true. */
    private static Schemes feasible(Schemes schemes, PeerClass peers, MemoryPair pair) {
        if (peers == PeerClass.SELF && !pair.involvesDevice()) {
            return schemes.replace(Protocol.PUT, Protocol.GET).replace(Protocol.SPLIT, Protocol.GET);
        } else if (pair == MemoryPair.AH) {
            // The collector may move an array while another process reads it. Only our own system call holds it still.
            Schemes without = schemes.replace(Protocol.GET, Protocol.PIPELINE).replace(Protocol.SPLIT, Protocol.PUT);
            return peers == PeerClass.SHM ? without : without.replace(Protocol.PUT, Protocol.PIPELINE);
        }
        // A key that has gone to another node cannot be taken back, and a cancelled send must not wait for its peer.
        return peers.isLocal()
                ? schemes
                : schemes.replace(Protocol.GET, Protocol.PUT).replace(Protocol.SPLIT, Protocol.PUT);
    }
}
