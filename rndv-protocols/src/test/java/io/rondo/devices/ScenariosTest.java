package io.rondo.devices;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.rondo.cuda.CudaApplication.Allocator;
import io.rondo.cuda.FakeGpus;
import io.rondo.cuda.FakeProcess;
import io.rondo.datatype.Payload;
import io.rondo.devices.Trial.Buffer;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.EnqueuedMessages;
import io.rondo.protocol.Flow;
import io.rondo.protocol.JointExchange;
import io.rondo.protocol.StreamQueues;
import io.rondo.protocol.TestCluster;
import io.rondo.selection.Protocol;
import io.rondo.transport.TransportKind;
import io.rondo.transport.cudaipc.Devices;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(60)
class ScenariosTest {
    /** Between them these use every way that bytes move. */
    private static final List<Scenario> SAMPLE = List.of(
            Scenario.SHORT_AND_TRUNCATED_MESSAGES,
            Scenario.EVERY_PAIR_OF_ALLOCATORS,
            Scenario.STREAMS,
            Scenario.A_BUSY_STREAM_HOLDS_UP_NOTHING_ELSE,
            Scenario.TRANSFERS_FINISH_WHILE_RANKS_COMPUTE,
            Scenario.ENQUEUED_MESSAGES_MATCH_EVERY_FORM,
            Scenario.ENQUEUED_BATCHES,
            Scenario.ENQUEUED_BEYOND_THE_STAGING,
            Scenario.ENQUEUED_TRUNCATION);

    @ParameterizedTest
    @EnumSource
    void threeRanksOnOneGpuPass(Scenario scenario) {
        TestCluster cluster = run(TestCluster.of(3), FakeGpus.running(1), true, scenario::run);
        assertThat(cluster.notices()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "2, RONDO_GPU_DELEGATE, 0",
        "4, RONDO_GPU_CACHE_ENTRIES, 0",
        "2, RONDO_RNDV_THRESH, inf",
        "2, RONDO_RNDV_SCHEME, put",
        "2, RONDO_RNDV_SCHEME, pipeline"
    })
    void settingsChangeNoResult(int ranks, String name, String value) {
        TestCluster cluster = TestCluster.of(ranks).seed(ranks).setting(name, value);
        run(cluster, FakeGpus.running(2), true, ScenariosTest::runSample);
        assertThat(cluster.notices()).isEmpty();
    }

    @Test
    void ranksOnSeparateGpusAndOnOtherNodesPass() {
        FakeGpus gpus = new FakeGpus(2, 64 << 20, 3).start();
        run(TestCluster.of(3).nodes(0, 0, 1), gpus, true, trial -> {
            runSample(trial);
            Scenario.MANY_MESSAGES_AT_ONCE.run(trial);
            Scenario.STREAMS_SIGNAL_EACH_OTHER.run(trial);
        });
    }

    @Test
    void ranksWhoseGpusAreHiddenFromEachOtherStageAndSaySoOnce() {
        FakeGpus gpus = new FakeGpus(2, 64 << 20, 4).start();
        gpus.process(0, 0);
        gpus.process(1, 1);
        TestCluster cluster = run(TestCluster.of(2), gpus, true, ScenariosTest::runSample);
        assertThat(cluster.notices()).hasSize(2).allMatch(notice -> notice.contains("CUDA_VISIBLE_DEVICES"));
    }

    @ParameterizedTest
    @CsvSource({"true, CUDA_IPC", "false, SHM"})
    void cudaIpcCarriesDeviceMessagesUnlessItIsExcluded(boolean allowed, TransportKind expected) {
        run(TestCluster.of(2), FakeGpus.running(5), allowed, trial -> {
            try (Buffer from = trial.allocate(8);
                    Buffer to = trial.allocate(8)) {
                trial.shift(from.payload(), to.payload());
                assertThat(trial.p2p.flows())
                        .filteredOn(flow -> flow.bytes() > 0)
                        .extracting(Flow::transport)
                        .containsExactly(expected, expected);
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"2, true, auto, GET", "2, false, auto, PUT", "1, false, auto, GET", "2, false, get, GET"})
    void betweenGpusWithoutNvlinkTheSenderWrites(int devices, boolean nvlink, String scheme, Protocol expected) {
        FakeGpus gpus = new FakeGpus(devices, 64 << 20, 9).start();
        TestCluster cluster = TestCluster.of(2).setting("RONDO_RNDV_SCHEME", scheme);
        run(cluster, nvlink ? gpus : gpus.withoutNvlink(), true, trial -> {
            try (Buffer from = trial.allocate(5000).write(Trial.pattern(5000, trial.rank));
                    Buffer to = trial.allocate(5000)) {
                trial.shift(from.payload(), to.payload());
                assertThat(trial.p2p.flows())
                        .filteredOn(flow -> flow.bytes() > 0)
                        .extracting(Flow::transport, Flow::protocol)
                        .containsOnly(tuple(TransportKind.CUDA_IPC, expected));
                assertThat(to.read()).isEqualTo(Trial.pattern(5000, trial.previous));
            }
        });
    }

    @Test
    void everySizeArrivesWhenAllIsStaged() {
        run(TestCluster.of(2), FakeGpus.running(8), false, Scenario.EVERY_SIZE_AND_ALIGNMENT::run);
    }

    @Test
    void aBurstOfEagerMessagesLeavesTheDeviceInOneLaunch() {
        FakeGpus gpus = FakeGpus.running(7);
        run(
                TestCluster.of(2).setting("RONDO_RNDV_THRESH", "1k").setting("RONDO_GPU_DELEGATE", "0"),
                gpus,
                true,
                trial -> {
                    byte[] burst = Trial.pattern(1000);
                    byte[] received = new byte[burst.length];
                    List<Operation> all = new ArrayList<>();
                    try (Buffer from = trial.allocate(burst.length).write(burst)) {
                        for (int at = 0; at < burst.length; at += 100) {
                            all.add(trial.receive(
                                    trial.previous,
                                    0,
                                    Payload.of(Memory.of(received).slice(at, 100))));
                            all.add(trial.send(trial.next, 0, from.payload(at, 100)));
                        }
                        trial.await(all);
                    }
                    assertThat(received).isEqualTo(burst);
                });
        assertThat(gpus.process(0).launches()).isOne();
    }

    @ParameterizedTest
    @CsvSource({"false, 1", "true, 2"})
    void exportableMemoryThatIsUsedOftenIsMappedOrElseStaysOnTheGpu(boolean refused, int copies) {
        FakeGpus gpus = FakeGpus.running(11);
        run(TestCluster.of(2).setting("RONDO_GPU_DELEGATE", "0"), gpus, true, trial -> {
            FakeProcess process = gpus.process(trial.rank);
            if (refused) {
                process.refuseDescriptors();
            }
            try (Buffer from = trial.allocate(Allocator.EXPORTABLE_POOL, 64);
                    Buffer to = trial.allocate(Allocator.EXPORTABLE_POOL, 64)) {
                for (int use = 0; use < 12; use++) {
                    trial.shift(from.payload(), to.payload());
                }
                int before = process.launches();
                for (int sender = 0; sender < 2; sender++) {
                    trial.barrier();
                    trial.await(
                            trial.rank == sender
                                    ? trial.send(trial.next, 1, from.payload())
                                    : trial.receive(sender, 1, to.payload()));
                }
                assertThat(process.launches() - before).isEqualTo(copies);
            }
        });
    }

    @Test
    void ranksThatMeetInAnExchangeLaunchOneKernelForBoth() {
        FakeGpus gpus = FakeGpus.running(12);
        run(TestCluster.of(2), gpus, true, trial -> {
            JointExchange joint = new JointExchange(trial.p2p);
            try (Buffer from = trial.allocate(64).write(Trial.pattern(64, trial.rank));
                    Buffer to = trial.allocate(64)) {
                do {
                    trial.barrier();
                } while (!joint.run(trial.p2p.contexts.world, trial.next, 1, from.payload(), 1, to.payload()));
                assertThat(to.read()).isEqualTo(Trial.pattern(64, trial.next));
            }
        });

        assertThat(List.of(gpus.process(0).launches(), gpus.process(1).launches()))
                .containsExactly(1, 0);
    }

    /** Nothing runs on the library's own stream, which CUDA may queue behind one that waits. */
    @ParameterizedTest
    @CsvSource({"false, 2", "true, 1"})
    void anEnqueuedExchangeIsTwoKernelsOrUnderMpsOne(boolean underMps, int kernels) {
        FakeGpus gpus = underMps ? FakeGpus.running(9).underMps() : FakeGpus.running(9);
        run(TestCluster.of(2), gpus, true, trial -> {
            Scenario.STREAMS_SIGNAL_EACH_OTHER.run(trial);
            assertThat(gpus.process(trial.rank).launches()).isEqualTo(9 * kernels);
            Scenario.ENQUEUED_MESSAGES_MATCH_EVERY_FORM.run(trial);
            Scenario.ENQUEUED_BEYOND_THE_STAGING.run(trial);
        });
    }

    @Test
    void enqueuedMessagesBetweenNodesLaunchNothingOnTheLibrarysStream() {
        FakeGpus gpus = FakeGpus.running(10);
        run(TestCluster.of(2).nodes(0, 1), gpus, true, trial -> {
            Scenario.ENQUEUED_TRUNCATION.run(trial);
            assertThat(gpus.process(trial.rank).launches()).isEqualTo(2);
            Scenario.ENQUEUED_DATATYPES.run(trial);
        });
    }

    @Test
    void underTheSanitizerNoKernelReachesWhatWasMappedAfterItsLaunch() {
        run(TestCluster.of(2), FakeGpus.running(13).sanitized(), true, trial -> {
            Scenario.ENQUEUED_BATCHES.run(trial);
            Scenario.ENQUEUED_MESSAGES_MATCH_EVERY_FORM.run(trial);
            Scenario.ENQUEUED_BEYOND_THE_STAGING.run(trial);
        });
    }

    @Test
    void betweenGpusWithoutNvlinkTheSenderOfAnEnqueuedMessageStillLaunchesNothing() {
        FakeGpus gpus = new FakeGpus(2, 64 << 20, 14).start().withoutNvlink();
        run(TestCluster.of(2), gpus, true, Scenario.ENQUEUED_CALLS_END_DURING_A_FREE::run);
    }

    @Test
    void aSenderThatHasUsedUpItsControlBlocksWaitsForALateReceiver() {
        run(TestCluster.of(2), FakeGpus.running(15), true, trial -> {
            if (trial.rank == 1) {
                LockSupport.parkNanos(1_500_000_000);
                for (int i = 0; i < 17_000; i++) {
                    trial.await(trial.receive(0, 0, new Payload()));
                }
                return;
            }
            assertThatThrownBy(() -> emptySends(trial, 16_001)).hasMessageContaining("at most 16000 messages");
            try (TestStream stream = new TestStream(trial.p2p, trial.driver, trial.context)) {
                stream.enqueue(emptySends(trial, 16_000));
                stream.enqueue(emptySends(trial, 1000));
            }
            assertThat(StreamQueues.of(trial.p2p).finish()).isNull();
        });
    }

    @Test
    void aReceiverThatHasDestroyedAContextStillFetchesEnqueuedMessagesItself() {
        run(TestCluster.of(2), FakeGpus.running(15), true, trial -> {
            Scenario.ENQUEUED_TRUNCATION.run(trial);
            Scenario.OTHER_THREADS_AND_CONTEXTS.run(trial);
            Scenario.ENQUEUED_CALLS_END_DURING_A_FREE.run(trial);
        });
    }

    @Test
    void theLibraryLeavesNothingOnTheGpu() {
        FakeGpus gpus = FakeGpus.running(6);
        run(TestCluster.of(2), gpus, true, ScenariosTest::runSample);
        assertThat(gpus.usedBytes()).isZero();
        assertThat(gpus.process(0).resources() + gpus.process(1).resources()).isZero();
    }

    private static EnqueuedMessages emptySends(Trial trial, int count) {
        EnqueuedMessages sends = new EnqueuedMessages(trial.p2p);
        for (int i = 0; i < count; i++) {
            sends.add(trial.p2p.contexts.world, true, 1, 0, new Payload());
        }
        return sends;
    }

    private static void runSample(Trial trial) {
        SAMPLE.forEach(scenario -> scenario.run(trial));
    }

    static TestCluster run(TestCluster cluster, FakeGpus gpus, boolean ipcAllowed, Consumer<Trial> body) {
        try (gpus) {
            return cluster.devices(job -> new Devices(job, ipcAllowed, () -> gpus.process(job.processes().rank)))
                    .run((job, p2p) -> body.accept(new Trial(p2p, gpus.process(job.processes().rank))));
        }
    }
}
