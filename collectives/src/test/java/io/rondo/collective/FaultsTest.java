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
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.progress.Operation;
import io.rondo.protocol.TestCluster;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Faulty calls are reported to the caller, and leave no rank hanging. */
@Timeout(60)
class FaultsTest {
    @ParameterizedTest
    @ValueSource(strings = {"recursive_doubling", "ring", "streaming", "shared_flat", "shared_split", "shared_ring"})
    void whatAUsersOperationThrowsReachesItsCallerAndFailsAllWhoDependOnIt(String algorithm) {
        AtomicInteger causes = new AtomicInteger();
        onAll(TestCluster.of(4).seed(1).setting("RONDO_COLL_ALLREDUCE", algorithm), self -> {
            int[] vector = new int[100_000];
            vector[vector.length / 2] = Integer.MAX_VALUE / 3;
            Operation call =
                    self.world().allReduce(null, ints(vector), new IntReduction(Math::addExact, true, Ints.DENSE));
            assertThatThrownBy(() -> self.await(call))
                    .hasMessageContaining("ArithmeticException")
                    .satisfies(error -> causes.addAndGet(error.getCause() instanceof ArithmeticException ? 1 : 0));
            Trials.run(self, Trial.Group.world(self, Trial.Group.HOST), CollectiveKind.ALLREDUCE, 0, 4, 50_000);
        });
        assertThat(causes).hasPositiveValue();
    }

    @Test
    void aTruncationFailsTheRanksThatTheDataWouldBePassedOnTo() {
        onAll(TestCluster.of(3).seed(1).setting("RONDO_COLL_BCAST", "chain"), self -> {
            Operation call = self.world().bcast(ints(new int[self.rank() == 1 ? 50 : 100]), 0);
            if (self.rank() == 0) {
                self.await(call);
            } else {
                assertFails(self, call, ErrorClass.TRUNCATE, "rank 1 called bcast of 200 bytes");
            }
            self.await(self.world().barrier());
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"shared", "binomial"})
    void aBroadcastThatDoesNotFitIsTruncated(String algorithm) {
        onAll(TestCluster.of(2).seed(1).setting("RONDO_COLL_BCAST", algorithm), self -> {
            if (self.rank() == 0) {
                self.await(self.world().bcast(ints(new int[100]), 0));
            } else {
                assertFails(self, self.world().bcast(ints(0), 0), ErrorClass.TRUNCATE, "400 bytes");
            }
            self.await(self.world().barrier());
        });
    }

    @Test
    void aCallThatFindsNoScratchMemoryFailsAndLeavesTheCommunicatorUsable() {
        onAll(TestCluster.of(2), self -> {
            long vast = 1L << 50;
            Payload neverTouched = new Payload()
                    .set(new Memory().wrapAddress(MemoryKind.NATIVE, 0, 2 * vast, null), 0, Layout.BYTE, vast);
            if (self.rank() == 0) {
                assertThatThrownBy(() -> self.world().allToAll(null, neverTouched))
                        .hasMessageContaining("cannot allocate");
            }
            self.await(self.world().barrier());
            Trials.run(self, Trial.Group.world(self, Trial.Group.HOST), CollectiveKind.ALLTOALL, 0, 4);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"chain", "scatter_allgather"})
    void aBroadcastWithGapsNeedsNoScratchCopy(String algorithm) {
        TestCluster cluster =
                TestCluster.of(1).setting("RONDO_COLL_BCAST", algorithm).setting("RONDO_COLL_SEGMENT", "1g");
        onAll(cluster, self -> {
            // Far more data than any scratch memory could hold; a rank that is alone moves none of it.
            self.await(self.world().bcast(ints(0).describe(0, Ints.SPACED, 1L << 40), 0));
            assertThat(self.callsOf("bcast " + algorithm)).isOne();
        });
    }

    @Test
    void checkingNamesBothRanksAndBothCalls() {
        onAll(TestCluster.of(3).seed(1).setting("RONDO_CHECK", "1"), self -> {
            TestComm world = self.world();
            boolean odd = self.rank() == 2;
            Reduction max = new PredefinedReduction(Operator.MAX, NumberType.INT32);

            assertFails(
                    self,
                    odd ? world.barrier() : world.bcast(ints(1), 0),
                    ErrorClass.NOT_SAME,
                    "called bcast of 4 bytes with root 0, but rank 2 called barrier");
            assertFails(self, world.bcast(ints(1), odd ? 1 : 0), ErrorClass.NOT_SAME, "4 bytes with root 1");
            assertFails(self, world.bcast(odd ? ints() : ints(1), 0), ErrorClass.NOT_SAME, "bcast of 0 bytes");
            assertFails(self, world.allReduce(null, ints(1), odd ? max : INT_SUM), ErrorClass.NOT_SAME, "by MAX");
        });
    }

    @Test
    void checkingAcceptsRightCalls() {
        onAll(TestCluster.of(4).seed(2).setting("RONDO_CHECK", "1"), self -> {
            for (CollectiveKind kind : Catalogue.kinds()) {
                Trials.run(self, Trial.Group.world(self, Trial.Group.HOST), kind, 0, 0, 1, 5, 5, 2000);
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"shared, 'ranks 1, 2 to arrive'", "dissemination, rank 2 to send"})
    void aStalledCollectiveNamesItsAlgorithmAndWhoIsMissing(String algorithm, String missing) {
        onAll(TestCluster.of(3).setting("RONDO_COLL_BARRIER", algorithm), self -> {
            TestComm other = self.duplicateOfWorld();
            if (self.rank() == 0) {
                Operation stalled = self.world().barrier();
                assertThat(stalled.describe()).contains("algorithm barrier " + algorithm, "waiting for " + missing);
                self.await(other.barrier());
                self.await(stalled);
            } else {
                self.await(other.barrier());
                self.await(self.world().barrier());
            }
        });
    }

    @Test
    void ranksWithDifferentSettingsRefuseToStart() {
        assertThatThrownBy(() -> onAll(TestCluster.of(3).setting(2, "RONDO_COLL_BCAST", "chain"), self -> {}))
                .hasMessageEndingWith(
                        "RONDO_COLL_BCAST must be the same on all ranks, but is \"auto\" on rank 0 and \"chain\" on rank 2");
    }

    @Test
    void oneValueSpeltInTwoWaysIsNoDifference() {
        TestCluster cluster = TestCluster.of(2)
                .setting(0, "RONDO_COLL_SEGMENT", "1024KiB")
                .setting(0, "RONDO_COLL_BCAST", "CHAIN if bytes <= 1k")
                .setting(1, "RONDO_COLL_BCAST", "chain if bytes<1025");
        onAll(cluster, self -> {
            self.await(self.world().bcast(ints(1), 0));

            assertThat(self.callsOf("bcast chain")).isOne();
        });
    }

    private static void assertFails(Participant self, Operation call, ErrorClass errorClass, String text) {
        assertThatThrownBy(() -> self.await(call))
                .hasMessageContaining(text)
                .isInstanceOfSatisfying(
                        RondoException.class,
                        error -> assertThat(error.errorClass).isEqualTo(errorClass));
    }
}
