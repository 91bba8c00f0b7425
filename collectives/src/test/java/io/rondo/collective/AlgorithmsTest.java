package io.rondo.collective;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.selection.Catalogue;
import io.rondo.collective.selection.CollectiveSettings;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.TestCluster;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every algorithm of the catalogue against the serial oracle, with messages delivered in a random order. */
@Timeout(120)
class AlgorithmsTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 33})
    void everyAlgorithmForOneNodeMatchesTheOracle(int ranks) {
        for (int position = 0; position < Trials.positions(); position++) {
            runForced(TestCluster.of(ranks), ranks, position, name -> !name.matches("two_level|cuda_ipc|nccl"));
        }
    }

    @ParameterizedTest
    @CsvSource({"3, false", "4, false", "5, true", "6, false", "7, true", "8, false", "9, true", "16, true", "33, false"
    })
    void twoLevelAlgorithmsMatchTheOracleWhereverRanksArePlaced(int ranks, boolean inBlocks) {
        Random random = new Random(ranks);
        int[] nodes = IntStream.range(0, ranks)
                .map(rank -> rank < 2 ? rank : random.nextInt(Math.min(4, ranks - 1)))
                .toArray();
        if (inBlocks) {
            Arrays.sort(nodes);
        }
        TestCluster cluster =
                Trials.withSmallPieces(TestCluster.of(ranks).seed(ranks).nodes(nodes), ranks);
        List<CollectiveKind> kinds = Catalogue.kinds().stream()
                .filter(kind -> Catalogue.names(kind).contains("two_level"))
                .toList();
        for (CollectiveKind kind : kinds) {
            // Within a level it cannot serve, and the built-in rules choose.
            cluster.setting(CollectiveSettings.algorithmFor(kind).variable(), "two_level");
        }
        cluster.setting("RONDO_COLL_REDUCE_SCATTER", "allreduce");
        Participant.onAll(cluster, self -> {
            kinds.forEach(kind -> exercise(self, kind, "two_level"));
            exercise(self, CollectiveKind.REDUCE_SCATTER, "allreduce");
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 5})
    void longVectorsMatchTheOracleWithDefaultSizesOverRealRings(int ranks) {
        for (int position = 0; position < Trials.positions(); position++) {
            TestCluster cluster = TestCluster.of(ranks);
            Set<CollectiveKind> kinds = Trials.force(cluster, position).keySet();
            long seed = 100L * ranks + 10L * position;
            Participant.onAll(cluster, self -> {
                for (CollectiveKind kind : kinds) {
                    int longest = kind == CollectiveKind.BCAST
                                    || kind == CollectiveKind.REDUCE
                                    || kind == CollectiveKind.ALLREDUCE
                            ? 300_007
                            : 30_011;
                    Trials.run(self, Trial.Group.world(self, Trial.Group.HOST), kind, seed, 1024, 1025, longest);
                }
            });
        }
    }

    /** One call at a time, so each finds the schedules of those before. Kinds of call and powers of two need their own. */
    @ParameterizedTest
    @CsvSource({"allreduce, 3", "recursive_halving, 2", "recursive_halving, 7", "ring, 2", "ring, 4"})
    void reduceScattersWithOtherCountsShareSchedules(String algorithm, int ranks) {
        Participant.onAll(TestCluster.of(ranks).seed(ranks).setting("RONDO_COLL_REDUCE_SCATTER", algorithm), self -> {
            Trial.Group world = Trial.Group.world(self, Trial.Group.HOST);
            Random random = new Random(ranks);
            Set<Operation> schedules = new HashSet<>();
            for (int seed = 0; seed < 150; seed++) {
                schedules.add(
                        new Trial(self, world, CollectiveKind.REDUCE_SCATTER, 1 + random.nextInt(60), seed).finish());
            }
            assertThat(schedules).hasSizeLessThan(40);
        });
    }

    @Test
    void aResultTooLongForTheCacheMatchesTheOracle() {
        Participant.onAll(TestCluster.of(3), self -> {
            int count = (1 << 20) + 5;
            for (IntFunction<Memory> allocator : Trial.Group.HOST) {
                Ints vector = new Ints(count, Ints.DENSE, allocator)
                        .with(0, count, index -> index * self.rank())
                        .store(self);
                self.await(self.world().allReduce(null, vector.payload(count), Participant.INT_SUM));
                vector.with(0, count, index -> 3 * index).verify(self, "allreduce");
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"2, 1", "3, 1", "5, 2", "9, 4"})
    void collectivesBetweenTwoGroupsMatchTheOracle(int ranks, int firstGroupSize) {
        Participant.onAll(Trials.withSmallPieces(TestCluster.of(ranks).seed(ranks), ranks), self -> {
            IntPredicate inFirst = rank -> rank % 2 == 1 && rank < 2 * firstGroupSize;
            Map<Boolean, List<Integer>> groups = IntStream.range(0, ranks)
                    .boxed()
                    .collect(Collectors.partitioningBy(rank -> inFirst.test(rank) == inFirst.test(self.rank())));
            List<Integer> own = groups.getOrDefault(true, List.of());
            List<Integer> remote = groups.getOrDefault(false, List.of());
            int rank = own.indexOf(self.rank());
            TestComm comm = self.newIntercomm(array(own), array(remote));
            Trial.Group group = new Trial.Group(comm, rank, own, remote, Trial.Group.HOST);
            for (CollectiveKind kind : EnumSet.range(CollectiveKind.BARRIER, CollectiveKind.REDUCE_SCATTER)) {
                Trials.run(self, group, kind, 10L * kind.label.length(), 0, 1, 1, 2, 7, 7, 33, 251);
            }
        });
    }

    private static void runForced(TestCluster cluster, int ranks, int position, Predicate<String> wanted) {
        Map<CollectiveKind, String> forced =
                Trials.force(Trials.withSmallPieces(cluster.seed(ranks + position), ranks), position);
        forced.values().removeIf(wanted.negate());
        if (!forced.isEmpty()) {
            Participant.onAll(cluster, self -> forced.forEach((kind, name) -> exercise(self, kind, name)));
        }
    }

    private static void exercise(Participant self, CollectiveKind kind, String algorithm) {
        Trial.Group world = Trial.Group.world(self, Trial.Group.HOST);
        long seed = 1000L * self.size() + 20L * algorithm.length();
        Trials.run(self, world, kind, seed, 0, 1, 3, self.size() + 1, 1, 131);
        if (self.size() < 10) {
            Trials.run(self, world, kind, seed + 10, 2, 2, 5, 17, self.size(), 26, 27, 331);
        }
        if (self.size() > 1) {
            assertThat(self.callsOf(kind.label + " " + algorithm))
                    .as("%s %s", kind, algorithm)
                    .isPositive();
        }
    }

    private static int[] array(List<Integer> ranks) {
        return ranks.stream().mapToInt(rank -> rank).toArray();
    }
}
