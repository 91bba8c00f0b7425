package io.rondo.devices;

import static io.rondo.devices.Trial.host;
import static io.rondo.devices.Trial.pattern;
import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.cuda.CudaApplication.Allocator;
import io.rondo.cuda.FakeGpus;
import io.rondo.cuda.FakeProcess;
import io.rondo.datatype.Payload;
import io.rondo.devices.CopyScenarios.Shape;
import io.rondo.devices.Trial.Buffer;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import io.rondo.protocol.EnqueuedMessages;
import io.rondo.protocol.TestCluster;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A rank loads a kernel while its stream waits, after which CUDA runs none of its copies until that stream has gone on. */
@Timeout(20)
class HeldUpLaunchesTest {
    private static final int BYTES = 100_000;
    private static final int TAG = 2;

    @Test
    void aRankWithoutAGpuCanAnswerAnEnqueuedSend() {
        run(FakeGpus.running(1), trial -> {
            if (trial.rank == 1) {
                byte[] echo = new byte[BYTES];
                trial.barrier();
                trial.await(trial.receive(0, TAG, host(echo)));
                trial.await(trial.send(0, TAG, host(echo)));
                return;
            }
            try (Buffer from = trial.allocate(BYTES).write(pattern(BYTES));
                    Buffer to = trial.allocate(BYTES);
                    TestStream stream = streamOf(trial)) {
                enqueue(trial, stream, from.payload(), to.payload());
                loadKernel(trial);
                trial.barrier();
                stream.synchronize();
                assertThat(to.read()).isEqualTo(pattern(BYTES));
            }
        });
    }

    @Test
    void ranksThatCannotMapEachOtherExchange() {
        FakeGpus gpus = new FakeGpus(2, 64 << 20, 2).start();
        gpus.process(0, 0);
        gpus.process(1, 1);
        run(gpus, HeldUpLaunchesTest::exchange);
    }

    @Test
    void messagesThatNoStagingMemoryHoldsAreExchanged() {
        run(new FakeGpus(1, 2 << 20, 3).start(), HeldUpLaunchesTest::exchange);
    }

    @Test
    void aMessageWithGapsReachesAnEnqueuedReceive() {
        Shape shape = Shape.vector(48, 64);
        run(FakeGpus.running(4), trial -> {
            try (Buffer data = trial.allocate(shape.room()).write(pattern(shape.room(), trial.rank));
                    TestStream stream = streamOf(trial)) {
                if (trial.rank == 0) {
                    enqueue(trial, stream, null, data.payload());
                    loadKernel(trial);
                }
                trial.barrier();
                if (trial.rank == 1) {
                    trial.await(trial.send(0, TAG, data.payload(shape.layout(), 1)));
                } else {
                    stream.synchronize();
                    assertThat(data.read(0, Shape.BYTES)).isEqualTo(shape.gather(pattern(shape.room(), 1)));
                }
            }
        });
    }

    /** Here the peer answers all the same, once the deadlock has been found, so that the test can end. */
    @Test
    void anOrdinaryMessageThatIsHeldUpIsReported() {
        CompletableFuture<RondoException> report = new CompletableFuture<>();
        run(FakeGpus.running(5), trial -> {
            if (trial.rank == 1) {
                Operation receive = trial.receive(0, 1, host(new byte[8]));
                while (!report.isDone()) {
                    trial.p2p.progress.test(receive, "a test");
                }
                assertThat(receive.isDone()).isFalse();
                trial.await(trial.send(0, TAG, host(new byte[8])), receive);
                return;
            }
            try (Buffer from = trial.allocate(8);
                    Buffer to = trial.allocate(8);
                    TestStream stream = streamOf(trial)) {
                trial.p2p.devices.watchLaunches(100_000_000, trial.p2p.progress::runningPoll, report::complete);
                enqueue(trial, stream, null, to.payload());
                LockSupport.parkNanos(200_000_000);
                assertThat(report).as("a stream that only waits").isNotDone();
                loadKernel(trial);
                trial.await(trial.send(1, 1, from.payload()));
            }
        });
        assertThat(report.join()).hasMessageContaining("behind a stream that waits");
    }

    @Test
    void soIsAPollThatDoesNotReturnWhileAStreamWaits() {
        CompletableFuture<RondoException> report = new CompletableFuture<>();
        run(FakeGpus.running(6), trial -> {
            if (trial.rank == 1) {
                report.join();
                trial.await(trial.send(0, TAG, host(new byte[8])));
                return;
            }
            try (Buffer to = trial.allocate(8);
                    TestStream stream = streamOf(trial)) {
                trial.p2p.devices.watchLaunches(100_000_000, trial.p2p.progress::runningPoll, report::complete);
                enqueue(trial, stream, null, to.payload());
                trial.p2p.progress.whenIdle = () -> report.join() == null;
                stream.synchronize();
            }
        });
        assertThat(report.join()).hasMessageContaining("behind a stream that waits");
    }

    /** The message comes all the same, so that the test can end. */
    @Test
    void soIsAKernelThatFaults() {
        CompletableFuture<RondoException> report = new CompletableFuture<>();
        run(FakeGpus.running(7), trial -> {
            if (trial.rank == 1) {
                report.join();
                trial.await(trial.send(0, TAG, host(new byte[8])));
                return;
            }
            try (Buffer to = trial.allocate(8);
                    TestStream stream = streamOf(trial)) {
                trial.p2p.devices.watchLaunches(Long.MAX_VALUE, trial.p2p.progress::runningPoll, report::complete);
                enqueue(trial, stream, null, to.payload());
                ((FakeProcess) trial.cuda).faulted = true;
                stream.synchronize();
            }
        });
        assertThat(report.join()).hasMessageContaining("launch failure");
    }

    /** No peer can map the buffer itself. */
    private static void exchange(Trial trial) {
        try (Buffer from = trial.allocate(Allocator.POOL, BYTES);
                Buffer to = trial.allocate(BYTES);
                TestStream stream = streamOf(trial)) {
            for (int round = 0; round < 3; round++) {
                from.write(pattern(BYTES, trial.rank, round));
                trial.barrier();
                LockSupport.parkNanos(trial.rank * 20_000_000L);
                enqueue(trial, stream, from.payload(), to.payload());
                loadKernel(trial);
                stream.synchronize();
                assertThat(to.read()).isEqualTo(pattern(BYTES, trial.previous, round));
            }
            trial.barrier();
        }
    }

    private static TestStream streamOf(Trial trial) {
        return new TestStream(trial.p2p, trial.driver, trial.context);
    }

    private static void enqueue(Trial trial, TestStream stream, Payload data, Payload into) {
        EnqueuedMessages messages = new EnqueuedMessages(trial.p2p);
        if (data != null) {
            messages.add(trial.p2p.contexts.world, true, trial.next, TAG, data);
        }
        messages.add(trial.p2p.contexts.world, false, trial.previous, TAG, into);
        stream.enqueue(messages);
    }

    private static void loadKernel(Trial trial) {
        ((FakeProcess) trial.cuda).loadKernelLazily(trial.context);
    }

    private static void run(FakeGpus gpus, Consumer<Trial> body) {
        ScenariosTest.run(TestCluster.of(2), gpus, true, body);
    }
}
