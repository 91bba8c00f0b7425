package io.rondo.transport.cudaipc;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.cuda.CudaApplication.Allocator;
import io.rondo.cuda.FakeGpus;
import io.rondo.memory.Memory;
import io.rondo.transport.cudaipc.Node.Rank;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MappingCacheTest {
    @Test
    void anAllocationIsOpenedOnceAndItsSuccessorAtTheSameAddressAnew() {
        try (Node node = Node.ofOneGpu(2, Map.of())) {
            Memory first = node.rank(1).buffer(4096);
            deliver(node, first);
            deliver(node, first.slice(100, 50));
            assertThat(node.rank(0).process.opens()).isOne();

            node.rank(1).free(first);
            Memory second = node.rank(1).buffer(4096);
            assertThat(second.address()).isEqualTo(first.address());
            deliver(node, second);
            assertThat(node.rank(0).process.opens()).isEqualTo(2);
            assertThat(node.rank(0).process.openMappings()).isOne();
        }
    }

    @Test
    void aServerThatHasNotSeenItsLaunchEndStillMapsTheSuccessorOfWhatItCopied() {
        try (Node node = Node.ofOneGpu(3, Map.of())) {
            deliver(node, node.rank(1).buffer(64));
            Memory first = node.rank(1).buffer(4096);
            Node.Get get = node.rank(2).get(node.rank(1), first, node.rank(2).buffer(4096));
            node.rank(0).poll();
            node.run(2);
            assertThat(get.completions).isOne();

            node.rank(1).free(first);
            Memory second = node.rank(1).buffer(4096);
            assertThat(second.address()).isEqualTo(first.address());
            deliver(node, second);
            assertThat(node.said).isEmpty();
        }
    }

    @Test
    void theCachesOfManyRanksOnOneGpuTogetherKeepNoMoreThanHalfOfIt() {
        int ranks = 8;
        try (Node node = new Node(new FakeGpus(1, 1 << 20, 1), ranks, Map.of("RONDO_GPU_DELEGATE", "0"))) {
            Memory into = node.rank(0).buffer(1 << 14);
            for (int i = 0; i < 10; i++) {
                node.rank(0).get(node.rank(1), node.rank(1).buffer(1 << 14), into);
                node.run(0);
            }
            assertThat(ranks * node.rank(0).process.openMappings() << 14).isEqualTo(1 << 19);
        }
    }

    @Test
    void theLeastRecentlyUsedMappingsGoWhenThereAreTooManyOrTheyAreTooLarge() {
        for (Map<String, String> limit :
                List.of(Map.of("RONDO_GPU_CACHE_ENTRIES", "3"), Map.of("RONDO_GPU_CACHE_BYTES", "3500"))) {
            try (Node node = Node.ofOneGpu(2, limit)) {
                Memory favourite = node.rank(1).buffer(1000);
                for (int i = 0; i < 10; i++) {
                    deliver(node, favourite);
                    deliver(node, node.rank(1).buffer(1000));
                }
                assertThat(node.rank(0).process.openMappings()).isEqualTo(3);
                assertThat(node.rank(0).process.opens()).isEqualTo(11);
            }
        }
    }

    @Test
    void mappingsInUseOutlastTheLimit() {
        try (Node node = Node.ofOneGpu(2, Map.of("RONDO_GPU_CACHE_ENTRIES", "0"))) {
            List<Node.Get> gets = new ArrayList<>();
            for (int i = 0; i < 5; i++) {
                gets.add(node.rank(0)
                        .get(node.rank(1), node.rank(1).buffer(64), node.rank(0).buffer(64)));
            }
            assertThat(node.rank(0).process.openMappings()).isEqualTo(5);
            node.run(0);
            assertThat(gets).allMatch(get -> get.completions == 1);
            assertThat(node.rank(0).process.openMappings()).isZero();
        }
    }

    @Test
    void anAllocationBeyondTheLimitEvictsNothingAndIsMentionedOnce() {
        try (Node node = Node.ofOneGpu(2, Map.of("RONDO_GPU_CACHE_BYTES", "2k"))) {
            deliver(node, node.rank(1).buffer(1000));
            Memory large = node.rank(1).buffer(4096);
            deliver(node, large);
            deliver(node, large);
            assertThat(node.rank(0).process.openMappings()).isOne();
            assertThat(node.said).singleElement().asString().contains("RONDO_GPU_CACHE_BYTES");
        }
    }

    @Test
    void aHiddenGpuIsRefusedAndMentionedOnce() {
        FakeGpus gpus = new FakeGpus(2, 1 << 20, 1);
        gpus.process(0, 0);
        gpus.process(1, 1);
        try (Node node = new Node(gpus, 2, Map.of())) {
            for (int i = 0; i < 3; i++) {
                Node.Get get = node.rank(0)
                        .get(node.rank(1), node.rank(1).buffer(64), node.rank(0).buffer(64));
                node.run(0, 1);
                assertThat(get.started).isFalse();
                assertThat(get.completions).isZero();
            }
            assertThat(node.said).singleElement().asString().contains("rank 1", "peer access is not supported");
        }
    }

    @Test
    void memoryThatCannotBeExportedIsExposedOnlyToItsOwnRank() {
        try (Node node = Node.ofOneGpu(2, Map.of())) {
            Rank rank = node.rank(1);
            for (Allocator allocator :
                    List.of(Allocator.POOL, Allocator.VIRTUAL, Allocator.MANAGED, Allocator.PINNED)) {
                Memory from = rank.buffer(allocator, 64);
                Memory into = rank.buffer(64);
                assertThat(rank.ipc.pathTo(0).expose(from, false)).isNull();
                rank.get(rank, from, into);
                node.run(1);
                assertThat(rank.read(into)).isEqualTo(rank.read(from));
            }
            assertThat(node.said).isEmpty();
        }
    }

    private static void deliver(Node node, Memory from) {
        Memory into = node.rank(0).buffer((int) from.size());
        Node.Get get = node.rank(0).get(node.rank(1), from, into);
        node.run(0);
        assertThat(get.completions).isOne();
        assertThat(node.rank(0).read(into)).isEqualTo(node.rank(1).read(from));
    }
}
