package io.rondo.collective;

import static io.rondo.collective.Participant.ints;
import static io.rondo.collective.Participant.onAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.collective.op.NumberType;
import io.rondo.collective.op.Operator;
import io.rondo.collective.op.PredefinedReduction;
import io.rondo.collective.op.Reduction;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.datatype.Payload;
import io.rondo.datatype.ValueOrder;
import io.rondo.protocol.ImmediatePath;
import io.rondo.protocol.TestCluster;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ranks on the immediate path and ranks on schedules can make one call together, and get the same bits. */
@Timeout(60)
class ImmediateCollectiveTest {
    private static final Reduction FLOAT_SUM = new PredefinedReduction(Operator.SUM, NumberType.FLOAT);
    private static final List<CollectiveKind> KINDS = List.of(
            CollectiveKind.BARRIER,
            CollectiveKind.BCAST,
            CollectiveKind.REDUCE,
            CollectiveKind.ALLREDUCE,
            CollectiveKind.ALLGATHER,
            CollectiveKind.ALLTOALL);

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 5})
    void anyMixOfPathsMatchesTheOracle(int ranks) {
        onAll(TestCluster.of(ranks), self -> {
            Random shared = new Random(ranks);
            Random own = new Random(self.rank());
            for (int call = 0; call < 1500; call++) {
                CollectiveKind kind = KINDS.get(shared.nextInt(KINDS.size()));
                int count = 1 + shared.nextInt(shared.nextBoolean() ? 30 : 300);
                check(self, kind, count, shared.nextInt(ranks), call, own.nextInt(3) > 0);
            }
            for (CollectiveKind kind : KINDS) {
                String name = kind.label + (kind.reduces() ? " shared_flat" : " shared");
                assertThat(self.callsOf(name + " immediate")).as(name).isPositive();
                assertThat(self.callsOf(name)).as(name).isPositive();
            }
        });
    }

    @Test
    void aScheduleTakesOverALongWait() {
        onAll(TestCluster.of(3).setting("RONDO_STALL_TIMEOUT", "2ms").setting("RONDO_STALL_ABORT", "0"), self -> {
            for (int call = 0; call < 2 * KINDS.size(); call++) {
                LockSupport.parkNanos(self.rank() == call % 3 ? 20_000_000 : 0);
                check(self, KINDS.get(call / 2), 40, 1, call, true);
            }
        });
    }

    @Test
    void aScheduleReportsWhatTheImmediatePathFindsAmiss() {
        onAll(TestCluster.of(2), self -> {
            assertThatThrownBy(() -> check(self, CollectiveKind.ALLREDUCE, 1 + self.rank(), 0, 0, true))
                    .hasMessageContainingAll("allreduce of 4 bytes", "allreduce of 8 bytes");
            check(self, CollectiveKind.ALLREDUCE, 1, 0, 1, true);
        });
    }

    @Test
    void theLimitFollowsTheRules() {
        onAll(
                TestCluster.of(2)
                        .setting("RONDO_COLL_ALLREDUCE", "ring if bytes>100")
                        .setting("RONDO_COLL_BCAST", "chain"),
                self -> {
                    assertThat(self.collectives().immediateLimit(CollectiveKind.ALLREDUCE))
                            .isEqualTo(100);
                    assertThat(self.collectives().immediateLimit(CollectiveKind.BCAST))
                            .isNegative();
                    assertThat(self.collectives().immediateLimit(CollectiveKind.ALLTOALL))
                            .isEqualTo(2048);
                });
    }

    /** The values are floats whose sum depends on the order of the additions. */
    private static void check(
            Participant self, CollectiveKind kind, int count, int root, int seed, boolean immediately) {
        int ranks = self.size();
        boolean isRoot = self.rank() == root;
        int[] input = values(seed, self.rank(), count * ranks);
        int[] output = new int[count * ranks];
        boolean sends = kind != CollectiveKind.BARRIER && (kind != CollectiveKind.BCAST || isRoot);
        boolean receives = kind != CollectiveKind.BARRIER && (!kind.hasRoot() || isRoot == kind.reduces());
        int bytes = kind == CollectiveKind.BARRIER ? 0 : count * Integer.BYTES;
        long signature = kind.signature(
                kind.hasRoot() ? root : -1,
                kind.reduces() ? Operator.SUM.ordinal() : -1,
                kind.reduces() ? NumberType.FLOAT.ordinal() : -1,
                ValueOrder.UNKNOWN);
        // The path takes the rank itself, unless the caller has the lock.
        boolean unlocked = seed % 4 > 0;
        if (unlocked) {
            self.p2p().progress.exit();
        }
        boolean done = immediately
                && self.world()
                        .immediate(kind)
                        .run(
                                signature,
                                sends ? input : null,
                                ImmediatePath.INTS | bytes * (kind.scatters() ? ranks : 1),
                                receives ? output : null,
                                ImmediatePath.INTS | bytes * (kind.gathers() ? ranks : 1));
        if (unlocked) {
            self.p2p().progress.enter();
        }
        if (!done) {
            Payload in = ints(input).describe(0, Ints.DENSE, count);
            Payload out = ints(output).describe(0, Ints.DENSE, count);
            self.await(
                    switch (kind) {
                        case BARRIER -> self.world().barrier();
                        case BCAST -> self.world().bcast(isRoot ? in : out, root);
                        case REDUCE -> self.world().reduce(in, out, FLOAT_SUM, root);
                        case ALLREDUCE -> self.world().allReduce(in, out, FLOAT_SUM);
                        case ALLGATHER -> self.world().allGather(in, out);
                        default -> self.world().allToAll(in, out);
                    });
        }
        int[] expected = new int[output.length];
        for (int peer = 0; receives && peer < ranks; peer++) {
            int[] theirs = values(seed, peer, count * ranks);
            for (int index = 0; kind.reduces() && index < count; index++) {
                expected[index] = Float.floatToIntBits(
                        Float.intBitsToFloat(expected[index]) + Float.intBitsToFloat(theirs[index]));
            }
            if (kind.gathers() || (kind == CollectiveKind.BCAST && peer == root)) {
                System.arraycopy(
                        theirs,
                        kind.scatters() ? self.rank() * count : 0,
                        expected,
                        kind.gathers() ? peer * count : 0,
                        count);
            }
        }
        assertThat(Arrays.mismatch(output, expected))
                .as("%s of %d, seed %d", kind, count, seed)
                .isNegative();
    }

    private static int[] values(int seed, int rank, int count) {
        Random random = new Random(1000L * seed + rank);
        return IntStream.range(0, count)
                .map(index -> Float.floatToIntBits(random.nextFloat() * 1000 + 1))
                .toArray();
    }
}
