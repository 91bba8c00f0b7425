package io.rondo.collective;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.cuda.CudaApplication.Allocator;
import io.rondo.cuda.DeviceBytes;
import io.rondo.cuda.FakeProcess;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.devices.TestStream;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.EnqueuedMessages;
import io.rondo.protocol.PointToPoint;
import io.rondo.protocol.SendMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A seeded program of messages and collectives, each of which a rank either enqueues or makes as an ordinary call. In between,
 * ranks dawdle, free memory and load kernels. Each step reads what earlier ones wrote, and every rank also runs the whole program
 * serially, on arrays.
 */
final class RandomStreamProgram {
    private static final int[] COUNTS = {0, 1, 3, 64, 700, 20_000};
    private static final int STEPS = 25;
    private static final int FIRST_INTS = 200_000;

    private final DeviceRank on;
    private final PointToPoint p2p;
    private final long seed;

    /** All ranks draw the same numbers. */
    private final Random random;

    private final boolean holdsUpLaunches;
    private final int[][] expected;
    private final Memory memory;
    private final long streamHandle;
    private @Nullable TestStream stream;

    /** Each step writes after all that earlier ones did. */
    private int written = FIRST_INTS;

    private int lastTag;

    // The step under way.
    private Form form = Form.ENQUEUED;
    private final List<Runnable> copiesBack = new ArrayList<>();

    private enum Form {
        ENQUEUED,
        ON_DEVICE,
        /** At the address of freed memory, which peers may still have mapped. */
        IN_NEW_MEMORY,
        ON_HOST
    }

    /** So many ints of a rank's memory, each a stride after the last. */
    private record Span(int first, int count, int stride) {
        int at(int element) {
            return first + element * stride;
        }

        Layout layout() {
            return stride == 1 ? Ints.DENSE : Ints.SPACED;
        }
    }

    private RandomStreamProgram(DeviceRank on, long seed) {
        this.on = on;
        this.p2p = on.self.p2p();
        this.seed = seed;
        random = new Random(seed);
        holdsUpLaunches = seed % 3 != 2;
        expected = new int[on.size][1 << 20];
        for (int rank = 0; rank < on.size; rank++) {
            int salt = random.nextInt();
            Arrays.setAll(expected[rank], i -> i * 1_000_003 ^ salt);
        }
        Allocator allocator = (seed + on.rank) % 3 == 0 ? Allocator.POOL : Allocator.PLAIN;
        memory = on.write(on.allocate(allocator, 4L * expected[0].length), bytesOf(expected[on.rank]));
        streamHandle = on.driver.createStream(on.context);
    }

    static void run(DeviceRank on, long firstSeed, int programs) {
        for (long seed = firstSeed; seed < firstSeed + programs; seed++) {
            new RandomStreamProgram(on, seed).run();
            on.self.await(on.world.barrier());
            on.freeAll();
        }
    }

    private void run() {
        // A rank's first call with GPU memory waits for the work there.
        on.self.await(
                on.world.allReduce(null, DeviceScenario.asInts(on.allocate(Allocator.PLAIN, 4)), Participant.INT_SUM));
        int ordinaryInTen = random.nextInt(6);
        for (int step = 0; step < STEPS && written < expected[0].length - 400_000; step++) {
            boolean collective = random.nextInt(3) == 0;
            for (int rank = 0; rank < on.size; rank++) {
                boolean ordinary = random.nextInt(10) < ordinaryInTen;
                // Host memory in a collective is known to need launches of the ranks that have enqueued it.
                Form drawn = Form.values()[1 + random.nextInt(collective && holdsUpLaunches ? 2 : 3)];
                form = rank != on.rank ? form : ordinary ? drawn : Form.ENQUEUED;
            }
            if (form == Form.IN_NEW_MEMORY) {
                stream().synchronize();
            } else if (form == Form.ON_HOST) {
                synchronize();
            }
            if (collective) {
                collective();
            } else {
                messages();
            }
            copiesBack.forEach(Runnable::run);
            copiesBack.clear();
            disturb();
        }
        synchronize();
        on.expect(memory, bytesOf(expected[on.rank]), "the program of seed " + seed);
        on.driver.destroyStream(on.context, streamHandle);
    }

    private void messages() {
        EnqueuedMessages batch = new EnqueuedMessages(p2p);
        List<Operation> ordinary = new ArrayList<>();
        boolean truncates = false;
        int readable = written;
        for (int left = 1 + random.nextInt(2 * on.size); left > 0; left--) {
            int sender = random.nextInt(on.size);
            int receiver = random.nextInt(on.size);
            int count = count();
            int misfit = random.nextInt(20);
            Span from = source(count, stride(), readable);
            Span to = target(misfit == 0 ? count / 2 : misfit < 5 ? count + 5 : count, stride());
            int tag = ++lastTag;
            int wildcard = random.nextInt(6);
            for (int i = 0; i < Math.min(count, to.count); i++) {
                expected[receiver][to.at(i)] = expected[sender][from.at(i)];
            }
            if (sender == on.rank && form == Form.ENQUEUED) {
                batch.add(p2p.contexts.world, true, receiver, tag, payload(from, false));
            } else if (sender == on.rank) {
                ordinary.add(p2p.send(p2p.contexts.world, receiver, tag, payload(from, false), SendMode.STANDARD));
            }
            int source = wildcard == 0 ? PointToPoint.ANY : sender;
            int wanted = wildcard == 1 ? PointToPoint.ANY : tag;
            if (receiver == on.rank && form == Form.ENQUEUED) {
                batch.add(p2p.contexts.world, false, source, wanted, payload(to, true));
            } else if (receiver == on.rank) {
                ordinary.add(p2p.receive(p2p.contexts.world, source, wanted, payload(to, true)));
            }
            truncates |= receiver == on.rank && to.count < count;
        }
        if (!batch.isEmpty()) {
            stream().enqueue(batch);
        }
        boolean truncated = false;
        for (Operation operation : ordinary) {
            truncated |= truncates(() -> on.self.await(operation));
        }
        truncated |= truncates && truncates(this::synchronize);
        if (truncated != truncates) {
            throw new AssertionError("seed " + seed + ": truncation was " + (truncates ? "missed" : "reported"));
        }
    }

    private void collective() {
        CollectiveKind kind = DeviceScenario.MAPPED.get(random.nextInt(DeviceScenario.MAPPED.size()));
        int count = count();
        int root = random.nextInt(on.size);
        int stride = kind.reduces() ? 1 : stride();
        boolean scatters = kind == CollectiveKind.ALLTOALL || kind == CollectiveKind.REDUCE_SCATTER;
        boolean gathers = kind == CollectiveKind.ALLTOALL || kind == CollectiveKind.ALLGATHER;
        Span from = source(scatters ? count * on.size : count, stride, written);
        Span to = target(gathers ? count * on.size : count, stride);
        for (int rank = 0; rank < on.size; rank++) {
            boolean receives =
                    kind == CollectiveKind.BCAST ? rank != root : kind != CollectiveKind.REDUCE || rank == root;
            for (int i = 0; receives && i < to.count; i++) {
                int at = from.at((scatters ? rank * count : 0) + i % count);
                expected[rank][to.at(i)] = kind.reduces() ? sumAt(at) : expected[gathers ? i / count : root][at];
            }
        }
        Payload in = payload(from, false);
        in.describe(in.offset(), from.layout(), count);
        Payload out = payload(to, true);
        out.describe(out.offset(), to.layout(), count);
        on.world.stream = form == Form.ENQUEUED ? stream() : null;
        Operation call = switch (kind) {
            case BCAST -> on.world.bcast(on.rank == root ? in : out, root);
            case ALLGATHER -> on.world.allGather(in, out);
            case ALLTOALL -> on.world.allToAll(in, out);
            case REDUCE -> on.world.reduce(in, out, Participant.INT_SUM, root);
            case ALLREDUCE -> on.world.allReduce(in, out, Participant.INT_SUM);
            default -> on.world.reduceScatterBlock(in, out, Participant.INT_SUM);
        };
        on.world.stream = null;
        if (form != Form.ENQUEUED) {
            on.self.await(call);
        }
    }

    /** What a program does between calls. The progress thread polls meanwhile. */
    private void disturb() {
        int rank = random.nextInt(on.size);
        int what = random.nextInt(8);
        Span overwritten = source(random.nextInt(50), 1, written);
        if (what == 0) {
            Arrays.fill(expected[rank], overwritten.first, overwritten.first + overwritten.count, 0x07070707);
        }
        if (rank != on.rank) {
            return;
        }
        p2p.progress.exit();
        if (what == 0) {
            on.cuda.fillAsync(
                    on.context,
                    streamHandle,
                    memory.address() + 4L * overwritten.first,
                    (byte) 7,
                    4L * overwritten.count);
        } else if (what == 1) {
            LockSupport.parkNanos(3_000_000);
        } else if (what == 2 && holdsUpLaunches) {
            on.driver.free(on.context, on.driver.allocate(on.context, 4 << 20));
        } else if (what == 3 && holdsUpLaunches && on.cuda instanceof FakeProcess fake) {
            fake.loadKernelLazily(on.context);
        }
        p2p.progress.enter();
    }

    private Payload payload(Span span, boolean received) {
        long bytes = 4L * span.count * span.stride;
        Memory place = memory.slice(4L * span.first, bytes);
        if (form == Form.ON_HOST) {
            byte[] array = DeviceBytes.read(on.driver, on.context, place.address(), (int) bytes);
            if (received) {
                copiesBack.add(() -> on.write(place, array));
            }
            return new Payload().set(Memory.of(array), 0, span.layout(), span.count);
        }
        if (form == Form.IN_NEW_MEMORY && bytes > 0) {
            long address = on.cuda.allocate(on.context, Allocator.PLAIN, bytes);
            on.driver.copy(on.context, streamHandle, place.address(), address, bytes);
            copiesBack.add(() -> {
                if (received) {
                    on.driver.copy(on.context, streamHandle, address, place.address(), bytes);
                }
                on.cuda.free(on.context, Allocator.PLAIN, address);
            });
            return new Payload().set(on.wrap(address, bytes, streamHandle), 0, span.layout(), span.count);
        }
        return new Payload()
                .set(form == Form.ENQUEUED ? place : on.after(streamHandle, place), 0, span.layout(), span.count);
    }

    /** Made as late as may be, so that other ranks have calls pending by then. */
    private TestStream stream() {
        stream = stream != null ? stream : new TestStream(p2p, on.driver, on.context, streamHandle);
        return stream;
    }

    private void synchronize() {
        if (stream != null) {
            stream.synchronize();
        } else {
            on.driver.synchronize(on.context, streamHandle);
        }
    }

    private int count() {
        return COUNTS[random.nextInt(COUNTS.length)];
    }

    private int stride() {
        return random.nextInt(4) == 0 ? 2 : 1;
    }

    /** Mostly the latest results. */
    private Span source(int count, int stride, int end) {
        int last = end - count * stride;
        return new Span(last - random.nextInt(1 + Math.min(last, 2 * count)), count, stride);
    }

    private Span target(int count, int stride) {
        written += count * stride;
        return new Span(written - count * stride, count, stride);
    }

    private int sumAt(int index) {
        return Arrays.stream(expected).mapToInt(ints -> ints[index]).sum();
    }

    private static boolean truncates(Runnable wait) {
        try {
            wait.run();
            return false;
        } catch (RondoException e) {
            if (e.errorClass != ErrorClass.TRUNCATE) {
                throw e;
            }
            return true;
        }
    }

    private static byte[] bytesOf(int[] ints) {
        ByteBuffer bytes = ByteBuffer.allocate(4 * ints.length).order(ByteOrder.nativeOrder());
        bytes.asIntBuffer().put(ints);
        return bytes.array();
    }
}
