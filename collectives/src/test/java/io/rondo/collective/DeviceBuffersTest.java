package io.rondo.collective;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.selection.Catalogue;
import io.rondo.cuda.CudaPointer;
import io.rondo.cuda.FakeGpus;
import io.rondo.cuda.FakeProcess;
import io.rondo.cuda.PointerCache;
import io.rondo.memory.Memory;
import io.rondo.protocol.TestCluster;
import io.rondo.transport.cudaipc.Devices;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Every algorithm on ranks whose buffers are on a fake GPU, beside ranks whose buffers are not. */
@Timeout(120)
class DeviceBuffersTest {
    private static final int ARENA_BYTES = 4 << 20;

    @Test
    void everyAlgorithmServesAnyMixOfHostAndDeviceBuffers() {
        for (int position = 0; position < Trials.positions(); position++) {
            TestCluster cluster = TestCluster.of(3);
            Set<CollectiveKind> kinds = Trials.force(cluster, position).keySet();
            onGpu(cluster, (self, device) -> {
                List<List<IntFunction<Memory>>> byRank =
                        List.of(List.of(device), List.of(Ints::array, device), Trial.Group.HOST);
                for (CollectiveKind kind : kinds) {
                    Trials.run(self, Trial.Group.world(self, byRank.get(self.rank())), kind, 0, 0, 1, 5, 40, 1100);
                }
            });
        }
    }

    @Test
    void twoLevelsServeDeviceBuffers() {
        onGpu(TestCluster.of(8).nodes(0, 0, 0, 1, 1, 1, 1, 0), (self, device) -> {
            for (CollectiveKind kind : Catalogue.kinds()) {
                if (kind == CollectiveKind.REDUCE_SCATTER
                        || Catalogue.names(kind).contains("two_level")) {
                    Trials.run(self, Trial.Group.world(self, List.of(device)), kind, 0, 1, 5, 40, 1100);
                }
            }
            assertThat(self.callsOf("allgatherv two_level")).isPositive();
            assertThat(self.callsOf("exscan two_level")).isPositive();
        });
    }

    @Test
    void aRuleForDeviceMemoryHoldsExactlyWhenAllRanksHaveIt() {
        onGpu(TestCluster.of(3).setting("RONDO_COLL_BCAST", "chain if memory=device"), (self, device) -> {
            Trial.Group allOnDevice = Trial.Group.world(self, List.of(device));
            Trial.Group mixed = self.rank() == 1 ? Trial.Group.world(self, Trial.Group.HOST) : allOnDevice;
            for (int seed = 0; seed < 40; seed += 2) {
                Trials.run(self, allOnDevice, CollectiveKind.BCAST, seed, 3, 3);
                Trials.run(self, mixed, CollectiveKind.BCAST, seed, 3);
            }
            assertThat(self.callsOf("bcast chain")).isEqualTo(40);
            assertThat(self.callsOf("bcast shared")).isEqualTo(20);
        });
    }

    /** Runs a body on all ranks, with an allocator of so many ints on the GPU. */
    private static void onGpu(TestCluster cluster, BiConsumer<Participant, IntFunction<Memory>> body) {
        try (FakeGpus gpus = FakeGpus.running(1)) {
            cluster.devices(job -> new Devices(job, true, () -> gpus.process(job.processes().rank)));
            Participant.onAll(cluster, self -> {
                FakeProcess process = gpus.process(self.rank());
                long address = process.allocate(process.primaryContext(0), ARENA_BYTES);
                Memory arena = new Memory();
                self.p2p().devices.tryWrap(new CudaPointer(address, 0, ARENA_BYTES, PointerCache.NO_STREAM), arena);
                AtomicInteger used = new AtomicInteger();
                body.accept(
                        self, ints -> arena.slice(used.getAndAdd(ints * Integer.BYTES), (long) ints * Integer.BYTES));
            });
        }
    }
}
