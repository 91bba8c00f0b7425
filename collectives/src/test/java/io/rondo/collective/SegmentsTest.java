package io.rondo.collective;

import static io.rondo.collective.Participant.INT_SUM;
import static io.rondo.collective.Participant.ints;
import static io.rondo.collective.Participant.onAll;
import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.collective.op.NumberType;
import io.rondo.collective.op.Operator;
import io.rondo.collective.op.PredefinedReduction;
import io.rondo.collective.op.Reduction;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.TestCluster;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The shared memory of communicators is bounded, and comes back when they are freed. */
@Timeout(60)
class SegmentsTest {
    @Test
    void freedCommunicatorsGiveTheirSegmentsBack() {
        onAll(TestCluster.of(2), self -> {
            int cycles = 500;
            for (int cycle = 0; cycle < cycles; cycle++) {
                TestComm comm = self.duplicateOfWorld();
                self.await(comm.barrier());
                comm.free(() -> {});
            }
            assertThat(self.callsOf("barrier shared")).isEqualTo(cycles);
        });
    }

    @Test
    void communicatorsBeyondTheQuotaUseMessagesAndSaySoOnce() {
        TestCluster cluster = TestCluster.of(3);
        onAll(cluster, self -> {
            for (int live = 0; live < 1000; live++) {
                int[] sum = {self.rank()};
                self.await(self.duplicateOfWorld().allReduce(null, ints(sum), INT_SUM));
                assertThat(sum).containsExactly(3);
            }
            assertThat(self.callsOf("allreduce shared_flat")).isBetween(1L, 64L);
        });
        assertThat(cluster.notices()).singleElement().asString().contains("free the communicators");
    }

    @Test
    void aRefusedCommunicatorGetsASegmentOnceOneIsFree() {
        onAll(TestCluster.of(3), self -> {
            TestComm holder = self.duplicateOfWorld();
            self.await(holder.barrier());
            TestComm refused = commBeyondTheQuota(self);
            holder.free(() -> {});
            long before = self.callsOf("barrier shared");
            for (int call = 0; call < 100; call++) {
                self.await(refused.barrier());
            }
            assertThat(self.callsOf("barrier shared") - before).isBetween(1L, 99L);
        });
    }

    @ParameterizedTest
    @CsvSource({"shared_flat, 5", "shared_split, 3", "shared_ring, 2", "shared_ring, 5"})
    void aReductionGivesTheSameBitsWithAndWithoutASegment(String algorithm, int ranks) {
        TestCluster cluster = TestCluster.of(ranks)
                .setting("RONDO_COLL_ALLREDUCE", algorithm)
                .setting("RONDO_COLL_REDUCE", algorithm);
        onAll(cluster, self -> {
            List<float[]> onSegments = sums(self, self.world());
            TestComm withoutSegment = commBeyondTheQuota(self);
            long before = self.callsOf("allreduce " + algorithm);
            assertThat(sums(self, withoutSegment)).containsExactlyElementsOf(onSegments);
            assertThat(self.callsOf("allreduce " + algorithm)).isEqualTo(before);
            Trial.Group world = Trial.Group.world(self, Trial.Group.HOST);
            Trial.Group group =
                    new Trial.Group(withoutSegment, self.rank(), world.ownRanks(), world.peerRanks(), Trial.Group.HOST);
            Trials.run(self, group, CollectiveKind.ALLREDUCE, 0, 1, 2, 3, 17, 131, 1025, 1026, 5000);
            Trials.run(self, group, CollectiveKind.REDUCE, 20, 1, 2, 3, 17, 131, 1025, 1026, 5000);
        });
    }

    @Test
    void oneRankWithoutRoomMakesAllUseMessages() {
        onAll(TestCluster.of(3), self -> {
            for (int live = 0; live < 64; live++) {
                Context pair = self.newContext(Math.max(0, self.rank() - 1), new int[] {1, 2});
                if (self.rank() > 0) {
                    self.await(new TestComm(self.collectives(), pair, null).barrier());
                }
            }
            long before = self.callsOf("barrier dissemination");

            self.await(self.duplicateOfWorld().barrier());

            assertThat(self.callsOf("barrier dissemination")).isEqualTo(before + 1);
        });
    }

    @Test
    void aCommunicatorCanBeFreedWhileItsCollectivesArePending() {
        onAll(TestCluster.of(3).seed(1), self -> {
            TestComm comm = self.duplicateOfWorld();
            int[] sum = {1};
            AtomicBoolean idle = new AtomicBoolean();

            Operation pending = comm.allReduce(null, ints(sum), INT_SUM);
            comm.free(() -> idle.set(true));
            assertThat(idle.get()).isEqualTo(pending.isDone());
            self.await(pending);

            assertThat(sum).containsExactly(3);
            assertThat(idle).isTrue();
        });
    }

    @Test
    void aRootThatRunsAheadOverwritesNothingUnread() {
        onAll(TestCluster.of(4), self -> {
            for (int call = 0; call < 2000; call++) {
                int[] data = new int[call % 3 == 0 ? 100 : 2];
                Arrays.fill(data, self.rank() == call / 500 ? call : -1);
                self.await(self.world().bcast(ints(data), call / 500));
                assertThat(data).containsOnly(call);
            }
        });
    }

    @Test
    void noSegmentIsUsedWhenSharedMemoryIsExcluded() {
        onAll(TestCluster.of(2).seed(1).setting("RONDO_TRANSPORTS", "ucx"), self -> {
            self.await(self.world().barrier());

            assertThat(self.callsOf("barrier dissemination")).isOne();
        });
    }

    private static TestComm commBeyondTheQuota(Participant self) {
        while (true) {
            TestComm comm = self.duplicateOfWorld();
            self.await(comm.allReduce(null, ints(new int[2000]), INT_SUM));
            self.await(comm.barrier());
            if (self.callsOf("barrier dissemination") > 0) {
                return comm;
            }
        }
    }

    /** Reduces and allreduces of random floats, whose last bits depend on the order of the additions. */
    private static List<float[]> sums(Participant self, TestComm comm) {
        Reduction sum = new PredefinedReduction(Operator.SUM, NumberType.FLOAT);
        Random random = new Random(self.rank());
        List<float[]> results = new ArrayList<>();
        for (int count : new int[] {3, 1000, 100_003}) {
            float[] input = new float[count];
            for (int index = 0; index < count; index++) {
                input[index] = (float) random.nextGaussian();
            }
            float[] everywhere = new float[count];
            float[] atRoot = new float[count];
            self.await(comm.allReduce(floats(input), floats(everywhere), sum));
            self.await(comm.reduce(floats(input), self.rank() == 1 ? floats(atRoot) : null, sum, 1));
            results.addAll(List.of(everywhere, atRoot));
        }
        return results;
    }

    private static Payload floats(float[] values) {
        return new Payload().set(Memory.of(values), 0, Ints.DENSE, values.length);
    }
}
