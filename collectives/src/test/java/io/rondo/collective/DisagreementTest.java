package io.rondo.collective;

import static io.rondo.collective.Participant.INT_SUM;
import static io.rondo.collective.Participant.ints;
import static io.rondo.collective.Participant.onAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.collective.op.NumberType;
import io.rondo.collective.op.Operator;
import io.rondo.collective.op.PredefinedReduction;
import io.rondo.collective.op.Reduction;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.selection.Catalogue;
import io.rondo.datatype.ValueOrder;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import io.rondo.protocol.TestCluster;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ranks that disagree get an error that names both calls, never a hang, and the communicator works afterwards. */
@Timeout(60)
class DisagreementTest {
    private static final Reduction INT_MAX = new PredefinedReduction(Operator.MAX, NumberType.INT32);
    private static final Reduction FLOAT_SUM = new PredefinedReduction(Operator.SUM, NumberType.FLOAT);

    private static final int[] ONES = {1, 1, 1};
    private static final int[] PLACES = {0, 2000, 4000};

    /** In each, rank 1 is the odd one. */
    private static final List<Mistake> MISTAKES = List.of(
            new Mistake(
                    "(allreduce.*bcast|bcast.*allreduce)",
                    (self, odd) ->
                            odd ? self.world().bcast(ints(1), 0) : self.world().allReduce(null, ints(1), INT_SUM)),
            new Mistake(
                    "rank 1 called barrier",
                    (self, odd) -> odd ? self.world().barrier() : self.world().scan(null, ints(1), INT_SUM)),
            new Mistake(
                    "rank 1 called bcast of 4 bytes with root 1",
                    (self, odd) -> self.world().bcast(ints(1), odd ? 1 : 0)),
            new Mistake(
                    "rank 1 called reduce of 4 bytes with root 2",
                    (self, odd) -> self.world().reduce(null, ints(1), INT_SUM, odd ? 2 : 1)),
            new Mistake(
                    "by SUM on FLOAT", (self, odd) -> self.world().allReduce(null, ints(1), odd ? FLOAT_SUM : INT_SUM)),
            new Mistake(
                    "rank 1 called bcast of 4000 bytes",
                    (self, odd) -> self.world().bcast(ints(new int[odd ? 1000 : 1250]), 0)),
            new Mistake(
                    "rank 1 called bcast of 0 bytes",
                    (self, odd) -> self.world().bcast(ints(new int[odd ? 0 : 1]), 0)),
            new Mistake(
                    "rank 1 called bcast of 0 bytes",
                    (self, odd) -> self.world().bcast(ints(new int[odd ? 0 : 1]), 1)),
            new Mistake(
                    "rank 1 called allreduce of 8 bytes",
                    (self, odd) -> self.world().allReduce(null, ints(new int[odd ? 2 : 200_000]), INT_SUM)),
            new Mistake(
                    "BIG_ENDIAN byte order",
                    (self, odd) ->
                            self.world().bcast(ints(1).inOrder(odd ? ValueOrder.SWAPPED : ValueOrder.NATIVE), 0)),
            new Mistake(
                    "rank 1 called gatherv of 8 bytes",
                    (self, odd) ->
                            self.world().gatherv(ints(new int[odd ? 2 : 1]), ints(new int[5000]), ONES, PLACES, 0)),
            new Mistake(
                    "rank 0 expects data from rank 1",
                    (self, odd) ->
                            self.world().gatherv(ints(new int[odd ? 0 : 1]), ints(new int[5000]), ONES, PLACES, 0)),
            new Mistake(
                    "rank 1 sent 4 bytes where rank 0 expected none",
                    (self, odd) -> self.world().gatherv(ints(1), ints(new int[5000]), new int[] {1, 0, 1}, PLACES, 0)),
            new Mistake(
                    "rank 1 sent 4000000 bytes where rank 0 expected none",
                    (self, odd) -> self.world()
                            .gatherv(
                                    ints(new int[odd ? 1_000_000 : 1]),
                                    ints(new int[5000]),
                                    new int[] {1, 0, 1},
                                    PLACES,
                                    0)),
            new Mistake(
                    "expects data from rank",
                    (self, odd) -> self.world()
                            .allToAllv(
                                    ints(1),
                                    new int[3],
                                    PLACES,
                                    ints(new int[5000]),
                                    IntStream.range(0, 3)
                                            .map(peer -> peer == self.rank() ? 0 : 1)
                                            .toArray(),
                                    PLACES)),
            new Mistake(
                    "with other counts",
                    (self, odd) -> self.world()
                            .allGatherv(
                                    null,
                                    ints(new int[5000]),
                                    odd ? new int[] {2, 1, 1} : new int[] {1, 1, 2},
                                    PLACES)),
            new Mistake(
                    "sends itself 8 bytes but receives 4",
                    (self, odd) -> self.world()
                            .allGather(
                                    ints(new int[odd ? 2 : 1]), ints(new int[3]).describe(0, Ints.DENSE, 1))));

    @ParameterizedTest
    @ValueSource(strings = {"segments", "messages", "nodes", "checked"})
    void everyKindOfMistakeIsReportedByTheNextCollective(String setup) {

        List<Queue<String>> errors = MISTAKES.stream()
                .<Queue<String>>map(each -> new ConcurrentLinkedQueue<>())
                .toList();
        onAll(cluster(setup), self -> {
            for (int index = 0; index < MISTAKES.size(); index++) {
                collect(self, MISTAKES.get(index).call.apply(self, self.rank() == 1), errors.get(index));
                for (int barrier = 0; barrier < 3; barrier++) {
                    collect(self, self.world().barrier(), errors.get(index));
                }
                Trial.Group world = Trial.Group.world(self, Trial.Group.HOST);
                Trials.run(self, world, CollectiveKind.BCAST, index, 3, 3000);
                Trials.run(self, world, CollectiveKind.ALLREDUCE, index, 3, 30_000);
            }
        });
        for (int index = 0; index < MISTAKES.size(); index++) {
            String expected = MISTAKES.get(index).expected;
            assertThat(errors.get(index)).as(expected).anyMatch(error -> error.matches("(?s).*" + expected + ".*"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"segments", "messages"})
    void noRankReturnsWithDataFromAnotherCall(String setup) {
        onAll(cluster(setup), self -> {
            for (int count : new int[] {1, 2000, 100_000}) {
                Operation call =
                        self.world().allReduce(null, ints(new int[count]), self.rank() == 1 ? INT_MAX : INT_SUM);
                assertThatThrownBy(() -> self.await(call)).hasMessageContainingAll("by MAX", "by SUM");
            }
            self.await(self.world().barrier());
        });
    }

    @ParameterizedTest
    @CsvSource({"true, with root 1", "false, with root 1", "true, of 0 bytes", "false, of 0 bytes"})
    void aMistakeInTheLastCallIsReportedAtTheEnd(boolean freed, String expected) {
        assertThatThrownBy(() -> onAll(TestCluster.of(2).seed(1).nodes(0, 1), self -> {
                    TestComm comm = self.duplicateOfWorld();
                    self.await(
                            expected.contains("root")
                                    ? comm.bcast(ints(1), self.rank())
                                    : comm.bcast(ints(new int[1 - self.rank()]), 0));
                    if (freed) {
                        comm.free(() -> {});
                    }
                }))
                .hasMessageContainingAll("rank 0 called bcast of 4 bytes with root 0", expected);
    }

    @Test
    void groupsThatDisagreeAreTold() {
        Queue<String> errors = new ConcurrentLinkedQueue<>();
        onAll(cluster("messages"), self -> {
            int[] first = {0, 1};
            int[] second = {2};
            boolean inFirst = self.rank() < 2;
            TestComm inter = inFirst ? self.newIntercomm(first, second) : self.newIntercomm(second, first);
            collect(self, inter.bcast(ints(1), 0), errors);
            collect(self, inter.allReduce(ints(1), ints(1), inFirst ? INT_SUM : INT_MAX), errors);
            collect(self, inter.allGather(ints(1, 2), ints(new int[4]).describe(0, Ints.DENSE, 1)), errors);
            collect(self, inter.barrier(), new ArrayDeque<>());
            self.await(inter.barrier());
        });
        assertThat(String.join("\n", errors))
                .contains("with its root at world rank 2", "by MAX", "allgather of 8 bytes");
    }

    @Test
    void aRankThatWaitsForOneThatHasFinalizedIsToldWhich() {
        onAll(cluster("segments"), self -> {
            if (self.rank() != 1) {
                assertThatThrownBy(() -> self.await(self.world().allReduce(null, ints(1), INT_SUM)))
                        .hasMessageContainingAll("allreduce", "rank 1, which has called MPI.Finalize");
            }
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"segments", "messages", "nodes"})
    void ranksThatAreOnlyLateDrawNoError(String setup) {
        onAll(cluster(setup).setting("RONDO_STALL_TIMEOUT", "1ms").setting("RONDO_RNDV_THRESH", "64"), self -> {
            Random random = new Random(self.rank());
            boolean first = self.rank() == 0;
            int[] own = first ? new int[] {0} : new int[] {1, 2};
            int[] remote = first ? new int[] {1, 2} : new int[] {0};
            Trial.Group inter = new Trial.Group(
                    self.newIntercomm(own, remote),
                    Math.max(0, self.rank() - 1),
                    Arrays.stream(own).boxed().toList(),
                    Arrays.stream(remote).boxed().toList(),
                    Trial.Group.HOST);
            for (CollectiveKind kind : Catalogue.kinds()) {
                for (int seed = 0; seed < 9; seed += 3) {
                    LockSupport.parkNanos(random.nextInt(3) * 3_000_000L);
                    boolean across = seed == 3 && kind.compareTo(CollectiveKind.SCAN) < 0;
                    Trials.run(
                            self, across ? inter : Trial.Group.world(self, Trial.Group.HOST), kind, seed, 0, 2, 2000);
                }
            }
        });
    }

    /** A short stall timeout makes the ranks ask after each other sooner. */
    private static TestCluster cluster(String setup) {
        TestCluster cluster =
                TestCluster.of(3).setting("RONDO_STALL_TIMEOUT", "20ms").setting("RONDO_STALL_ABORT", "0");
        return switch (setup) {
            case "messages" -> cluster.seed(1).nodes(0, 1, 2);
            case "nodes" -> cluster.seed(2).nodes(0, 0, 1);
            case "checked" -> cluster.setting("RONDO_CHECK", "1");
            default -> cluster;
        };
    }

    private static void collect(Participant self, Operation call, Queue<String> errors) {
        try {
            self.await(call);
        } catch (RondoException e) {
            errors.add(e.getMessage());
        }
    }

    private record Mistake(String expected, BiFunction<Participant, Boolean, Operation> call) {}
}
