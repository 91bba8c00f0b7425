package io.rondo.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.algorithms.EveryCollective;
import io.rondo.jobs.Job;
import io.rondo.jobs.JobResult;
import io.rondo.jobs.Launcher;
import io.rondo.spawn.Family;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClusterIT {
    /** The bytes that a host sent over each of its two rails during one call. */
    private record Load(String call, long first, long second) {
        static Load parse(String line) {
            String[] words = line.split(" ", -1);
            return new Load(words[0], Long.parseLong(words[1]), Long.parseLong(words[2]));
        }

        double lesserShare() {
            return (double) Math.min(first, second) / (first + second);
        }
    }

    @Test
    void wildcardsKeepEachSendersOrderAcrossSharedMemoryAndUcx() {
        List<String> lines = new VirtualCluster(2)
                .run(Job.of(MixedTraffic.class), 2, 1, 3)
                .assertSuccess()
                .assertQuiet()
                .stdoutLines();

        assertThat(lines)
                .containsExactlyInAnyOrder(
                        "host1 has 2", "host1 has 2", "host2 has 1", "host3 has 3", "host3 has 3", "host3 has 3");
    }

    @Test
    void mpirunSpawnsOnAnotherHost() {
        Job job = Job.of(Family.class, "hosts", "host2", "two words").under(Launcher.NONE, "-np", "1");

        assertThat(new VirtualCluster(1).run(job, 1, 1).assertSuccess().stdoutLines())
                .containsExactly("child on host2 with two words");
    }

    @Test
    void collectivesOnSeveralHostsWorkInTwoLevels() {
        JobResult result = new VirtualCluster(1)
                .run(
                        Job.of(EveryCollective.class, "1", "5003", "70001")
                                .env("RONDO_STATS", "1")
                                .env("RONDO_COLL_ALLGATHER", "two_level")
                                .env("RONDO_COLL_SCAN", "two_level"),
                        2,
                        1,
                        2);
        assertThat(result.assertSuccess().stderr())
                .contains(
                        "barrier two_level",
                        "bcast two_level",
                        " reduce two_level",
                        "allreduce two_level",
                        "allgather two_level",
                        " scan two_level",
                        "bcast shared");
    }

    @Test
    void everyLargeCallUsesBothRailsForArraysAndDirectBuffers() {
        assertThat(loads(Job.of(RailTraffic.class)))
                .allSatisfy(load -> assertThat(load.lesserShare()).isGreaterThanOrEqualTo(0.4));
    }

    @Test
    void aLimitOfOneRailIsObeyed() {
        assertThat(loads(Job.of(RailTraffic.class).env("UCX_MAX_RNDV_RAILS", "1")))
                .allSatisfy(load -> assertThat(load.lesserShare()).isLessThan(0.05));
    }

    private static List<Load> loads(Job job) {
        List<Load> loads = new VirtualCluster(2)
                .run(job, 1, 1).assertSuccess().assertQuiet().stdoutLines().stream()
                        .map(Load::parse)
                        .toList();
        long leastPayload = (long) RailTraffic.INTS / 2 * Integer.BYTES;
        assertThat(loads)
                .hasSize(2 * 2 * RailTraffic.CALLS.size())
                .allMatch(load -> load.first() + load.second() >= leastPayload);
        return loads;
    }
}
