package io.rondo.collective;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.selection.Catalogue;
import io.rondo.collective.selection.CollectiveSettings;
import io.rondo.protocol.TestCluster;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.Map;

/** Runs series of {@link Trial}s. */
final class Trials {
    private Trials() {}

    /** Starts a call of each count before it waits for any, and then waits for the last one first. */
    static void run(Participant self, Trial.Group group, CollectiveKind kind, long firstSeed, int... counts) {
        ArrayDeque<Trial> inFlight = new ArrayDeque<>();
        for (int count : counts) {
            inFlight.push(new Trial(self, group, kind, count, firstSeed + inFlight.size()));
        }
        inFlight.forEach(Trial::finish);
    }

    /** Forces the algorithm at this position in the catalogue, for each operation that has so many. */
    static Map<CollectiveKind, String> force(TestCluster cluster, int position) {
        Map<CollectiveKind, String> forced = new EnumMap<>(CollectiveKind.class);
        for (CollectiveKind kind : Catalogue.kinds()) {
            if (position < Catalogue.of(kind).size()) {
                forced.put(kind, Catalogue.names(kind).get(position));
                cluster.setting(CollectiveSettings.algorithmFor(kind).variable(), forced.get(kind));
            }
        }
        return forced;
    }

    /** The length of the longest list of algorithms. */
    static int positions() {
        return Catalogue.kinds().stream()
                .mapToInt(kind -> Catalogue.of(kind).size())
                .max()
                .orElseThrow();
    }

    /** Makes segments, chunks and windows so small that short vectors fill them several times over. */
    static TestCluster withSmallPieces(TestCluster cluster, int variant) {
        return cluster.setting("RONDO_COLL_SEGMENT", "400")
                .setting("RONDO_COLL_STREAM_CHUNK", "100")
                .setting("RONDO_COLL_STREAM_WINDOW", Integer.toString(1 + variant % 4))
                .setting("RONDO_COLL_STREAM_AGGREGATORS", Integer.toString(1 + variant % 3))
                .setting("RONDO_COLL_ALLTOALL_PEERS", Integer.toString(1 + variant % 4))
                .setting("RONDO_COLL_ALLTOALL_CHANNELS", Integer.toString(1 + variant % 3))
                .setting("RONDO_RNDV_THRESH", variant % 2 == 0 ? "64" : "auto");
    }
}
