package io.rondo.collective;

import static io.rondo.collective.Participant.INT_SUM;
import static io.rondo.collective.Participant.ints;
import static io.rondo.collective.Participant.onAll;
import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.TestCluster;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The shared memory of communicators is bounded, and comes back when they are freed. */
@Timeout(60)
class BoardsTest {
    @Test
    void freedCommunicatorsGiveTheirBoardsBack() {
        onAll(TestCluster.of(2), self -> {
            int cycles = 500;
            for (int cycle = 0; cycle < cycles; cycle++) {
                Team team = self.collectives().team(self.duplicateOfWorld());
                self.await(team.barrier());
                team.free(() -> {});
            }
            assertThat(self.callsOf("barrier shared")).isEqualTo(cycles);
        });
    }

    @Test
    void communicatorsBeyondTheRationUseMessages() {
        TestCluster cluster = TestCluster.of(3);
        onAll(cluster, self -> {
            for (int live = 0; live < 1000; live++) {
                int[] sum = {self.rank()};
                self.await(self.collectives().team(self.duplicateOfWorld()).allReduce(null, ints(sum), INT_SUM));
                assertThat(sum).containsExactly(3);
            }
            assertThat(self.callsOf("allreduce shared_flat")).isBetween(1L, 64L);
        });
        assertThat(cluster.notices()).isEmpty();
    }

    @Test
    void oneRankWithoutRoomMakesAllUseMessages() {
        onAll(TestCluster.of(3), self -> {
            for (int live = 0; live < 64; live++) {
                Context pair = self.newContext(Math.max(0, self.rank() - 1), new int[] {1, 2});
                if (self.rank() > 0) {
                    self.await(self.collectives().team(pair).barrier());
                }
            }
            long before = self.callsOf("barrier dissemination");

            self.await(self.collectives().team(self.duplicateOfWorld()).barrier());

            assertThat(self.callsOf("barrier dissemination")).isEqualTo(before + 1);
        });
    }

    @Test
    void aCommunicatorCanBeFreedWhileItsCollectivesArePending() {
        onAll(TestCluster.of(3).seed(1), self -> {
            Team team = self.collectives().team(self.duplicateOfWorld());
            int[] sum = {1};
            AtomicBoolean idle = new AtomicBoolean();

            Operation pending = team.allReduce(null, ints(sum), INT_SUM);
            team.free(() -> idle.set(true));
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
    void noBoardIsUsedWhenSharedMemoryIsExcluded() {
        onAll(TestCluster.of(2).seed(1).setting("RONDO_TRANSPORTS", "ucx"), self -> {
            self.await(self.world().barrier());

            assertThat(self.callsOf("barrier dissemination")).isOne();
        });
    }
}
