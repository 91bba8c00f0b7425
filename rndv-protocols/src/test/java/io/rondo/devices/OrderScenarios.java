package io.rondo.devices;

import static io.rondo.devices.Trial.expect;
import static io.rondo.devices.Trial.filled;
import static io.rondo.devices.Trial.host;
import static io.rondo.devices.Trial.pattern;
import static io.rondo.devices.Trial.require;

import io.rondo.cuda.CudaApplication.Allocator;
import io.rondo.cuda.PointerCache;
import io.rondo.datatype.Payload;
import io.rondo.devices.Trial.Buffer;
import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
import io.rondo.progress.Operation;
import io.rondo.protocol.JointExchange;
import io.rondo.protocol.PointToPoint;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Scenarios about what the application, its streams and its threads do at the same time as the library. */
final class OrderScenarios {
    private static final int BYTES = 200_000;

    private OrderScenarios() {}

    /** The legacy stream is held, so each fill has returned long before it writes, unless the library prevents that. */
    static void synchronousFill(Trial trial) {
        for (Allocator allocator : List.of(Allocator.PLAIN, Allocator.POOL, Allocator.VIRTUAL)) {
            try (Brake brake = new Brake(trial);
                    Buffer from = trial.allocate(allocator, BYTES);
                    Buffer to = trial.allocate(BYTES)) {
                to.payload();
                for (int round = 1; round <= 2; round++) {
                    trial.barrier();
                    brake.holdBriefly(0);
                    from.fill(round + trial.rank);
                    trial.shift(from.payload(), to.payload());
                    expect(to.read(), filled(BYTES, round + trial.previous), allocator + ", fill " + round);
                }
            }
        }
    }

    static void streams(Trial trial) {
        long stream = trial.driver.createStream(trial.context);
        int value = 0;
        for (Allocator allocator : List.of(Allocator.PLAIN, Allocator.POOL, Allocator.PINNED)) {
            try (Brake brake = new Brake(trial);
                    Buffer from = trial.allocate(allocator, BYTES);
                    Buffer to = trial.allocate(allocator, BYTES);
                    Buffer seen = trial.allocate(BYTES)) {
                trial.shift(from.payload(), to.payload());

                value += 10;
                brake.holdBriefly(stream);
                trial.cuda.fillAsync(trial.context, stream, from.address, (byte) (value + trial.rank), BYTES);
                trial.shift(from.on(stream), to.payload());
                byte[] first = filled(BYTES, value + trial.previous);
                expect(to.read(), first, allocator + ": a send after work on its stream");

                from.write(pattern(BYTES, trial.rank));
                trial.barrier();
                brake.holdBriefly(stream);
                trial.cuda.copyAsync(trial.context, stream, to.address, seen.address, BYTES);
                trial.shift(from.payload(), to.on(stream));
                trial.cuda.copyAsync(trial.context, stream, to.address, from.address, BYTES);
                trial.driver.synchronize(trial.context, stream);
                expect(seen.read(), first, allocator + ": what work before a receive read");
                expect(from.read(), pattern(BYTES, trial.previous), allocator + ": what work after a receive read");
            }
        }
        trial.driver.destroyStream(trial.context, stream);
    }

    /**
     * Messages of every kind wait for a stream that is released only after later ones have arrived. So a library that
     * waits for the stream, or for the whole device, is stuck until the brake gives up.
     */
    static void busyStream(Trial trial) {
        long stream = trial.driver.createStream(trial.context);
        byte[] own = pattern(BYTES, trial.rank);
        byte[] theirs = pattern(BYTES, trial.previous);
        List<Buffer> sources = new ArrayList<>();
        List<Buffer> targets = new ArrayList<>();
        for (Allocator allocator : List.of(Allocator.PLAIN, Allocator.POOL, Allocator.PINNED)) {
            sources.add(trial.allocate(allocator, BYTES).write(own));
            targets.add(trial.allocate(allocator, BYTES));
            targets.add(trial.allocate(allocator, BYTES));
        }
        try (Brake brake = new Brake(trial);
                Buffer from = trial.allocate(BYTES).write(own);
                Buffer to = trial.allocate(Allocator.POOL, BYTES)) {
            brake.hold(stream, 20_000);
            List<Operation> held = new ArrayList<>();
            for (int i = 0; i < targets.size(); i++) {
                held.add(trial.receive(trial.previous, 1 + i, targets.get(i).on(stream)));
            }
            // Sending makes a rank notice what earlier scenarios freed, and CUDA cannot unmap beside a held stream.
            trial.barrier();
            for (int i = 0; i < targets.size(); i++) {
                held.add(trial.send(
                        trial.next,
                        1 + i,
                        i % 2 == 0 ? host(own) : sources.get(i / 2).on(stream)));
            }
            trial.barrier();
            byte[] array = new byte[BYTES];
            trial.shift(from.payload(), to.payload());
            trial.shift(to.payload(), host(array));
            trial.barrier();
            require(brake.release(), "the library waited for a stream of the application's");
            trial.await(held);
            expect(to.read(), theirs, "a message beside a busy stream");
            targets.forEach(target -> expect(target.read(), theirs, "a message behind a busy stream"));
        }
        sources.forEach(Buffer::close);
        targets.forEach(Buffer::close);
        trial.driver.destroyStream(trial.context, stream);
    }

    /** Memory of a context that is not current, from a new thread; the context is gone before the next one, and the end. */
    static void threadsAndContexts(Trial trial) {
        long primary = trial.context;
        for (long current : new long[] {0, primary}) {
            trial.context = trial.cuda.createContext();
            trial.p2p.progress.exit();
            CompletableFuture.runAsync(() -> exchangeUnder(trial, current), task -> new Thread(task).start())
                    .join();
            trial.p2p.progress.enter();
            trial.barrier();
            trial.cuda.destroyContext(trial.context);
        }
        trial.context = primary;
    }

    /** Rank 0, which would run everybody's copies, stays away until the others have finished theirs. */
    static void absentRank(Trial trial) {
        try (Buffer from = trial.allocate(BYTES).write(pattern(BYTES, trial.rank));
                Buffer to = trial.allocate(BYTES);
                SharedSegment finished = sharedWord(trial)) {
            trial.shift(from.payload(), to.payload());
            trial.barrier();
            if (trial.rank == 0) {
                while (finished.memory.getLong(0) < trial.size - 1) {
                    LockSupport.parkNanos(1_000_000);
                }
                return;
            }
            int next = Math.max(trial.next, 1);
            int previous = trial.previous == 0 ? trial.size - 1 : trial.previous;
            for (int round = 0; round < 20; round++) {
                to.fill(0);
                trial.await(trial.receive(previous, 1, to.payload()), trial.send(next, 1, from.payload()));
                expect(to.read(), pattern(BYTES, previous), "round " + round + " without rank 0");
            }
            finished.memory.getAndAddLong(0, 1);
        }
    }

    /** Every pair of memories, long and short, some behind a stream. Only the progress thread polls, and it has no context. */
    static void computingRanks(Trial trial) {
        long stream = trial.driver.createStream(trial.context);
        List<Allocator> kinds = Arrays.asList(Allocator.PLAIN, Allocator.POOL, Allocator.PINNED, null);
        List<Buffer> buffers = new ArrayList<>();
        List<Payload> ends = new ArrayList<>();
        List<Runnable> checks = new ArrayList<>();
        for (int i = 0; i < 2 * kinds.size() * kinds.size(); i++) {
            int bytes = i % 2 == 0 ? 100 : 300_000;
            byte[] expected = pattern(bytes, trial.previous, i);
            for (Allocator kind : Arrays.asList(kinds.get(i / 2 % kinds.size()), kinds.get(i / 2 / kinds.size()))) {
                byte[] array = pattern(bytes, trial.rank, i);
                Buffer buffer =
                        kind == null ? null : trial.allocate(kind, bytes).write(array);
                if (ends.size() % 2 == 1) {
                    String what = "message " + i;
                    checks.add(() -> expect(buffer == null ? array : buffer.read(), expected, what));
                }
                buffers.add(buffer);
                ends.add(buffer == null ? host(array) : buffer.payload());
            }
        }
        try (Brake brake = new Brake(trial)) {
            brake.holdBriefly(stream);
            for (int end = 0; end < ends.size(); end += 3) {
                ends.set(
                        end,
                        buffers.get(end) == null
                                ? ends.get(end)
                                : buffers.get(end).on(stream));
            }
            List<Operation> all = new ArrayList<>();
            for (int end = 0; end < ends.size(); end += 2) {
                all.add(trial.send(trial.next, 1 + end, ends.get(end)));
                all.add(trial.receive(trial.previous, 1 + end, ends.get(end + 1)));
            }
            trial.p2p.progress.exit();
            Trial.eventually(() -> all.stream().allMatch(Operation::isDone), "transfers stand still between calls");
            trial.p2p.progress.enter();
            trial.await(all);
        }
        checks.forEach(Runnable::run);
        buffers.stream().filter(Objects::nonNull).forEach(Buffer::close);
        trial.driver.destroyStream(trial.context, stream);
    }

    /**
     * Pairs exchange, in one kernel for both if they can. Now and then one or the other is late, takes the general
     * path, or has sent a message before that the exchange must receive first.
     */
    static void jointExchanges(Trial trial) {
        int partner = trial.rank ^ 1;
        JointExchange joint = new JointExchange(trial.p2p);
        Random shared = new Random(trial.rank / 2);
        int rounds = partner < trial.size ? 300 : 0;
        try (Buffer from = trial.allocate(300);
                Buffer to = trial.allocate(300)) {
            for (int round = 0; round < rounds; round++) {
                int twist = shared.nextInt(12);
                boolean ours = twist % 2 == trial.rank % 2;
                int bytes = 100 + 50 * (partner % 2);
                from.write(pattern(100 + 50 * (trial.rank % 2), trial.rank, round));
                if (ours && twist / 2 == 0) {
                    trial.await(trial.send(partner, 3, host(filled(8, round))));
                }
                LockSupport.parkNanos(ours && twist / 2 == 1 ? 1_000_000 : 0);
                Payload data = from.payload(0, 100 + 50 * (trial.rank % 2));
                Payload into = to.payload();
                if (!(ours && twist / 2 == 2)
                        && joint.run(trial.p2p.contexts.world, partner, 3, data, PointToPoint.ANY, into)) {
                    require(
                            twist / 2 != 0 && joint.bytes() == bytes && joint.tag() == 3,
                            "a wrong match in round " + round);
                } else {
                    Operation send = trial.send(partner, 3, data);
                    if (!ours && twist / 2 == 0) {
                        trial.await(trial.receive(partner, 3, into));
                        expect(to.read(0, 8), filled(8, round), "the message before an exchange");
                    }
                    trial.await(trial.receive(partner, 3, into), send);
                }
                expect(to.read(0, bytes), pattern(bytes, partner, round), "exchange " + round);
            }
        }
    }

    private static void exchangeUnder(Trial trial, long current) {
        trial.p2p.progress.enter();
        if (current != 0) {
            trial.driver.pushContext(current);
        }
        try (Buffer from = trial.allocate(BYTES).write(pattern(BYTES, trial.rank));
                Buffer to = trial.allocate(BYTES)) {
            byte[] array = new byte[BYTES];
            trial.shift(from.payload(), to.payload());
            trial.shift(from.payload(), host(array));
            expect(to.read(), pattern(BYTES, trial.previous), "in a context of the application's");
            expect(array, pattern(BYTES, trial.previous), "staged from a context of the application's");
            require(trial.driver.currentContext() == current, "the thread's context has changed");
        } finally {
            trial.p2p.progress.exit();
        }
    }

    private static SharedSegment sharedWord(Trial trial) {
        ByteBuffer handle = ByteBuffer.allocate(FileHandle.BYTES);
        if (trial.rank != 0) {
            trial.await(trial.receive(0, 2, host(handle.array())));
            return SharedSegment.open(FileHandle.read(handle), Long.BYTES);
        }
        SharedSegment segment = SharedSegment.create(Long.BYTES);
        segment.handle.write(handle);
        for (int peer = 1; peer < trial.size; peer++) {
            trial.await(trial.send(peer, 2, host(handle.array())));
        }
        return segment;
    }

    /** Stands in for a long kernel. A correct library passes however short the hold turns out. */
    static final class Brake implements AutoCloseable {
        private final Trial trial;
        private final Buffer word;
        private final Memory view;
        private CompletableFuture<Void> released = CompletableFuture.completedFuture(null);
        private CompletableFuture<Boolean> timer = new CompletableFuture<>();
        private long held;

        Brake(Trial trial) {
            this.trial = trial;
            this.word = trial.allocate(Allocator.PINNED, Long.BYTES);
            this.view = word.span(0, Long.BYTES, PointerCache.NO_STREAM);
        }

        /** Ranks are held for different times, so that none is right merely by waiting for itself. */
        void holdBriefly(long stream) {
            hold(stream, 5 + 15L * (trial.rank % 2));
        }

        void hold(long stream, long millis) {
            settle();
            held = stream;
            view.putLong(0, 0);
            trial.cuda.hold(trial.context, stream, word.address);
            timer = new CompletableFuture<Boolean>().completeOnTimeout(false, millis, TimeUnit.MILLISECONDS);
            released = timer.thenRun(() -> view.putLong(0, 1));
        }

        /** Returns whether the stream was still held. */
        boolean release() {
            return timer.complete(true);
        }

        @Override
        public void close() {
            settle();
            word.close();
        }

        private void settle() {
            released.join();
            trial.driver.synchronize(trial.context, held);
        }
    }
}
