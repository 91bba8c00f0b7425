package io.rondo.collective;

import static io.rondo.collective.Participant.INT_SUM;
import static io.rondo.collective.Participant.ints;
import static io.rondo.collective.Participant.onAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.rondo.collective.op.NumberType;
import io.rondo.collective.op.Operator;
import io.rondo.collective.op.PredefinedReduction;
import io.rondo.collective.schedule.CollectiveArguments;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Neighbors;
import io.rondo.collective.selection.Catalogue;
import io.rondo.datatype.Dense;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.PointToPoint;
import io.rondo.protocol.SendMode;
import io.rondo.protocol.TestCluster;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the collectives promise beyond the right result of a single call. */
@Timeout(60)
class BehaviourTest {
    private static final int MIB = 1 << 20;

    @Test
    void ringAllreduceReceivesTheLeastPossible() {
        onAll(TestCluster.of(4).setting("RONDO_COLL_ALLREDUCE", "ring"), self -> {
            self.await(self.world().allReduce(ints(new int[MIB]), ints(new int[MIB]), INT_SUM));

            assertThat(self.p2p().flows().stream()
                            .filter(flow -> !flow.sent())
                            .mapToLong(flow -> flow.bytes())
                            .sum())
                    .isEqualTo(6 * MIB);
        });
    }

    @Test
    void floatingPointAllreduceGivesTheSameBitsOnEveryRankAndRun() {
        for (String algorithm : Catalogue.names(CollectiveKind.ALLREDUCE)) {
            Set<List<Double>> results = Collections.synchronizedSet(new HashSet<>());
            for (int seed = 0; seed < 2; seed++) {
                TestCluster cluster = TestCluster.of(7).seed(seed).setting("RONDO_COLL_ALLREDUCE", algorithm);
                if (algorithm.equals("two_level")) {
                    cluster.nodes(0, 1, 1, 0, 2, 1, 0);
                }
                onAll(cluster, self -> results.add(sumOfRandomDoubles(self)));
            }
            assertThat(results).as(algorithm).hasSize(1);
        }
    }

    @Test
    void differentCollectivesInFlightTogetherKeepApart() {
        onAll(TestCluster.of(6).seed(3).nodes(0, 1, 0, 0, 1, 2), BehaviourTest::overlapEverything);
        onAll(TestCluster.of(5).seed(4), BehaviourTest::overlapEverything);
    }

    @Test
    void aWildcardReceiveDoesNotSeeTheMessagesOfACollective() {
        onAll(TestCluster.of(3).seed(1).nodes(0, 1, 2), self -> {
            PointToPoint p2p = self.p2p();
            int[] received = new int[1];
            Operation receive = p2p.receive(p2p.contexts.world, PointToPoint.ANY, PointToPoint.ANY, ints(received));

            Trials.run(self, Trial.Group.world(self, Trial.Group.HOST), CollectiveKind.ALLREDUCE, 1, 1, 1);
            self.await(p2p.send(p2p.contexts.world, self.rank(), 0, ints(42), SendMode.STANDARD));
            self.await(receive);

            assertThat(received).containsExactly(42);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"dissemination", "shared", "two_level"})
    void nobodyLeavesABarrierBeforeTheLastRankEnters(String algorithm) {
        TestCluster cluster = TestCluster.of(5).seed(2).setting("RONDO_COLL_BARRIER", algorithm);
        AtomicInteger entered = new AtomicInteger();
        onAll(algorithm.equals("two_level") ? cluster.nodes(0, 1, 0, 1, 2) : cluster, self -> {
            for (int round = 1; round <= 200; round++) {
                entered.incrementAndGet();
                self.await(self.world().barrier());
                assertThat(entered.get()).isGreaterThanOrEqualTo(round * self.size());
            }
        });
    }

    @Test
    void oneArrayMayBeBothBuffers() {
        onAll(TestCluster.of(3).seed(5).nodes(0, 1, 2), self -> {
            int rank = self.rank();
            int[] swapped = {10 * rank, 10 * rank + 1, 10 * rank + 2};
            int[] gathered = {rank, 0, 0};
            int[] shifted = {1, 2, 3};
            Payload later = new Payload().set(Memory.of(shifted), Integer.BYTES, Ints.DENSE, 2);

            self.await(self.world().allToAll(first(1, swapped), first(1, swapped)));
            self.await(self.world().allGather(first(1, gathered), first(1, gathered)));
            self.await(self.world().allReduce(first(2, shifted), later, INT_SUM));

            assertThat(swapped).containsExactly(rank, 10 + rank, 20 + rank);
            assertThat(gathered).containsExactly(0, 1, 2);
            assertThat(shifted).containsExactly(1, 3, 6);
        });
    }

    @Test
    void displacementsReachPastTwoGibibytes() {
        onAll(TestCluster.of(2), self -> {
            int far = 700_000_000;
            // Only the two pages that are touched take room.
            Memory huge = Memory.allocate((far + 1L) * Integer.BYTES);
            Payload all = new Payload().set(huge, 0, Ints.DENSE, 0);

            self.await(self.world().allGatherv(ints(7 + self.rank()), all, new int[] {1, 1}, new int[] {far, 0}));

            assertThat(huge.getInt((long) far * Integer.BYTES)).isEqualTo(7);
            assertThat(huge.getInt(0)).isEqualTo(8);
            huge.free();
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aPeriodicGridTellsItsLowerNeighbourFromItsUpperOneEvenIfTheyAreOneRank(int ranks) {
        onAll(TestCluster.of(ranks).seed(6), self -> {
            int rank = self.rank();
            int lower = (rank + ranks - 1) % ranks;
            int upper = (rank + 1) % ranks;
            int[] around = {lower, upper, CollectiveArguments.PROC_NULL, CollectiveArguments.PROC_NULL};
            Neighbors grid = new Neighbors(around, around, true);
            int[] received = {-1, -1, -1, -1};

            self.await(self.world()
                    .amongNeighbors(
                            CollectiveKind.NEIGHBOR_ALLTOALL,
                            grid,
                            first(1, 10 * rank, 10 * rank + 1, 0, 0),
                            first(1, received),
                            null,
                            null));

            assertThat(received).containsExactly(10 * lower + 1, 10 * upper, -1, -1);
        });
    }

    @Test
    void aGraphDeliversInTheOrderOfItsEdges() {
        onAll(TestCluster.of(3).seed(7), self -> {
            int[] none = {};
            boolean hub = self.rank() == 0;
            Neighbors graph =
                    hub ? new Neighbors(new int[] {2, 1}, none, false) : new Neighbors(none, new int[] {0}, false);
            int[] received = {-1, -1, -1, -1};
            Payload own = first(self.rank(), self.rank(), self.rank());

            self.await(self.world()
                    .amongNeighbors(
                            CollectiveKind.NEIGHBOR_ALLGATHER, graph, own, ints(received), new int[] {2, 1}, new int[] {
                                2, 0
                            }));

            assertThat(received).isEqualTo(hub ? new int[] {1, -1, 2, 2} : new int[] {-1, -1, -1, -1});
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"shared_flat", "recursive_doubling"})
    void aRepeatedAllreduceAllocatesNothing(String algorithm) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        onAll(TestCluster.of(2).setting("RONDO_COLL_ALLREDUCE", algorithm), self -> {
            Payload send = ints(1, 2);
            Payload receive = ints(0, 0);
            long least = Long.MAX_VALUE;
            for (int batch = 0; batch < 10; batch++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int call = 0; call < 200; call++) {
                    self.await(self.world().allReduce(send, receive, INT_SUM));
                }
                least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
            }
            assertThat(least).isZero();
        });
    }

    @Test
    void callsWhoseCountsAndRootsChangeAllocateNothing() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        onAll(TestCluster.of(2), self -> {
            Payload send = ints(new int[400]);
            Payload receive = ints(new int[400]);
            int[] counts = new int[2];
            int[] places = {0, 200};
            long least = Long.MAX_VALUE;
            for (int batch = 0; batch < 10; batch++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int count = 1; count < 200; count++) {
                    Arrays.fill(counts, count);
                    self.await(self.world().allToAllv(send, counts, places, receive, counts, places));
                    self.await(self.world().bcast(send.describe(0, Ints.DENSE, count), count % 2));
                }
                least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
            }
            assertThat(least).isZero();
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aScheduleThatServesOtherCountsMatchesTheOracle(boolean acrossNodes) {
        onAll(acrossNodes ? TestCluster.of(3).seed(8).nodes(0, 1, 0) : TestCluster.of(3), self -> {
            Random shared = new Random(9);
            for (CollectiveKind kind : Catalogue.kinds()) {
                for (int seed = 0; seed < 60; seed++) {
                    Trials.run(
                            self,
                            Trial.Group.world(self, Trial.Group.HOST),
                            kind,
                            seed,
                            shared.nextInt(1 << shared.nextInt(14)));
                }
            }
        });
    }

    private static void overlapEverything(Participant self) {
        Trial.Group world = Trial.Group.world(self, Trial.Group.HOST);
        List<CollectiveKind> kinds = Catalogue.kinds();
        List<Trial> trials = new ArrayList<>();
        for (int seed = 0; seed < 6 * kinds.size(); seed++) {
            trials.add(new Trial(self, world, kinds.get(seed % kinds.size()), seed % 4 == 0 ? 3000 : 2, seed));
        }
        Collections.shuffle(trials, new Random(self.rank()));
        trials.forEach(Trial::finish);
    }

    private static List<Double> sumOfRandomDoubles(Participant self) {
        double[] values = new Random(self.rank())
                .doubles(999)
                .map(value -> Math.tan(3 * value))
                .toArray();
        Payload vector = new Payload().set(Memory.of(values), 0, new Dense(Double.BYTES), values.length);
        self.await(self.world().allReduce(null, vector, new PredefinedReduction(Operator.SUM, NumberType.DOUBLE)));
        return Arrays.stream(values).boxed().toList();
    }

    private static Payload first(int count, int... values) {
        return ints(values).describe(0, Ints.DENSE, count);
    }
}
