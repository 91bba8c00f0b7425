package io.rondo.collective;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.collective.NcclScenario.Sum;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.selection.AlgorithmTable.SizeRange;
import io.rondo.collective.selection.CollectiveSettings;
import io.rondo.cuda.CudaApplication.Allocator;
import io.rondo.cuda.DeviceRegion;
import io.rondo.cuda.Driver;
import io.rondo.cuda.FakeGpus;
import io.rondo.cuda.FakeNccl;
import io.rondo.datatype.Payload;
import io.rondo.devices.TestStream;
import io.rondo.memory.Memory;
import io.rondo.protocol.TestCluster;
import io.rondo.transport.cudaipc.Devices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class NcclTest {
    @TempDir
    Path library;

    @ParameterizedTest
    @EnumSource
    void ranksOnSeveralNodesUseItByDefaultAndLeaveNothingBehind(NcclScenario scenario) {
        FakeGpus gpus = gpus(3);
        assertThat(run(onNodes(0, 1, 0), gpus, scenario::run).notices()).isEmpty();
        assertThat(FakeNccl.communicatorsIn(library)).isZero();
        assertThat(gpus.process(0).resources()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"2, 1", "5, 2"})
    void otherNumbersOfRanksAgreeToo(int ranks, int perNode) {
        int[] nodes = IntStream.range(0, ranks).map(rank -> rank / perNode).toArray();
        run(onNodes(nodes).seed(ranks).setting("RONDO_CHECK", ranks == 2 ? "1" : "0"), gpus(ranks), on -> {
            NcclScenario.NCCL_GIVES_WAY.run(on);
            NcclScenario.NCCL_CALLS_START_IN_ANY_ORDER.run(on);
        });
    }

    @Test
    void onOneNodeItRunsOnlyWhenAskedForAndGivesWayToTheMappedAlgorithm() {
        run(onNodes(0, 0), gpus(2), on -> assertThat(sum(on)).containsExactly("allreduce cuda_ipc"));
        TestCluster forced = onNodes(0, 0, 0);
        DeviceScenario.MAPPED.forEach(
                kind -> forced.setting(CollectiveSettings.algorithmFor(kind).variable(), "nccl"));
        run(forced, gpus(3), on -> {
            NcclScenario.NCCL_SERVES_SIX_COLLECTIVES.run(on);
            assertThat(on.self.callsOf("allreduce cuda_ipc")).isPositive();
            NcclScenario.NCCL_GIVES_WAY.run(on);
            NcclScenario.NCCL_RUNS_ENQUEUED.run(on);
        });
        assertThat(forced.notices()).isNotEmpty().allMatch(notice -> notice.contains("asks for nccl, which"));
    }

    @ParameterizedTest
    @CsvSource({
        "2, RONDO_NCCL, 1, ",
        "1, RONDO_NCCL, 1, ranks 0 and 1 share a GPU",
        "2, RONDO_NCCL, 0, on rank 1 it is turned off by RONDO_NCCL",
        "2, RONDO_NCCL_LIBRARY, missing.so, on rank 1 it cannot be loaded: missing.so: cannot open shared object file"
    })
    void whatIsExplainedIsWhatRunsWhateverOneRankLacks(int devices, String name, String value, String obstacle) {
        String algorithm = obstacle == null ? "nccl" : "recursive_doubling";
        run(onNodes(0, 1).setting(1, name, value), gpus(devices), on -> {
            assertThat(sum(on)).containsExactly("allreduce " + algorithm);
            Memory buffer = on.allocate(Allocator.PLAIN, 4);
            assertThat(on.self.collectives().tryNccl(DeviceRegion.of(buffer).gpu()))
                    .isEqualTo(obstacle);
            assertThat(explained(on).get(0)).isEqualTo(algorithm);
            assertThat(sum(on)).containsExactly("allreduce " + algorithm);
        });
    }

    @Test
    void aLibraryThatDoesNotWorkCostsEachRankOneNotice() throws IOException {
        Files.createFile(library.resolve(FakeNccl.BROKEN));
        TestCluster cluster = run(onNodes(0, 1), gpus(2), on -> {
            sum(on);
            assertThat(sum(on)).containsExactly("allreduce recursive_doubling");
        });
        assertThat(cluster.notices()).hasSize(2).allMatch(notice -> notice.contains("unhandled cuda error"));
    }

    @Test
    void aRuleForDeviceMemoryHoldsBetweenNodes() {
        TestCluster cluster = onNodes(0, 1, 2)
                .seed(1)
                .setting("RONDO_COLL_ALLREDUCE", "ring if memory=device bytes<8k")
                .setting("RONDO_COLL_BCAST", "chain if memory=device")
                .setting("RONDO_COLL_REDUCE", "reduce_scatter_gather if memory=device");
        run(cluster, gpus(3), on -> {
            assertThat(sum(on)).containsExactly("allreduce ring");
            on.self
                    .collectives()
                    .tryNccl(DeviceRegion.of(on.allocate(Allocator.PLAIN, 4)).gpu());
            assertThat(explained(on)).containsExactly("ring", "nccl");
            IntFunction<Memory> device = on.ints(Allocator.PLAIN);
            List<CollectiveKind> rooted = List.of(CollectiveKind.BCAST, CollectiveKind.REDUCE);
            DeviceScenario.trials(on, rooted, List.of(device), 1, 2, 3, 4, 5, 6, 7, 8);
            assertThat(on.self.callsOf("bcast chain")).isEqualTo(8);
            DeviceScenario.trials(on, rooted, List.of(device, device, Ints::array), 1, 2, 3, 4, 5, 6, 7, 8);
        });
    }

    /** Rank 0 is the root. Only rank 1 has device buffers, and it comes late. */
    @ParameterizedTest
    @CsvSource({"BCAST, 1", "BCAST, 2", "REDUCE, 1", "REDUCE, 2"})
    void ranksWithHostBuffersThatHaveLeftTheLibraryHoldNobodyUp(CollectiveKind kind, int perNode) {
        CountDownLatch inCall = new CountDownLatch(4);
        run(onNodes(IntStream.range(0, 4).map(rank -> rank / perNode).toArray()), gpus(4), on -> {
            boolean bcast = kind == CollectiveKind.BCAST;
            IntFunction<Memory> memory = on.rank == 1 ? on.ints(Allocator.PLAIN) : Ints::array;
            Ints data = new Ints(4, Ints.DENSE, memory);
            data.with(0, bcast && on.rank > 0 ? 0 : 4, index -> index).store(on.self);
            on.self.await(on.world.barrier()); // It opens the nodes' segments.
            if (on.rank == 1) {
                LockSupport.parkNanos(100_000_000);
            }
            Payload payload = data.payload(4);
            on.self.await(bcast ? on.world.bcast(payload, 0) : on.world.reduce(null, payload, Participant.INT_SUM, 0));
            inCall.countDown();
            while (inCall.getCount() > 0) {
                LockSupport.parkNanos(1_000_000);
            }
            data.with(0, 4, index -> bcast || on.rank > 0 ? index : 4 * index).verify(on.self, kind.label);
        });
    }

    @Test
    void aCallOnTheThreadsOwnStreamFollowsThatStreamsWork() {
        FakeGpus gpus = gpus(2);
        run(onNodes(0, 1), gpus, on -> {
            sum(on);
            Memory ints = on.allocate(Allocator.PLAIN, 8);
            on.write(ints, new byte[8]);
            gpus.delay(on.context, Driver.PER_THREAD_STREAM, Duration.ofMillis(100));
            gpus.process(on.rank).fillAsync(on.context, Driver.PER_THREAD_STREAM, ints.address(), (byte) 1, 8);
            TestStream stream = new TestStream(on.self.p2p(), on.driver, on.context, Driver.PER_THREAD_STREAM);
            on.world.stream = stream;
            on.world.allReduce(null, DeviceScenario.asInts(ints), Participant.INT_SUM);
            stream.synchronize();
            on.expect(ints, new byte[] {2, 2, 2, 2, 2, 2, 2, 2}, "allreduce");
            assertThat(on.self.callsOf("allreduce nccl")).isEqualTo(2);
        });
    }

    @Test
    void callsThatDifferFailOnAllRanksBeforeNcclSeesThem() {
        run(onNodes(0, 1, 2), gpus(3), on -> {
            Payload data = new Payload().set(on.allocate(Allocator.PLAIN, 40), 0, Ints.DENSE, on.rank == 1 ? 9 : 10);
            assertThatThrownBy(() -> on.self.await(on.world.allReduce(null, data, Participant.INT_SUM)))
                    .hasMessageContaining("the ranks disagree on a collective");
            assertThat(sum(on)).containsExactly("allreduce nccl");
        });
    }

    @Test
    void aDeadPeerEndsTheJobWithTheCauseAndTheWayRoundIt() throws IOException {
        Files.createFile(library.resolve(FakeNccl.DEAD_PEER));
        assertThatThrownBy(() -> run(onNodes(0, 1), gpus(2), NcclTest::sum))
                .hasMessageContainingAll("remote process exited", "RONDO_NCCL=0");
    }

    @Test
    void soDoesOneInAnEnqueuedCallThatNoPollFollows() throws IOException {
        Files.createFile(library.resolve(FakeNccl.DEAD_PEER));
        Consumer<DeviceRank> body = on -> {
            on.world.stream = new TestStream(on.self.p2p(), on.driver, on.context);
            on.world.allReduce(null, DeviceScenario.asInts(on.allocate(Allocator.PLAIN, 40)), Participant.INT_SUM);
            on.self.await(on.self.p2p().receive(on.self.p2p().contexts.world, on.rank, 0, new Payload()));
        };
        assertThatThrownBy(() -> run(onNodes(0, 1), gpus(2), body)).hasStackTraceContaining("remote process exited");
    }

    @Test
    void anEnqueuedCallThatWaitsForNcclHearsThatAnotherRankWillNeverMakeIt() {
        Consumer<DeviceRank> body = on -> {
            Payload data = DeviceScenario.asInts(on.allocate(Allocator.PLAIN, 40));
            if (on.rank == 1) {
                on.world.free(() -> {});
                on.self.await(on.self.p2p().receive(on.self.p2p().contexts.world, 0, 0, new Payload()));
                return;
            }
            on.world.stream = new TestStream(on.self.p2p(), on.driver, on.context);
            on.world.drainsStream = true;
            on.world.allReduce(null, data, Participant.INT_SUM);
        };
        assertThatThrownBy(() -> run(onNodes(0, 1), gpus(2), body)).hasMessageContaining("has freed the communicator");
    }

    @Test
    void communicatorsBeyondTheQuotaDoWithoutItUntilOneIsFreed() {
        TestCluster cluster = run(onNodes(0, 1), gpus(2), on -> {
            IntFunction<Memory> device = on.ints(Allocator.PLAIN);
            List<TestComm> comms = IntStream.range(0, 18)
                    .mapToObj(index -> on.self.duplicateOfWorld())
                    .toList();
            comms.subList(0, 17).forEach(comm -> new Sum(on, comm, device, device, 0).finish());
            assertThat(on.self.callsOf("allreduce nccl")).isEqualTo(16);
            comms.get(0).free(() -> {});
            new Sum(on, comms.get(17), device, device, 0).finish();
            assertThat(on.self.callsOf("allreduce nccl")).isEqualTo(17);
        });
        assertThat(cluster.notices()).hasSize(2).allMatch(notice -> notice.contains("16 communicators use it"));
    }

    /** Makes an allreduce, and returns the algorithms that have run so far. */
    private static List<String> sum(DeviceRank on) {
        new Sum(on, on.world, on.ints(Allocator.PLAIN), on.ints(Allocator.PLAIN), 0).finish();
        return on.self.collectives().usage().stream().map(usage -> usage.name).toList();
    }

    private static List<String> explained(DeviceRank on) {
        return on.self.collectives().explain(CollectiveKind.ALLREDUCE, true).stream()
                .map(SizeRange::algorithm)
                .toList();
    }

    private TestCluster onNodes(int... nodes) {
        return TestCluster.of(nodes.length).nodes(nodes).setting("RONDO_NCCL_LIBRARY", library.toString());
    }

    private static FakeGpus gpus(int count) {
        return new FakeGpus(count, 64 << 20, count).start();
    }

    private static TestCluster run(TestCluster cluster, FakeGpus gpus, Consumer<DeviceRank> body) {
        try (gpus) {
            cluster.devices(job -> new Devices(job, true, () -> gpus.process(job.processes().rank)));
            Participant.onAll(cluster, self -> {
                DeviceRank on = new DeviceRank(self.p2p(), self.collectives(), gpus.process(self.rank()));
                body.accept(on);
                on.freeAll();
            });
            return cluster;
        }
    }
}
