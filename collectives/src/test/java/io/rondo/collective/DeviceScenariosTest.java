package io.rondo.collective;

import static io.rondo.collective.DeviceScenario.asInts;
import static io.rondo.collective.DeviceScenario.filled;
import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.cuda.CudaApplication.Allocator;
import io.rondo.cuda.FakeGpus;
import io.rondo.cuda.FakeProcess;
import io.rondo.cuda.PointerCache;
import io.rondo.datatype.Payload;
import io.rondo.devices.TestStream;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.EnqueuedMessages;
import io.rondo.protocol.TestCluster;
import io.rondo.transport.cudaipc.Devices;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(120)
class DeviceScenariosTest {
    @ParameterizedTest
    @EnumSource
    void threeRanksOnOneGpuPass(DeviceScenario scenario) {
        assertThat(run(TestCluster.of(3), FakeGpus.running(1), scenario::run).notices())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"2, RONDO_GPU_CACHE_ENTRIES, 0", "4, RONDO_GPU_DELEGATE, 0", "3, RONDO_CHECK, 1"})
    void settingsChangeNoResult(int ranks, String name, String value) {
        TestCluster cluster = TestCluster.of(ranks).setting(name, value);
        assertThat(run(cluster, FakeGpus.running(2), DeviceScenariosTest::sample)
                        .notices())
                .isEmpty();
    }

    @Test
    void ranksOnSeveralGpusAndNodesPass() {
        run(TestCluster.of(3), new FakeGpus(2, 64 << 20, 3).start(), DeviceScenariosTest::sample);
        run(TestCluster.of(4).nodes(0, 1, 0, 0), FakeGpus.running(4), on -> {
            DeviceScenario.EVERY_COLLECTIVE.run(on);
            DeviceScenario.COLLECTIVES_ENQUEUED_ON_SOME_RANKS.run(on);
            DeviceScenario.STREAMS_REDUCE_WITHOUT_HOSTS.run(on);
            RandomStreamProgram.run(on, 5, 2);
        });
    }

    /** Rank 0 has it mapped, and unmaps nothing while it waits for a message from itself. */
    @Test
    void aFirstStreamStagesElsewhereThanInThePlaceOfFreedMemory() {
        FakeGpus gpus = FakeGpus.running(15);
        run(TestCluster.of(2), gpus, on -> {
            Memory data = on.write(on.allocate(Allocator.PLAIN, 4000), filled(4000, 1));
            Memory word = on.allocate(Allocator.PLAIN, 4);
            long mapped = allocateAndShare(on);
            TestStream waiting = on.rank == 0 ? new TestStream(on.self.p2p(), on.driver, on.context) : null;
            if (waiting != null) {
                waiting.enqueue(toSelf(on, false, word));
            }
            on.self.await(on.world.barrier());
            on.cuda.free(on.context, Allocator.PLAIN, mapped);
            try (TestStream stream = new TestStream(on.self.p2p(), on.driver, on.context)) {
                on.self.await(on.world.barrier());
                int before = gpus.process(on.rank).launches();
                on.world.stream = stream;
                on.world.allReduce(null, asInts(data), Participant.INT_SUM);
                on.world.stream = null;
                stream.synchronize();
                assertThat(gpus.process(on.rank).launches() - before).isEqualTo(2);
                if (waiting != null) {
                    stream.enqueue(toSelf(on, true, data.slice(0, 4)));
                    waiting.close();
                }
            }
            on.expect(data, filled(4000, 2), "the sum");
        });
    }

    /** Rank 0 can neither unmap it nor launch, since it is inside cuMemFree. */
    @Test
    void aBufferInThePlaceOfFreedMemoryMeetsAnEnqueuedCall() {
        run(TestCluster.of(2), FakeGpus.running(16), on -> {
            try (TestStream stream = new TestStream(on.self.p2p(), on.driver, on.context)) {
                long mapped = allocateAndShare(on);
                if (on.rank == 1) {
                    LockSupport.parkNanos(50_000_000);
                    on.cuda.free(on.context, Allocator.PLAIN, mapped);
                }
                Memory data = on.write(on.allocate(Allocator.PLAIN, 4000), filled(4000, 1));
                on.world.stream = on.rank == 0 ? stream : null;
                Operation sum = on.world.allReduce(null, asInts(data), Participant.INT_SUM);
                on.world.stream = null;
                if (on.rank == 0) {
                    on.self.p2p().progress.exit();
                    on.driver.free(on.context, mapped);
                    on.self.p2p().progress.enter();
                }
                on.self.await(sum);
                on.expect(data, filled(4000, 2), "the sum");
            }
        });
    }

    @Test
    void everyAlgorithmServesDeviceBuffersOnAllRanks() {
        for (int position = 0; position < Trials.positions(); position++) {
            TestCluster cluster = Trials.withSmallPieces(TestCluster.of(3), 1);
            Set<CollectiveKind> kinds = Trials.force(cluster, position).keySet();
            run(
                    cluster,
                    FakeGpus.running(position),
                    on -> DeviceScenario.trials(on, kinds, List.of(on.ints(Allocator.PLAIN)), 1, 5, 40, 250));
        }
    }

    @Test
    void ranksWhoseGpusAreHiddenFromEachOtherFallBackAndSaySoOnce() {
        FakeGpus gpus = new FakeGpus(2, 64 << 20, 5).start();
        gpus.process(0, 0);
        gpus.process(1, 1);
        assertThat(run(TestCluster.of(2), gpus, DeviceScenariosTest::sample).notices())
                .hasSize(2)
                .allMatch(notice -> notice.contains("CUDA_VISIBLE_DEVICES"));
    }

    @Test
    void withoutCudaIpcAllFallBack() {
        FakeGpus gpus = FakeGpus.running(6);
        run(TestCluster.of(2), gpus, false, DeviceScenariosTest::sample);
        assertThat(gpus.process(0).opens() + gpus.process(1).opens()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"1, auto, 1", "2, auto, 2", "1, 0, 4"})
    void aCallIsOneKernelOnEachGpuAndMapsEachBufferOnce(int devices, String delegate, int workers) {
        FakeGpus gpus = new FakeGpus(devices, 64 << 20, 7).start();
        run(TestCluster.of(4).setting("RONDO_GPU_DELEGATE", delegate), gpus, on -> {
            Payload in = new Payload().set(on.allocate(Allocator.PLAIN, 4000), 0, Ints.DENSE, 250);
            Payload out = new Payload().set(on.allocate(Allocator.PLAIN, 4000), 0, Ints.DENSE, 250);
            for (int round = 0; round < 2; round++) {
                on.self.await(on.world.allReduce(in, out, Participant.INT_SUM));
                on.self.await(on.world.reduceScatterBlock(in, out, Participant.INT_SUM));
                on.self.await(on.world.allGather(in, out));
                on.self.await(on.world.allToAll(in, out));
            }
            FakeProcess process = gpus.process(on.rank);
            assertThat(process.launches()).isEqualTo(on.rank < workers ? 8 : 0);
            assertThat(process.opens()).isEqualTo(on.rank < workers ? 6 : 0);
            assertThat(on.self.collectives().usage())
                    .extracting(counter -> counter.name)
                    .allMatch(name -> name.endsWith("ipc"));
        });
    }

    @Test
    void ranksThatMeetInABlockingAllreduceNeedNoSchedule() {
        run(TestCluster.of(2), FakeGpus.running(14), on -> {
            int calls = 0;
            for (int joint = 0; joint == 0; calls += 20) {
                joint = DeviceScenario.blockingAllreduces(on, 20);
            }
            assertThat(on.self.callsOf("allreduce cuda_ipc")).isEqualTo(calls);
        });
    }

    @Test
    void callsWithOtherCountsShareASchedule() {
        run(TestCluster.of(2), FakeGpus.running(11), on -> {
            Memory in = on.allocate(Allocator.PLAIN, 400);
            Memory out = on.allocate(Allocator.PLAIN, 400);
            Set<Operation> schedules = new HashSet<>();
            for (int count = 21; count < 30; count++) {
                Payload from = new Payload().set(in, 0, Ints.DENSE, count);
                Payload to = new Payload().set(out, 0, Ints.DENSE, count);
                for (Operation call : List.of(
                        on.world.allReduce(from, to, Participant.INT_SUM),
                        on.world.allGather(from, to),
                        on.world.bcast(from, 0))) {
                    schedules.add(call);
                    on.self.await(call);
                }
            }
            assertThat(schedules).hasSize(3);
        });
    }

    @Test
    void enqueuedCollectivesPassUnderMpsAndWhereNothingCanBeMapped() {
        run(TestCluster.of(2), FakeGpus.running(12).underMps(), DeviceScenario.ENQUEUED_COLLECTIVES::run);
        FakeGpus hidden = new FakeGpus(2, 64 << 20, 13).start();
        hidden.process(0, 0);
        hidden.process(1, 1);
        run(TestCluster.of(2), hidden, DeviceScenario.ENQUEUED_COLLECTIVES::run);
    }

    @Test
    void underTheSanitizerNoKernelReachesWhatWasMappedAfterItsLaunch() {
        run(TestCluster.of(3), FakeGpus.running(16).sanitized(), on -> {
            DeviceScenario.FIRST_CALLS_END_DURING_A_FREE.run(on);
            DeviceScenario.enqueued(on, true, List.of(on.ints(Allocator.PLAIN)), 5, 64);
        });
    }

    /** The others are late, so that rank 0 has loaded its kernel, which holds up its later launches, before they answer. */
    @ParameterizedTest
    @CsvSource({"1, true", "2, true", "1, false"})
    void anEnqueuedCollectiveEndsThoughItsRankLoadsAKernelAndTheOthersMakeOrdinaryCalls(int devices, boolean onDevice) {
        FakeGpus gpus = new FakeGpus(devices, 64 << 20, 15).start();
        run(TestCluster.of(3), gpus, on -> {
            byte[] ones = {1, 1, 1, 1};
            boolean enqueues = on.rank == 0;
            Memory data = enqueues || onDevice ? on.write(on.allocate(Allocator.PLAIN, 4), ones) : Memory.of(ones);
            Payload sum = new Payload().set(data, 0, Ints.DENSE, 1);
            on.self.await(on.world.allReduce(null, sum, Participant.INT_SUM));
            if (!enqueues) {
                LockSupport.parkNanos(50_000_000);
                on.self.await(on.world.allReduce(null, sum, Participant.INT_SUM));
                return;
            }
            try (TestStream stream = new TestStream(on.self.p2p(), on.driver, on.context)) {
                on.world.stream = stream;
                on.world.allReduce(null, sum, Participant.INT_SUM);
                gpus.process(0).loadKernelLazily(on.context);
            }
            on.expect(data, new byte[] {9, 9, 9, 9}, "two sums");
        });
    }

    @Test
    void poolMemoryStaysOnTheGpuAndInOneKernel() {
        run(TestCluster.of(3), FakeGpus.running(10), on -> {
            Payload in = new Payload().set(on.allocate(Allocator.POOL, 4000), 0, Ints.DENSE, 1000);
            on.self.await(on.world.allReduce(null, in, Participant.INT_SUM));
            assertThat(on.self.collectives().usage())
                    .singleElement()
                    .extracting(counter -> counter.name)
                    .asString()
                    .endsWith("ipc");
        });
    }

    @Test
    void aGpuWithoutRoomForScratchMemoryStillServes() {
        FakeGpus gpus = new FakeGpus(2, 1 << 20, 8).start();
        run(TestCluster.of(2), gpus, on -> {
            Memory data = on.write(on.allocate(Allocator.PLAIN, 600_000), halves(2 * on.rank, 2 * on.rank + 1));
            on.self.await(on.world.allToAll(null, Payload.of(data).describe(0, Ints.DENSE, 75_000)));
            on.expect(data, halves(on.rank, 2 + on.rank), "an all-to-all in place");
        });
    }

    @Test
    void forcingTheMappedAlgorithmDrawsNoNoticeOnDeviceBuffersAndLeavesNothingOnTheGpu() {
        FakeGpus gpus = FakeGpus.running(9);
        TestCluster cluster = TestCluster.of(2).setting("RONDO_COLL_ALLTOALL", "cuda_ipc");
        assertThat(run(cluster, gpus, DeviceScenariosTest::sample).notices()).isEmpty();
        assertThat(gpus.usedBytes()).isZero();
        assertThat(gpus.process(0).resources() + gpus.process(1).resources()).isZero();
    }

    /** Returns the address of memory that rank 0 has mapped, which is the caller's to free. */
    private static long allocateAndShare(DeviceRank on) {
        long address = on.cuda.allocate(on.context, Allocator.PLAIN, 8 << 20);
        Payload start = asInts(on.wrap(address, 4, PointerCache.NO_STREAM));
        on.self.await(on.world.allReduce(null, start, Participant.INT_SUM));
        return address;
    }

    private static EnqueuedMessages toSelf(DeviceRank on, boolean outward, Memory data) {
        EnqueuedMessages one = new EnqueuedMessages(on.self.p2p());
        one.add(on.self.p2p().contexts.world, outward, on.rank, 0, asInts(data));
        return one;
    }

    private static byte[] halves(int first, int second) {
        byte[] bytes = new byte[600_000];
        for (int at = 0; at < bytes.length; at++) {
            bytes[at] = (byte) (at < bytes.length / 2 ? first : second);
        }
        return bytes;
    }

    private static void sample(DeviceRank on) {
        DeviceScenario.trials(on, DeviceScenario.MAPPED, List.of(on.ints(Allocator.PLAIN)), 1, 1, 3, 5, 9, 700, 3001);
    }

    private static TestCluster run(TestCluster cluster, FakeGpus gpus, Consumer<DeviceRank> body) {
        return run(cluster, gpus, true, body);
    }

    private static TestCluster run(TestCluster cluster, FakeGpus gpus, boolean ipcAllowed, Consumer<DeviceRank> body) {
        try (gpus) {
            cluster.devices(job -> new Devices(job, ipcAllowed, () -> gpus.process(job.processes().rank)));
            Participant.onAll(
                    cluster,
                    self -> body.accept(new DeviceRank(self.p2p(), self.collectives(), gpus.process(self.rank()))));
            return cluster;
        }
    }
}
