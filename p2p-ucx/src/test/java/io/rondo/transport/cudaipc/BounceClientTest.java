package io.rondo.transport.cudaipc;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.memory.Completion;
import io.rondo.memory.Memory;
import io.rondo.transport.ZeroCopyPath;
import io.rondo.transport.cudaipc.Node.Rank;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class BounceClientTest {
    private static final long SEED = 31;

    private final AtomicInteger completions = new AtomicInteger();
    private final Completion count = completions::incrementAndGet;

    @Test
    void copiesBothWaysArriveAtAnyAlignmentAndTheHostRankTouchesNoGpu() {
        Random random = new Random(SEED);
        try (Node node = Node.ofOneGpu(2, Map.of())) {
            Rank owner = node.rank(1);
            ZeroCopyPath path = node.rank(0).bounce;
            List<Runnable> checks = new ArrayList<>();
            for (int i = 0; i < 2 * BounceClient.SLOTS; i++) {
                byte[] host = new byte[i < 2 ? 4_500_000 : 1 + random.nextInt(1 << random.nextInt(18))];
                random.nextBytes(host);
                Memory device = owner.buffer(host.length + 100).slice(random.nextInt(100), host.length);
                boolean put = i % 2 == 0;
                byte[] expected = put ? host.clone() : owner.read(device);
                byte[] key = key(owner, device);
                assertThat(path.copy(key, Memory.of(host), put, count)).isTrue();
                checks.add(() -> assertThat(Arrays.mismatch(put ? owner.read(device) : host, expected))
                        .as("seed %d", SEED)
                        .isEqualTo(-1));
            }
            node.run(0, 1);

            assertThat(completions).hasValue(checks.size());
            checks.forEach(Runnable::run);
            assertThat(node.rank(0).process.resources()).isZero();
        }
    }

    @Test
    void aClientSleepsUntilItsServerLaunchesAndThenNeedsItNoMore() {
        try (Node node = Node.ofOneGpu(2, Map.of())) {
            assertThat(get(node, 1)).isTrue();
            node.run(0);
            assertThat(node.rank(0).bounce.needsPolls()).isFalse();

            node.rank(1).poll();
            assertThat(node.rank(0).bounce.needsPolls()).isTrue();
            node.run(0);
            assertThat(completions).hasValue(1);
        }
    }

    @Test
    void aSecondPeerIsRefusedRatherThanQueuedBehindOneThatDoesNotPoll() {
        try (Node node = Node.ofOneGpu(3, Map.of())) {
            assertThat(get(node, 1)).isTrue();
            node.run(0, 2);
            assertThat(get(node, 2)).isFalse();

            node.run(0, 1);
            assertThat(get(node, 2)).isTrue();
            node.run(0, 2);
            assertThat(completions).hasValue(2);
        }
    }

    private boolean get(Node node, int owner) {
        byte[] key = key(node.rank(owner), node.rank(owner).buffer(100));
        return node.rank(0).bounce.copy(key, Memory.of(new byte[100]), false, count);
    }

    private static byte[] key(Rank owner, Memory device) {
        return requireNonNull(owner.ipc.pathTo(0).expose(device, true)).key();
    }
}
