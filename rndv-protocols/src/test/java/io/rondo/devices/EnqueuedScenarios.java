package io.rondo.devices;

import static io.rondo.devices.Trial.expect;
import static io.rondo.devices.Trial.filled;
import static io.rondo.devices.Trial.host;
import static io.rondo.devices.Trial.pattern;
import static io.rondo.devices.Trial.require;

import io.rondo.cuda.CudaApplication.Allocator;
import io.rondo.datatype.Payload;
import io.rondo.devices.CopyScenarios.Shape;
import io.rondo.devices.OrderScenarios.Brake;
import io.rondo.devices.Trial.Buffer;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import io.rondo.protocol.EnqueuedMessages;
import io.rondo.protocol.PointToPoint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Scenarios about messages that are enqueued on a stream. */
final class EnqueuedScenarios implements AutoCloseable {
    private static final int UNTOUCHED = 0x5A;

    private final Trial trial;
    private final TestStream stream;

    /** It is waited for last, since under compute-sanitizer that waits for the other stream too. */
    private final TestStream second;

    private EnqueuedMessages batch;

    private enum Form {
        ENQUEUED,
        ON_DEVICE,
        ON_HOST
    }

    EnqueuedScenarios(Trial trial) {
        this.trial = trial;
        stream = new TestStream(trial.p2p, trial.driver, trial.context);
        second = new TestStream(trial.p2p, trial.driver, trial.context);
        batch = new EnqueuedMessages(trial.p2p);
    }

    /** Work before the call writes what is sent, and work after it overwrites that and saves what came. */
    void everyForm() {
        int value = 0;
        for (int bytes : new int[] {0, 17, 100_000}) {
            for (Allocator allocator :
                    EnumSet.range(Allocator.PLAIN, bytes == 17 ? Allocator.PINNED : Allocator.PLAIN)) {
                try (Brake brake = new Brake(trial);
                        Buffer from = trial.allocate(allocator, bytes + 9);
                        Buffer to = trial.allocate(allocator, bytes + 9);
                        Buffer saved = trial.allocate(bytes + 9)) {
                    for (Form other : Form.values()) {
                        brake.hold(stream.handle, 2 * (trial.rank % 2));
                        shift(Form.ENQUEUED, other, from, to, saved, bytes, value += 7);
                        if (other != Form.ENQUEUED) {
                            shift(other, Form.ENQUEUED, from, to, saved, bytes, value += 7);
                        }
                    }
                }
            }
        }
    }

    /** Gaps on both sides, and a message that ends within a block. */
    void datatypes() {
        List<Shape> shapes = List.of(Shape.vector(12, 20), Shape.scattered(), Shape.vector(48, 64));
        for (int i = 0; i < shapes.size(); i++) {
            Shape out = shapes.get(i);
            Shape in = shapes.get((i + 1) % shapes.size());
            byte[] theirs = pattern(out.room(), trial.previous);
            try (Buffer from = trial.allocate(out.room()).write(pattern(out.room(), trial.rank));
                    Buffer to = trial.allocate(in.room())) {
                fill(to, UNTOUCHED);
                send(0, () -> from.payload(out.layout(), 1))
                        .receive(0, () -> to.payload(in.layout(), 1))
                        .enqueue();
                stream.synchronize();
                expect(to.read(), in.scatter(out.gather(theirs)), "shape " + i + " into the next");

                byte[] packed = filled(Shape.BYTES, UNTOUCHED);
                System.arraycopy(theirs, 0, packed, 0, 50_005);
                fill(to, UNTOUCHED);
                send(0, () -> from.payload(0, 50_005))
                        .receive(0, () -> to.payload(in.layout(), 1))
                        .enqueue();
                stream.synchronize();
                expect(to.read(), in.scatter(packed), "a short message into shape " + i);
            }
        }
    }

    /** Receives match by tag, by wildcard and in order with ordinary ones, and a blocking sender waits for none of them. */
    void batches() {
        int messages = 100;
        try (Buffer from = trial.allocate(8 * messages).write(pattern(8 * messages, trial.rank));
                Buffer to = trial.allocate(8 * messages)) {
            for (int i = 0; i < messages; i++) {
                int sent = i;
                int wanted = messages - 1 - i;
                send(1 + sent, () -> from.payload(8 * sent, 8)).receive(1 + wanted, () -> to.payload(8 * wanted, 8));
            }
            enqueue();
            stream.synchronize();
            expect(to.read(), pattern(8 * messages, trial.previous), "a batch, received in reverse");

            trial.barrier();
            fill(to, 0);
            stream.synchronize();
            batch.add(trial.p2p.contexts.world, false, PointToPoint.ANY, 5, wrap(() -> to.payload(0, 8)));
            receive(PointToPoint.ANY, () -> to.payload(8, 8)).enqueue();
            Operation third = trial.receive(trial.previous, 5, to.payload(16, 8));
            receive(5, () -> to.payload(24, 8)).enqueue();
            for (int i = 0; i < 3; i++) {
                trial.await(trial.send(trial.next, 5, from.payload(8 * i, 8)));
            }
            send(5, () -> from.payload(24, 8)).enqueue(second);
            trial.await(third);
            stream.synchronize();
            second.synchronize();
            expect(to.read(0, 32), pattern(32, trial.previous), "messages of both forms, in their order");
        }
    }

    /** All is enqueued and matched before any stream starts, and on a node no rank polls after that. Each step passes the data on. */
    void withoutHosts() {
        int bytes = 8000;
        int steps = 4 * trial.size + 1;
        try (Brake brake = new Brake(trial);
                Buffer data = trial.allocate(bytes).write(pattern(bytes, trial.rank))) {
            trial.barrier();
            brake.hold(stream.handle, 20_000);
            for (int step = 0; step < steps; step++) {
                send(1, data::payload).receive(1, data::payload).enqueue();
            }
            trial.barrier();
            require(brake.release(), "an enqueued call waited for its stream");
            if (stream.reachesAllRanks()) {
                stream.synchronizeWithoutHost();
            } else {
                stream.synchronize();
            }
            expect(data.read(), pattern(bytes, trial.previous), "data that went round the ring");
            stream.synchronize();
        }
    }

    /** One message that no staging memory holds, and then more than it holds at once. */
    void beyondTheStaging() {
        long staging = stream.stream.gpu.forStreams(bytes -> null).gpuStagingBytes;
        try (Buffer from = trial.allocate(staging + 64);
                Buffer to = trial.allocate(staging + 64)) {
            // The first message is read where it lies, and compute-sanitizer wants that mapped before the launch.
            trial.shift(from.payload(0, 64), to.payload());
            for (int round = 0; round < 6; round++) {
                long bytes = round == 0 ? from.bytes : staging / 3;
                fill(from, round + trial.rank);
                send(0, () -> from.payload(0, bytes)).receive(0, to::payload).enqueue();
            }
            fill(from, 0);
            stream.synchronize();
            expect(to.read(staging / 3 - 64, 64), filled(64, 5 + trial.previous), "the last message");
            expect(to.read(staging, 64), filled(64, trial.previous), "the end of the first message");
        }
    }

    void truncation() {
        try (Buffer from = trial.allocate(300).write(pattern(300, trial.rank));
                Buffer to = trial.allocate(300)) {
            fill(to, UNTOUCHED);
            send(0, from::payload).receive(0, () -> to.payload(0, 200)).enqueue();
            RondoException error = null;
            try {
                stream.synchronize();
            } catch (RondoException e) {
                error = e;
            }
            require(error != null && error.errorClass == ErrorClass.TRUNCATE, "no truncation, but " + error);
            byte[] expected = filled(300, UNTOUCHED);
            System.arraycopy(pattern(300, trial.previous), 0, expected, 0, 200);
            expect(to.read(), expected, "a truncated message");
        }
    }

    /** Unmapping what rank 0 has freed would wait for the others' streams, and keep them from the sends that those need. */
    void freeingBesideAWaitingStream() {
        try (Buffer data = trial.allocate(64).write(pattern(64, trial.rank));
                Buffer came = trial.allocate(64)) {
            Buffer freed = trial.allocate(4 << 20);
            trial.shift(freed.payload(0, 64), came.payload());
            trial.shift(data.payload(), came.payload());
            trial.barrier();
            if (trial.rank == 0) {
                freed.close();
            }
            receive(1, came::payload).enqueue();
            LockSupport.parkNanos(400_000_000);
            send(1, data::payload).enqueue(second);
            stream.synchronize();
            second.synchronize();
            expect(came.read(), pattern(64, trial.previous), "a message after a peer has freed memory");
            trial.barrier();
            if (trial.rank != 0) {
                freed.close();
            }
        }
    }

    /**
     * Rank 0 is inside cuMemFree, which lets it launch nothing, when rank 1 gets to receive its message. The answer must come for
     * that call to return.
     */
    void duringAFree() {
        Shape shape = Shape.vector(48, 64);
        byte[] sent = pattern(Shape.BYTES, 0);
        byte[] array = new byte[Shape.BYTES];
        try (Buffer data = trial.allocate(shape.room());
                Buffer pinned = trial.allocate(Allocator.PINNED, Shape.BYTES);
                Buffer answer = trial.allocate(8)) {
            List<Runnable> receives = List.of(
                    () -> {
                        trial.await(trial.receive(0, 1, host(array)));
                        expect(array, sent, "an array");
                        trial.await(trial.send(0, 2, host(filled(8, 0))));
                    },
                    () -> {
                        trial.await(trial.receive(0, 1, data.payload(shape.layout(), 1)));
                        expect(shape.gather(data.read()), sent, "a buffer with gaps");
                        trial.await(trial.send(0, 2, answer.write(filled(8, 1)).payload()));
                    },
                    () -> {
                        trial.await(trial.receive(0, 1, data.payload()));
                        expect(data.read(0, Shape.BYTES), sent, "a plain buffer");
                        trial.await(trial.send(0, 2, answer.write(filled(8, 2)).payload()));
                    },
                    () -> {
                        trial.await(trial.receive(0, 1, pinned.payload()));
                        expect(pinned.read(), sent, "pinned memory");
                        fill(answer, 3);
                        batch.add(trial.p2p.contexts.world, true, 0, 2, wrap(answer::payload));
                        enqueue();
                        stream.synchronize();
                    });
            for (int round = 0; round < receives.size(); round++) {
                trial.barrier();
                if (trial.rank == 0) {
                    sendAndFree(data.write(sent), answer);
                    expect(answer.read(), filled(8, round), "an answer");
                } else if (trial.rank == 1) {
                    LockSupport.parkNanos(30_000_000);
                    receives.get(round).run();
                }
            }
            trial.barrier();
        }
    }

    /** The first device message that UCX may be given comes while a stream waits, and so does a later one. An empty message waits too. */
    void ordinaryMessagesBesideAWaitingStream() {
        int bytes = 300_000;
        try (Buffer from = trial.allocate(bytes);
                Buffer to = trial.allocate(bytes);
                Buffer came = trial.allocate(8)) {
            for (int round = 0; round < 2; round++) {
                from.write(pattern(bytes, trial.rank, round));
                receive(1, came::payload).enqueue();
                send(2, () -> from.payload(0, 0)).enqueue();
                Operation signal = trial.receive(trial.previous, 2, new Payload());
                trial.shift(from.payload(), to.payload());
                require(!signal.isDone(), "an empty message did not wait for its stream");
                trial.barrier();
                trial.await(trial.send(trial.next, 1, host(filled(8, round))), signal);
                stream.synchronize();
                expect(to.read(), pattern(bytes, trial.previous, round), "a message beside a waiting stream");
                expect(came.read(), filled(8, round), "the message that it waited for");
                trial.shift(from.payload(), to.payload());
            }
        }
    }

    @Override
    public void close() {
        stream.close();
        second.close();
    }

    private void shift(Form sending, Form receiving, Buffer from, Buffer to, Buffer saved, int bytes, int value) {
        List<Operation> ordinary = new ArrayList<>();
        byte[] array = new byte[bytes];
        fill(to, UNTOUCHED);
        fill(from, value + trial.rank);
        if (sending == Form.ENQUEUED) {
            send(0, () -> from.payload(1, bytes));
        } else {
            Payload data = sending == Form.ON_HOST
                    ? host(filled(bytes, value + trial.rank))
                    : part(from.on(stream.handle), 1, bytes);
            ordinary.add(trial.send(trial.next, 0, data));
        }
        if (receiving == Form.ENQUEUED) {
            receive(0, () -> to.payload(8, bytes));
        } else {
            ordinary.add(trial.receive(
                    trial.previous, 0, receiving == Form.ON_HOST ? host(array) : part(to.on(stream.handle), 8, bytes)));
        }
        enqueue();
        if (sending == Form.ENQUEUED) {
            fill(from, 0);
        }
        trial.cuda.copyAsync(trial.context, stream.handle, to.address, saved.address, to.bytes);
        trial.await(ordinary);
        stream.synchronize();
        byte[] expected = filled(bytes + 9, UNTOUCHED);
        Arrays.fill(expected, 8, 8 + bytes, (byte) (value + trial.previous));
        String what = bytes + " bytes from " + sending + " to " + receiving;
        switch (receiving) {
            case ENQUEUED -> expect(saved.read(), expected, what);
            case ON_DEVICE -> expect(to.read(), expected, what);
            case ON_HOST -> expect(array, filled(bytes, value + trial.previous), what);
        }
    }

    private void sendAndFree(Buffer data, Buffer answer) {
        long spare = trial.driver.allocate(trial.context, 4 << 20);
        send(1, () -> data.payload(0, Shape.BYTES));
        batch.add(trial.p2p.contexts.world, false, 1, 2, wrap(answer::payload));
        enqueue();
        trial.p2p.progress.exit();
        trial.driver.free(trial.context, spare);
        trial.p2p.progress.enter();
        stream.synchronize();
    }

    private static Payload part(Payload whole, long offset, long bytes) {
        return Payload.of(whole.memory.slice(offset, bytes));
    }

    private void fill(Buffer buffer, int value) {
        trial.cuda.fillAsync(trial.context, stream.handle, buffer.address, (byte) value, buffer.bytes);
    }

    private EnqueuedScenarios send(int tag, Supplier<Payload> data) {
        batch.add(trial.p2p.contexts.world, true, trial.next, tag, wrap(data));
        return this;
    }

    private EnqueuedScenarios receive(int tag, Supplier<Payload> into) {
        batch.add(trial.p2p.contexts.world, false, trial.previous, tag, wrap(into));
        return this;
    }

    private Payload wrap(Supplier<Payload> payload) {
        trial.p2p.devices.enqueuingOn = stream.stream;
        Payload wrapped = payload.get();
        trial.p2p.devices.enqueuingOn = null;
        return wrapped;
    }

    private void enqueue() {
        enqueue(stream);
    }

    private void enqueue(TestStream on) {
        on.enqueue(batch);
        batch = new EnqueuedMessages(trial.p2p);
    }
}
