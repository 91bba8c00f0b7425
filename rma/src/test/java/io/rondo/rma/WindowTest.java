package io.rondo.rma;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.collective.Collectives;
import io.rondo.collective.CommCollectives;
import io.rondo.collective.op.NumberType;
import io.rondo.collective.op.Operator;
import io.rondo.cuda.CudaPointer;
import io.rondo.cuda.DeviceBytes;
import io.rondo.cuda.Driver;
import io.rondo.cuda.FakeGpus;
import io.rondo.cuda.PointerCache;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.datatype.TypeMap;
import io.rondo.datatype.ValueOrder;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.protocol.PointToPoint;
import io.rondo.protocol.TestCluster;
import io.rondo.rma.Exposure.Flavor;
import io.rondo.transport.cudaipc.Devices;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Windows whose ranks are threads of this JVM. A rank's memory is a letter: Allocated, Direct, Heap, Gpu, or dYnamic. */
class WindowTest {
    private static final TypeMap INT = TypeMap.basic(4, 4);
    private static final Action SUM = new Action(Operator.SUM.ordinal(), NumberType.INT32.ordinal());

    private interface Body {
        void run(Member member) throws Exception;
    }

    @ParameterizedTest(name = "{0} on nodes {1} {2}")
    @CsvSource({
        "AAA, 000, '', mapped",
        "DDD, 000, '', mapped single_copy",
        "DDD, 000, RONDO_WAIT_SPIN=100, mapped single_copy",
        "DD, 00, RONDO_SHM_SINGLE_COPY=0, mapped messages",
        "ADHD, 0011, RONDO_RNDV_THRESH=2k, mapped messages single_copy",
        "HH, 01, RONDO_PROGRESS_THREAD=0, messages",
        "YYY, 001, '', mapped messages single_copy",
        "GGD, 000, '', cuda_ipc mapped messages single_copy",
        "GA, 01, '', mapped messages",
    })
    void randomEpochsEndAsInASerialModel(String memories, String nodes, String setting, String ways) {
        Set<String> used = new ConcurrentSkipListSet<>();
        long seed = (memories + setting).hashCode();
        run(memories, nodes, setting, SerialModel.length(memories.length()), member -> {
            new SerialModel(member, member.rank, memories.length(), seed).run(8);
            member.windows.collectives.usage().stream()
                    .filter(counter -> counter.name.matches("(put|get|accumulate) .*"))
                    .forEach(counter -> used.add(counter.name.split(" ")[1]));
        });
        assertThat(String.join(" ", used)).isEqualTo(ways);
    }

    /** The ranks reach rank 0 by four different ways. */
    @ParameterizedTest
    @CsvSource({"DDDD", "AAAA", "GDDD"})
    void noTicketIsDrawnTwiceAndNoLockIsHeldTwice(String memories) {
        int rounds = 50;
        Set<Integer> tickets = new ConcurrentSkipListSet<>();
        run(memories, "0011", "", 2, member -> {
            for (int round = 0; round < rounds; round++) {
                int[] value = {1};
                member.lock(0, false);
                member.access(0, 0, SUM, new int[] {1}, value);
                member.unlock(0);
                tickets.add(value[0]);
                member.lock(0, true);
                member.access(0, 1, new Action(Action.GET, Action.BYTES), null, value);
                member.flush(0, false);
                member.access(0, 1, new Action(Action.PUT, Action.BYTES), new int[] {value[0] + 1}, null);
                member.unlock(0);
            }
            member.barrier();
            assertThat(member.contents()).containsOnly(member.rank == 0 ? 4 * rounds : 0);
        });
        assertThat(tickets)
                .isEqualTo(new TreeSet<>(IntStream.range(0, 4 * rounds).boxed().toList()));
    }

    @ParameterizedTest
    @CsvSource({"DD, 00", "HH, 00", "GG, 00", "DD, 01", "YY, 01"})
    void aPassiveTargetNeedNotCallTheLibrary(String memories, String nodes) {
        int length = 300_000;
        CountDownLatch finished = new CountDownLatch(1);
        run(memories, nodes, "", length, member -> {
            if (member.rank == 1) {
                member.p2p.progress.exit();
                finished.await();
                member.p2p.progress.enter();
                return;
            }
            int[] data = IntStream.range(0, length).toArray();
            int[] back = new int[length];
            member.lock(1, true);
            member.access(1, 0, SUM, data, null);
            member.flush(1, false);
            member.access(1, 0, new Action(Action.GET, Action.BYTES), null, back);
            member.unlock(1);
            finished.countDown();
            assertThat(Arrays.mismatch(back, data)).isEqualTo(-1);
        });
    }

    /** By size and setting, the access is still collected, on offer, or a message that the target is receiving. */
    @ParameterizedTest(name = "{0} ints on nodes {1} {2}")
    @CsvSource({
        "1, 00, '', true",
        "1, 00, RONDO_WAIT_SPIN=100, true",
        "1000, 00, RONDO_WAIT_SPIN=100, false",
        "1, 01, '', true",
        "300000, 01, '', false",
    })
    void anUnflushedAccessLeavesDetachedMemoryAlone(int ints, String nodes, String setting, boolean isRefused) {
        for (Action action : new Action[] {new Action(Action.PUT, Action.BYTES), SUM}) {
            CountDownLatch started = new CountDownLatch(1);
            CountDownLatch detached = new CountDownLatch(1);
            run("YY", nodes, setting, ints, member -> {
                if (member.rank == 0) {
                    member.window.epochs.lock(1, false, true, "lock");
                    member.access(1, 0, action, IntStream.rangeClosed(1, ints).toArray(), null);
                    started.countDown();
                    if (isRefused) {
                        detached.await();
                        assertThatThrownBy(() -> member.unlock(1)).hasMessageMatching(".*(de|at)tached.*");
                    } else {
                        member.p2p.progress.exit();
                        detached.await();
                        member.p2p.progress.enter();
                        member.unlock(1);
                    }
                    member.barrier();
                    return;
                }
                started.await();
                while (ints > 1 && nodes.equals("01") && member.p2p.progress.hasOneTask()) {
                    member.p2p.progress.poll();
                }
                member.window.detach(0);
                int[] atDetach = member.contents();
                detached.countDown();
                member.barrier();
                assertThat(Arrays.mismatch(member.contents(), atDetach)).isEqualTo(-1);
            });
        }
    }

    @Test
    void detachingOneBufferSparesTheAccessesToAnother() {
        run("YY", "00", "", 1, member -> {
            long other = member.window.attach(Memory.of(ByteBuffer.allocateDirect(8)));
            member.fence();
            member.access(1 - member.rank, 0, SUM, new int[] {7}, null);
            member.barrier();
            member.window.detach(other);
            member.barrier();
            member.fence();
            assertThat(member.contents()).containsExactly(7);
        });
    }

    /** Otherwise the immediate path of messages would be closed. */
    @Test
    void anIdleWindowIsNoTaskOfTheProgressEngine() {
        run("DD", "01", "", 1, member -> {
            member.fence();
            member.access(1 - member.rank, 0, SUM, new int[] {1}, null);
            member.fence();
            member.barrier();
            while (!member.p2p.progress.hasOneTask()) {
                member.p2p.progress.poll();
            }
            assertThat(member.contents()).containsExactly(1);
        });
    }

    @Test
    void anOriginThatIsFarAheadWaitsAndLosesNothing() {
        run("DD", "01", "", 2000, member -> {
            int[] ones = new int[2000];
            Arrays.fill(ones, 1);
            member.fence();
            for (int i = 0; member.rank == 0 && i < 3000; i++) {
                member.access(1, 0, SUM, ones, null);
            }
            member.fence();
            assertThat(member.contents()).containsOnly(3000 * member.rank);
        });
    }

    /** The link of a rank to itself is fed whatever a peer might send. */
    @Test
    void garbledRequestsAreRefusedOrStayInTheWindow() {
        Random random = new Random(1);
        run("D", "0", "", 64, member -> {
            ByteBuffer valid = ByteBuffer.allocate(128).put(WindowLink.LAYOUT).put((byte) 3);
            new FlatLayout(INT.vector(3, 1, 8)).write(valid);
            valid.put(WindowLink.ACCESS).put((byte) SUM.operator()).put((byte) SUM.type());
            valid.put((byte) (WindowLink.OPERAND_IN_RECORD | WindowLink.FETCHES | WindowLink.RESULT_IN_RECORD))
                    .put((byte) 3);
            valid.putLong(16).putLong(2).putLong(24).put(new byte[24]);
            int refused = 0;
            for (int trial = 0; trial < 3000; trial++) {
                byte[] records = Arrays.copyOf(valid.array(), valid.position());
                for (int flips = trial % 3; flips >= 0; flips--) {
                    records[random.nextInt(records.length - 24)] = (byte) (random.nextInt(256) >> random.nextInt(8));
                }
                WindowLink link = new WindowLink(member.window, member.window.self);
                link.awake = true; // Only this test polls it.
                link.requests.onMessage(ByteBuffer.allocate(4 + records.length)
                        .putInt(records.length)
                        .put(records)
                        .flip());
                try {
                    link.serve();
                } catch (RondoException e) {
                    assertThat(e.errorClass).isEqualTo(ErrorClass.INTERN);
                    refused++;
                }
            }
            assertThat(refused).isBetween(300, 2900);
            assertThat(member.guard()).containsOnly(0);
        });
    }

    @Test
    void aWaitForARankThatHasFinalizedFails() {
        assertThatThrownBy(() -> run("DD", "00", "", 1, member -> {
                    member.keepsWindow = true;
                    if (member.rank == 0) {
                        member.window.epochs.post(new int[] {1});
                        member.window.epochs.awaitCompletes(true, "waitFor");
                    }
                }))
                .hasMessageContaining("rank 1 has called MPI.Finalize");
    }

    @ParameterizedTest
    @CsvSource({"00", "01"})
    void aRankThatFinalizesGivesUpItsLocks(String nodes) {
        run("DD", nodes, "", 1, member -> {
            member.keepsWindow = true;
            if (member.rank == 1) {
                member.lock(0, true);
                member.access(0, 0, SUM, new int[] {7}, null);
            }
            member.barrier();
            if (member.rank == 0) {
                member.lock(0, true);
                assertThat(member.contents()).containsExactly(7);
            }
        });
    }

    private static void run(String memories, String nodes, String setting, int ints, Body body) {
        TestCluster cluster = TestCluster.of(memories.length())
                .nodes(nodes.chars().map(digit -> digit - '0').toArray());
        if (!setting.isEmpty()) {
            cluster.setting(setting.split("=")[0], setting.split("=")[1]);
        }
        ThreadLocal<Collectives.StartUp> startUp = new ThreadLocal<>();
        cluster.attachments((settings, size) -> {
            startUp.set(new Collectives.StartUp(settings, size));
            return startUp.get().attachment;
        });
        try (FakeGpus gpus = memories.contains("G") ? new FakeGpus(1, 1L << 30, 1).start() : null) {
            cluster.devices(job -> new Devices(job, true, () -> gpus.process(job.processes().rank)));
            cluster.run((job, p2p) -> {
                try (Collectives collectives = new Collectives(job, p2p, startUp.get())) {
                    Driver driver = gpus == null ? null : gpus.process(job.processes().rank);
                    Member member =
                            new Member(p2p, new Windows(p2p, collectives, job.settings(), job.notices()), driver);
                    member.open(collectives, memories.charAt(member.rank), ints);
                    body.run(member);
                    if (!member.keepsWindow) {
                        member.window.free("free", () -> {});
                    }
                    member.windows.abandonEpochs("Finalize");
                    collectives.finish();
                    p2p.finalization.await("the end of the test", false);
                }
            });
        }
    }

    private static final class Member implements SerialModel.Subject {
        private static final int GUARD_INTS = 1024;

        final PointToPoint p2p;
        final Windows windows;
        final int rank;
        Window window;
        boolean keepsWindow;

        private final @Nullable Driver driver;
        private final int[] everyone;
        private Memory guarded;
        private Memory memory;
        private int scale = 1;

        Member(PointToPoint p2p, Windows windows, @Nullable Driver driver) {
            this.p2p = p2p;
            this.windows = windows;
            this.driver = driver;
            rank = p2p.processes.rank;
            everyone = IntStream.range(0, p2p.processes.size()).toArray();
        }

        void open(Collectives collectives, char kind, int ints) {
            long bytes = 4L * ints;
            guarded = holding(new int[ints + 2 * GUARD_INTS], kind == 'H' || kind == 'G' ? kind : 'D');
            memory = guarded.slice(4 * GUARD_INTS, bytes);
            Exposure own = kind == 'A'
                    ? Exposure.of(Flavor.ALLOCATE, bytes, 4)
                    : kind == 'Y'
                            ? Exposure.of(Flavor.DYNAMIC, 0, 1)
                            : new Exposure(Flavor.CREATE, memory, bytes, 4, ValueOrder.UNKNOWN, true);
            CommCollectives together = collectives.of(p2p.contexts.world, null);
            window = windows.create(p2p.contexts.world, together, together, own, "create");
            if (kind == 'Y') {
                scale = 4;
                assertThat(window.attach(memory)).isZero();
                barrier();
            } else {
                memory = window.memory;
            }
        }

        void access(int target, int displacement, Action action, int @Nullable [] operand, int @Nullable [] result) {
            int ints = operand != null ? operand.length : result.length;
            Payload at = window.place(target, (long) scale * displacement, INT.layout, ints);
            Payload from = operand == null ? null : Payload.of(Memory.of(operand));
            Payload to = result == null ? null : Payload.of(Memory.of(result));
            window.access(target, new Access(action, at, at.bytes(), from, to), false, "access");
        }

        @Override
        public Supplier<int[]> access(SerialModel.Step step) {
            long[] offsets = IntStream.of(step.offsets())
                    .mapToLong(offset -> 4L * offset)
                    .toArray();
            Layout layout =
                    TypeMap.struct(step.lengths(), offsets, block -> INT).resized(0, 4L * step.extent()).layout;
            Payload at = window.place(step.target(), (long) scale * step.displacement(), layout, step.count());
            char kind = "HDGG".charAt(step.choice() % (driver == null ? 2 : 4));
            int stride = (step.choice() & 12) == 0 && step.operator() != Action.COMPARE_AND_SWAP ? 2 : 1;
            Layout spread = INT.resized(0, 4L * stride).layout;
            int[] sent = new int[step.operand().length * stride];
            Arrays.setAll(sent, i -> step.operand()[i / stride] + i % stride);
            Payload from =
                    sent.length == 0 ? null : new Payload().set(holding(sent, kind), 0, spread, step.operand().length);
            Memory fetched = holding(new int[step.fetches() ? step.ints() * stride : 1], kind);
            Payload to = step.fetches() ? new Payload().set(fetched, 0, spread, step.ints()) : null;
            Action action = new Action(step.operator(), NumberType.INT32.ordinal());
            window.access(step.target(), new Access(action, at, at.bytes(), from, to), false, "access");
            return () -> {
                int[] all = read(fetched);
                return IntStream.range(0, all.length / stride)
                        .map(i -> all[i * stride])
                        .toArray();
            };
        }

        @Override
        public int[] contents() {
            assertThat(guard()).containsOnly(0);
            return read(memory);
        }

        int[] guard() {
            int[] all = read(guarded);
            return IntStream.range(0, GUARD_INTS)
                    .map(i -> all[i] | all[all.length - 1 - i])
                    .toArray();
        }

        @Override
        public void barrier() {
            window.barrier("barrier");
        }

        @Override
        public void fence() {
            window.epochs.fence(false, "fence");
        }

        @Override
        public void postAndStart() {
            window.epochs.start(everyone);
            window.epochs.post(everyone);
        }

        @Override
        public void completeAndWait() {
            window.epochs.complete("complete");
            window.epochs.awaitCompletes(true, "waitFor");
        }

        @Override
        public void lock(int target, boolean exclusive) {
            window.epochs.lock(target, exclusive, false, "lock");
        }

        @Override
        public void unlock(int target) {
            window.epochs.unlock(target, "unlock");
        }

        @Override
        public void lockAll() {
            window.epochs.lockAll(false, "lockAll");
        }

        @Override
        public void flush(int target, boolean local) {
            window.epochs.flush(target, !local, "flush");
        }

        @Override
        public void unlockAll() {
            window.epochs.unlockAll("unlockAll");
        }

        private Memory holding(int[] values, char kind) {
            int bytes = 4 * values.length;
            if (kind == 'H') {
                return Memory.of(values);
            }
            Memory held = Memory.of(kind == 'G' ? new byte[bytes] : ByteBuffer.allocateDirect(bytes));
            HostCopy.copy(Memory.of(values), 0, held, 0, bytes);
            if (kind == 'G') {
                long address = driver.allocate(context(), bytes);
                DeviceBytes.write(driver, context(), address, (byte[]) held.array());
                p2p.devices.tryWrap(new CudaPointer(address, 0, bytes, PointerCache.NO_STREAM), held);
            }
            return held;
        }

        private int[] read(Memory span) {
            int[] values = new int[(int) span.size() / 4];
            Memory host = span.onDevice()
                    ? Memory.of(DeviceBytes.read(driver, context(), span.address(), 4 * values.length))
                    : span;
            HostCopy.copy(host, 0, Memory.of(values), 0, span.size());
            return values;
        }

        private long context() {
            return driver.primaryContext(0);
        }
    }
}
