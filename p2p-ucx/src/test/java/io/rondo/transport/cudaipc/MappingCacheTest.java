package io.rondo.transport.cudaipc;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.cuda.Allocation;
import io.rondo.cuda.CudaApplication.Allocator;
import io.rondo.cuda.DeviceRegion;
import io.rondo.cuda.FakeGpus;
import io.rondo.memory.Memory;
import io.rondo.transport.ZeroCopyPath.Registration;
import io.rondo.transport.cudaipc.Node.Rank;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MappingCacheTest {
    @Test
    void anAllocationIsOpenedOnceAndItsSuccessorAtTheSameAddressOnlyAfterItIsUnmapped() {
        try (Node node = Node.ofOneGpu(2, Map.of())) {
            Rank owner = node.rank(1);
            Memory first = owner.buffer(4096);
            deliver(node, first);
            deliver(node, first.slice(100, 50));
            assertThat(node.rank(0).process.opens()).isOne();

            owner.free(first);
            Memory second = owner.buffer(4096);
            assertThat(second.address()).isEqualTo(first.address());
            eventually(() -> owner.ipc.pathTo(0).expose(second, false) != null);
            assertThat(node.rank(0).process.openMappings()).isZero();
            deliver(node, second);
            assertThat(node.rank(0).process.opens()).isEqualTo(2);
            assertThat(node.said).isEmpty();
        }
    }

    @Test
    void memoryThatIsFreedWithoutAWordIsUnmappedByRanksThatNeverPollAgain() {
        try (Node node = Node.ofOneGpu(3, Map.of())) {
            deliver(node, node.rank(1).buffer(64));
            Memory freed = node.rank(1).buffer(1 << 20);
            Node.Get get = node.rank(2).get(node.rank(1), freed, node.rank(2).buffer(1 << 20));
            node.run(2);
            node.rank(0).poll();
            node.run(2);
            assertThat(get.completions).isOne();

            long before = node.gpus.usedBytes();
            node.rank(1).free(freed);
            eventually(() -> node.gpus.usedBytes() == before - (1 << 20));
        }
    }

    @Test
    void nothingIsUnmappedWhileAMessageWaitsForAStream() {
        try (Node node = Node.ofOneGpu(2, Map.of())) {
            Rank rank = node.rank(0);
            Memory buffer = rank.buffer(64);
            long stream = rank.process.createStream(rank.context);
            for (int round = 0; round < 2; round++) {
                assertThat(rank.ipc.pointers.mayStopGpus()).isTrue();
                rank.process.fillAsync(rank.context, stream, buffer.address(), (byte) 1, 64);
                rank.wrap(buffer.address(), stream);
                assertThat(rank.ipc.pointers.mayStopGpus()).isFalse();
                node.run(0);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void memoryThatTheLibraryFreesIsUnmappedFirst(boolean inBackground) {
        try (Node node = Node.ofOneGpu(2, Map.of())) {
            Rank owner = node.rank(1);
            Memory buffer = owner.buffer(4096);
            deliver(node, buffer);
            Allocation allocation = DeviceRegion.of(buffer).allocation();
            owner.ipc.exports.afterUnmapping(allocation, inBackground, () -> owner.free(buffer));
            eventually(() -> !allocation.exists(owner.process));
            assertThat(node.gpus.freedWhileMapped()).isZero();
        }
    }

    @Test
    void allRanksTogetherKeepNoMoreThanHalfOfTheGpuThatOwnsTheMemory() {
        FakeGpus gpus = new FakeGpus(4, 1 << 20, 1);
        for (int rank = 0; rank < 4; rank++) {
            gpus.process(rank, rank, (rank + 1) % 4, (rank + 2) % 4, (rank + 3) % 4);
        }
        try (Node node = new Node(gpus, 4, Map.of())) {
            for (int i = 0; i < 12; i++) {
                Rank reader = node.rank(1 + i % 3);
                reader.get(node.rank(0), node.rank(0).buffer(1 << 16), reader.buffer(1 << 16));
                node.run(1, 2, 3);
            }
            eventually(() -> IntStream.of(1, 2, 3)
                            .mapToLong(rank -> node.rank(rank).process.openMappings())
                            .sum()
                    == 8);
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
                eventually(() -> node.rank(0).process.openMappings() == 3);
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
            eventually(() -> node.rank(0).process.openMappings() == 0);
        }
    }

    @Test
    void anAllocationBeyondTheLimitEvictsNothingAndIsMentionedOnce() {
        try (Node node = Node.ofOneGpu(2, Map.of("RONDO_GPU_CACHE_BYTES", "2k"))) {
            deliver(node, node.rank(1).buffer(1000));
            Memory large = node.rank(1).buffer(4096);
            deliver(node, large);
            deliver(node, large);
            eventually(() -> node.rank(0).process.openMappings() == 1);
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
    void aMappingThatFailedIsTriedAgainLaterAndCostsNoOtherItsPlace() {
        try (Node node = Node.ofOneGpu(3, Map.of())) {
            node.rank(0).get(node.rank(2), node.rank(2).buffer(64), node.rank(0).buffer(64));
            node.run(0);
            Memory from = node.rank(1).buffer(64);
            node.rank(0).process.failNextOpen();
            assertThat(node.rank(0).get(node.rank(1), from, node.rank(0).buffer(64)).started)
                    .isFalse();
            assertThat(node.rank(0).process.openMappings()).isOne();
            node.nanos += TimeUnit.SECONDS.toNanos(1);
            deliver(node, from);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POOL", "VIRTUAL", "MANAGED"})
    void memoryThatCannotBeExportedIsWrittenThroughAStagingBufferOnTheGpu(Allocator allocator) {
        try (Node node = Node.ofOneGpu(2, Map.of())) {
            Memory from = node.rank(0).buffer(allocator, 5000);
            Memory into = node.rank(1).buffer(allocator, 5000);
            List<String> steps = new ArrayList<>();
            Registration exposed =
                    Objects.requireNonNull(node.rank(1).ipc.pathTo(0).expose(into, true));
            node.rank(0).ipc.pathTo(1).copy(exposed.key(), from, true, () -> steps.add("put"));
            node.run(0);
            exposed.close(true, () -> steps.add("closed"));
            node.run(1);
            assertThat(steps).containsExactly("put", "closed");
            assertThat(node.rank(1).read(into)).isEqualTo(node.rank(0).read(from));
        }
    }

    @Test
    void memoryThatCannotBeExportedIsReadOnlyByItsOwnRank() {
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

    /** Waits for the cleanup threads, until the test's time is up. */
    private static void eventually(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            assertThat(Thread.currentThread().isInterrupted()).isFalse();
            LockSupport.parkNanos(1_000_000);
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
