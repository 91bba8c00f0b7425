package io.rondo.collective;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.cuda.CudaApplication.Allocator;
import io.rondo.datatype.Payload;
import io.rondo.devices.TestStream;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.EnqueuedMessages;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.IntFunction;

/** Collectives on device buffers. Every rank of a job of two or more runs each, on a fake GPU or a real one. */
public enum DeviceScenario {
    EVERY_COLLECTIVE,
    LONG_VECTORS,
    HOST_BUFFERS_ON_SOME_RANKS,
    MEMORY_THAT_CANNOT_BE_MAPPED,
    EVERY_REDUCTION,
    COLLECTIVES_AFTER_STREAMS,
    COLLECTIVES_FINISH_WHILE_RANKS_COMPUTE,
    A_SHORT_RECEIVE_BUFFER,
    CHANGING_COUNTS,
    BLOCKING_ALLREDUCES,
    ENQUEUED_COLLECTIVES,
    COLLECTIVES_ENQUEUED_ON_SOME_RANKS,
    STREAMS_REDUCE_WITHOUT_HOSTS,
    FIRST_CALLS_END_DURING_A_FREE,
    RANDOM_STREAM_PROGRAMS;

    /** The operations that can work on mapped buffers. */
    static final List<CollectiveKind> MAPPED = List.of(
            CollectiveKind.BCAST,
            CollectiveKind.ALLGATHER,
            CollectiveKind.ALLTOALL,
            CollectiveKind.REDUCE,
            CollectiveKind.ALLREDUCE,
            CollectiveKind.REDUCE_SCATTER);

    private static final Set<CollectiveKind> ALL = EnumSet.range(CollectiveKind.BCAST, CollectiveKind.EXSCAN);

    public void run(DeviceRank on) {
        IntFunction<Memory> device = on.ints(Allocator.PLAIN);
        switch (this) {
            case EVERY_COLLECTIVE -> trials(on, ALL, List.of(device), 0, 1, 1, 2, 3, 5, 7, 64, 257, 1025);
            case LONG_VECTORS -> trials(on, MAPPED, List.of(device), 70_001, 70_001, 300_000);
            case HOST_BUFFERS_ON_SOME_RANKS -> {
                trials(on, ALL, on.rank == 1 ? Trial.Group.HOST : List.of(device), 1, 5, 3000);
                trials(on, MAPPED, List.of(device, device, device, Ints::array), 1, 5, 40, 3000);
            }
            case MEMORY_THAT_CANNOT_BE_MAPPED -> {
                for (Allocator allocator : EnumSet.range(Allocator.POOL, Allocator.PINNED)) {
                    boolean ours = on.rank == allocator.ordinal() % on.size;
                    trials(on, MAPPED, List.of(ours ? on.ints(allocator) : device), 3, 3000);
                }
                trials(on, MAPPED, List.of(on.ints(Allocator.POOL)), 1, 5, 3000);
            }
            case EVERY_REDUCTION -> DeviceReductions.checkAll(on);
            case COLLECTIVES_AFTER_STREAMS -> streams(on);
            case COLLECTIVES_FINISH_WHILE_RANKS_COMPUTE -> computingRanks(on);
            case A_SHORT_RECEIVE_BUFFER -> shortBuffer(on);
            case CHANGING_COUNTS -> {
                // One call at a time, so each finds the schedule of the one before. Later ones need its fallbacks.
                for (CollectiveKind kind : MAPPED) {
                    for (int count = 1; count <= 12; count++) {
                        boolean onHost = count == 10 && on.rank == 1;
                        Trials.run(
                                on.self,
                                Trial.Group.world(on.self, onHost ? Trial.Group.HOST : List.of(device)),
                                kind,
                                8 + count % 2,
                                count);
                    }
                    on.freeAll();
                }
            }
            case BLOCKING_ALLREDUCES -> blockingAllreduces(on, 150);
            case ENQUEUED_COLLECTIVES -> {
                enqueued(on, true, List.of(device, on.ints(Allocator.POOL)), 0, 1, 2, 3, 5, 7, 64, 1025);
                enqueued(on, true, List.of(device), 70_001);
            }
            case COLLECTIVES_ENQUEUED_ON_SOME_RANKS -> {
                enqueued(on, on.rank != 1, List.of(device), 1, 5, 3000);
                enqueued(on, on.rank == 1, on.rank == 1 ? List.of(device) : Trial.Group.HOST, 1, 5, 3000);
            }
            case STREAMS_REDUCE_WITHOUT_HOSTS -> withoutHosts(on);
            case FIRST_CALLS_END_DURING_A_FREE -> duringAFree(on);
            // For a longer hunt, -Dseed and -Dprograms choose others.
            case RANDOM_STREAM_PROGRAMS ->
                RandomStreamProgram.run(on, Long.getLong("seed", 0), Integer.getInteger("programs", 3));
        }
        on.self.await(on.world.barrier());
        on.freeAll();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The buffers are freed after each operation, so the next finds other memory at the same addresses. */
    static void trials(
            DeviceRank on, Iterable<CollectiveKind> kinds, List<IntFunction<Memory>> allocators, int... counts) {
        for (CollectiveKind kind : kinds) {
            Trials.run(on.self, Trial.Group.world(on.self, allocators), kind, 31L * kind.ordinal() + on.size, counts);
            on.freeAll();
        }
    }

    static void enqueued(DeviceRank on, boolean here, List<IntFunction<Memory>> allocators, int... counts) {
        TestStream stream = new TestStream(on.self.p2p(), on.driver, on.context);
        on.world.stream = here ? stream : null;
        trials(on, MAPPED, allocators, counts);
        on.world.stream = null;
        stream.close();
    }

    /** All is enqueued and agreed on before any stream starts, and on a node no rank polls after that. */
    private static void withoutHosts(DeviceRank on) {
        int bytes = 4000;
        TestStream stream = new TestStream(on.self.p2p(), on.driver, on.context);
        Memory data = on.allocate(Allocator.PLAIN, bytes);
        Memory all = on.allocate(Allocator.PLAIN, bytes * on.size);
        Memory brake = on.allocate(Allocator.PINNED, Long.BYTES);
        on.self.await(on.world.barrier());
        brake.putLong(0, 0);
        on.world.stream = stream;
        on.cuda.hold(on.context, stream.handle, brake.address());
        on.cuda.fillAsync(on.context, stream.handle, data.address(), (byte) 1, bytes);
        on.world.allReduce(null, asInts(data), Participant.INT_SUM);
        on.world.allReduce(null, asInts(data), Participant.INT_SUM);
        on.world.allGather(asInts(data), asInts(all).describe(0, Ints.DENSE, bytes / Integer.BYTES));
        on.world.stream = null;
        if (stream.reachesAllRanks()) {
            on.self.await(on.world.barrier());
            on.self.await(on.world.barrier());
            brake.putLong(0, 1);
            stream.synchronizeWithoutHost();
        } else {
            brake.putLong(0, 1);
            stream.synchronize();
        }
        on.expect(all, filled(bytes * on.size, on.size * on.size), "two sums and a gather");
        stream.close();
    }

    /** Rank 0 is inside cuMemFree, where CUDA maps nothing for it, before the others have a stream; and then once more. */
    private static void duringAFree(DeviceRank on) {
        int bytes = 4000;
        Memory data = on.allocate(Allocator.PLAIN, bytes);
        Memory message = on.allocate(Allocator.PLAIN, bytes);
        on.self.await(on.world.allReduce(null, asInts(data), Participant.INT_SUM));
        for (int round = 1; round <= 2; round++) {
            on.write(data, filled(bytes, round));
            on.write(message, filled(bytes, round + on.rank));
            long spare = on.driver.allocate(on.context, 4 << 20);
            on.self.await(on.world.barrier());
            LockSupport.parkNanos(on.rank == 0 ? 0 : round == 1 ? 300_000_000 : 30_000_000);
            try (TestStream stream = new TestStream(on.self.p2p(), on.driver, on.context)) {
                on.world.stream = stream;
                on.world.allReduce(null, asInts(data), Participant.INT_SUM);
                on.world.stream = null;
                if (on.rank < 2) {
                    EnqueuedMessages one = new EnqueuedMessages(on.self.p2p());
                    one.add(on.self.p2p().contexts.world, on.rank == 1, 1 - on.rank, 0, asInts(message));
                    stream.enqueue(one);
                }
                on.self.p2p().progress.exit();
                on.driver.free(on.context, spare);
                on.self.p2p().progress.enter();
            }
            on.expect(data, filled(bytes, round * on.size), "a sum during a free");
            on.expect(message, filled(bytes, round + Math.max(1, on.rank)), "a message during a free");
        }
    }

    /** Now and then a rank is late or makes the call as a nonblocking one. Returns how many needed no schedule. */
    static int blockingAllreduces(DeviceRank on, int calls) {
        Memory in = on.allocate(Allocator.PLAIN, 4000);
        Memory out = on.allocate(Allocator.PLAIN, 4000);
        Random shared = new Random(calls);
        int joint = 0;
        for (int call = 0; call < calls; call++) {
            int bytes = 4 + 4 * shared.nextInt(999);
            int odd = shared.nextInt(10 * on.size);
            Memory result = call % 3 == 0 ? in : out;
            on.write(in, filled(4000, call % 30 + on.rank));
            LockSupport.parkNanos(odd == on.rank ? 1_000_000 : 0);
            on.world.blocking = odd != on.size + on.rank;
            Operation sum = on.world.allReduce(
                    call % 3 == 0 ? null : asInts(in.slice(0, bytes)),
                    asInts(result.slice(0, bytes)),
                    Participant.INT_SUM);
            joint += sum == Operation.DONE ? 1 : 0;
            on.self.await(sum);
            on.expect(result, filled(bytes, call % 30 * on.size + on.size * (on.size - 1) / 2), "allreduce " + call);
        }
        on.world.blocking = false;
        return joint;
    }

    private static void streams(DeviceRank on) {
        long stream = on.driver.createStream(on.context);
        int all = on.size * (on.size + 1) / 2;
        for (int late = 0; late < on.size; late++) {
            long held = on.rank == late ? stream : 0;
            int own = (on.rank + 1) * (on.rank + 2) / 2;
            afterStream(on, held, all, (in, out) -> on.world.allReduce(in, out, Participant.INT_SUM));
            afterStream(on, held, own, (in, out) -> on.world.scan(in, out, Participant.INT_SUM));
        }
        on.driver.destroyStream(on.context, stream);
    }

    /**
     * Starts a call while a stream, unless that is 0, has yet to fill its input and to save its output. The input of
     * each rank then holds bytes of its rank plus one.
     */
    private static void afterStream(
            DeviceRank on, long stream, int result, BiFunction<Payload, Payload, Operation> call) {
        int bytes = 40_000;
        Memory in = on.write(on.allocate(Allocator.PLAIN, bytes), filled(bytes, 0));
        Memory out = on.write(on.allocate(Allocator.PLAIN, bytes), filled(bytes, 0));
        Memory saved = on.write(on.allocate(Allocator.PLAIN, bytes), filled(bytes, 1));
        Memory brake = on.allocate(Allocator.PINNED, Long.BYTES);
        // Loading a kernel may wait for all streams, so the first call is made with none held.
        on.self.await(call.apply(asInts(in), asInts(out)));
        if (stream == 0) {
            on.self.await(call.apply(asInts(on.write(in, filled(bytes, on.rank + 1))), asInts(out)));
        } else {
            brake.putLong(0, 0);
            on.cuda.hold(on.context, stream, brake.address());
            // Before any other CUDA call, which an unmapping that waits for the held stream would block.
            new Thread(() -> releaseSoon(brake)).start();
            on.cuda.fillAsync(on.context, stream, in.address(), (byte) (on.rank + 1), bytes);
            Payload input = asInts(on.after(stream, in));
            on.cuda.copyAsync(on.context, stream, out.address(), saved.address(), bytes);
            on.self.await(call.apply(input, asInts(on.after(stream, out))));
            on.expect(saved, filled(bytes, 0), "what work before a collective read");
        }
        on.expect(out, filled(bytes, result), "a collective after work on a stream");
    }

    /** One call in a kernel and one by messages, with only the progress thread polling. */
    private static void computingRanks(DeviceRank on) {
        int bytes = 40_000;
        for (Allocator allocator : List.of(Allocator.PLAIN, Allocator.POOL)) {
            Payload in = asInts(on.write(on.allocate(allocator, bytes), filled(bytes, 1)));
            Memory sum = on.allocate(allocator, bytes);
            Memory prefix = on.allocate(allocator, bytes);
            Operation allReduce = on.world.allReduce(in, asInts(sum), Participant.INT_SUM);
            Operation scan = on.world.scan(in, asInts(prefix), Participant.INT_SUM);
            on.self.p2p().progress.exit();
            while (!allReduce.isDone() || !scan.isDone()) {
                LockSupport.parkNanos(1_000_000);
            }
            on.self.p2p().progress.enter();
            on.self.await(allReduce);
            on.self.await(scan);
            on.expect(sum, filled(bytes, on.size), "an allreduce in the background");
            on.expect(prefix, filled(bytes, on.rank + 1), "a scan in the background");
        }
    }

    private static void releaseSoon(Memory brake) {
        LockSupport.parkNanos(20_000_000);
        brake.putLong(0, 1);
    }

    /** The last rank of a broadcast has too little room. Every other must fail too, or get the right data. */
    private static void shortBuffer(DeviceRank on) {
        boolean last = on.rank == on.size - 1;
        Memory data = on.write(on.allocate(Allocator.PLAIN, 400), filled(400, on.rank + 1));
        Operation bcast = on.world.bcast(Payload.of(data.slice(0, last ? 200 : 400)), 0);
        on.self.p2p().progress.await(bcast, "a short broadcast");
        RondoException error = bcast.error();
        bcast.release();
        if (last && error == null) {
            throw new AssertionError("a short buffer gave no error");
        }
        if (last || error == null) {
            on.expect(data.slice(200, 200), filled(200, last ? on.size : 1), "the second half of a short broadcast");
        }
    }

    static Payload asInts(Memory span) {
        return new Payload().set(span, 0, Ints.DENSE, span.size() / Integer.BYTES);
    }

    static byte[] filled(int length, int value) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) value);
        return bytes;
    }
}
