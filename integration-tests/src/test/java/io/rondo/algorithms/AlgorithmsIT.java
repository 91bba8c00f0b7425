package io.rondo.algorithms;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Situation;
import io.rondo.collective.selection.Catalogue;
import io.rondo.collective.selection.CollectiveSettings;
import io.rondo.jobs.Job;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Forces the algorithms that can run on one host. A job forces one for each operation, so a few jobs cover them all. */
class AlgorithmsIT {
    @ParameterizedTest(name = "{0} ranks over {1}")
    @CsvSource({"5, shm", "3, ucx"})
    void everyForcedAlgorithmRunsAndIsRight(int ranks, String transport) {
        for (int position = 0; ; position++) {
            Job job = job(ranks).env("RONDO_TRANSPORTS", transport).env("RONDO_STATS", "1");
            List<String> forced = new ArrayList<>();
            for (CollectiveKind kind : Catalogue.kinds()) {
                Situation situation = new Situation(kind, 0, ranks, 1, true, transport.equals("shm"), false);
                List<Catalogue> able = Catalogue.of(kind).stream()
                        .filter(algorithm -> algorithm.unmetNeed(situation) == null)
                        .toList();
                if (position < able.size()) {
                    String name = able.get(position).label;
                    job.env(CollectiveSettings.algorithmFor(kind).variable(), name);
                    forced.add("  " + kind.label + " " + name + " ");
                }
            }
            if (forced.isEmpty()) {
                return;
            }
            assertThat(job.run().assertSuccess().stderr()).contains(forced).doesNotContain("asks for");
        }
    }

    @Test
    void anUnknownAlgorithmStopsTheJobAndListsTheKnownOnes() {
        job(1).env("RONDO_COLL_ALLTOALL", "brook").run().assertFailure("RONDO_COLL_ALLTOALL", "pairwise, bruck");
    }

    private static Job job(int ranks) {
        return Job.of(EveryCollective.class).ranks(ranks).jvmOptions("-XX:TieredStopAtLevel=1");
    }
}
