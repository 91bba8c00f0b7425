package io.rondo.devices;

import static io.rondo.devices.Trial.expect;
import static io.rondo.devices.Trial.filled;
import static io.rondo.devices.Trial.host;
import static io.rondo.devices.Trial.pattern;
import static io.rondo.devices.Trial.require;

import io.rondo.cuda.CudaApplication.Allocator;
import io.rondo.cuda.Download;
import io.rondo.cuda.StagingPool;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.datatype.TypeMap;
import io.rondo.devices.Trial.Buffer;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Scenarios about which bytes arrive, and that no others are touched. */
final class CopyScenarios {
    private static final int UNTOUCHED = 0x5A;
    private static final TypeMap BYTE = TypeMap.basic(1, 1);

    private CopyScenarios() {}

    /** Device to device, from the host, to the host, and within one rank. */
    static void sizes(Trial trial) {
        int[] offsets = {0, 0, 3, 19, 8, 16, 4, 8, 1, 2};
        for (int bytes : new int[] {0, 1, 15, 17, 1000, 16384, 70_001, 4_500_003}) {
            int room = bytes + 32;
            byte[] own = pattern(room, trial.rank);
            byte[] theirs = pattern(room, trial.previous);
            try (Buffer from = trial.allocate(room).write(own);
                    Buffer to = trial.allocate(room)) {
                for (int i = bytes > 1 << 20 ? 2 : offsets.length - 2; i >= 0; i -= 2) {
                    int out = offsets[i];
                    int in = offsets[i + 1];
                    String what = bytes + " bytes from offset " + out + " to offset " + in;
                    byte[] expected = filled(room, UNTOUCHED);
                    System.arraycopy(theirs, out, expected, in, bytes);

                    to.fill(UNTOUCHED);
                    trial.shift(from.payload(out, bytes), to.payload(in, bytes));
                    expect(to.read(), expected, "D D, " + what);

                    to.fill(UNTOUCHED);
                    trial.shift(Payload.of(Memory.of(own).slice(out, bytes)), to.payload(in, bytes));
                    expect(to.read(), expected, "H D, " + what);

                    byte[] array = filled(room, UNTOUCHED);
                    trial.shift(
                            from.payload(out, bytes),
                            Payload.of(Memory.of(array).slice(in, bytes)));
                    expect(array, expected, "D H, " + what);

                    trial.await(trial.p2p.copy(from.payload(out, bytes), to.payload(in, bytes)));
                    System.arraycopy(own, out, expected, in, bytes);
                    expect(to.read(), expected, "to self, " + what);
                }
            }
        }
    }

    /** More than one launch, one batch or the staging pool holds, to every rank, with half of them unexpected. */
    static void manyAtOnce(Trial trial) {
        int messages = 600;
        int bytes = 304;
        int share = messages * bytes;
        try (Buffer from = trial.allocate(share).write(pattern(share, trial.rank));
                Buffer to = trial.allocate((long) share * trial.size)) {
            List<Operation> all = new ArrayList<>();
            for (int i = 0; i < messages * trial.size; i++) {
                all.add(trial.send(i / messages, 1 + i % messages, from.payload((long) (i % messages) * bytes, bytes)));
            }
            for (int i = 0; i < messages * trial.size; i++) {
                all.add(trial.receive(i / messages, 1 + i % messages, to.payload((long) i * bytes, bytes)));
                if (i == messages * trial.size / 2) {
                    trial.barrier();
                }
            }
            trial.await(all);
            for (int peer = 0; peer < trial.size; peer++) {
                expect(to.read((long) peer * share, share), pattern(share, peer), "the messages from rank " + peer);
            }
        }
    }

    /** Each shape is sent into the next, so both ends have gaps, and into plain bytes and back. */
    static void datatypes(Trial trial) {
        List<Shape> shapes = List.of(
                Shape.vector(1, 2),
                Shape.vector(8, 80),
                Shape.vector(12, 20),
                Shape.vector(48, 64),
                Shape.vector(24_000, 24_001),
                Shape.scattered());
        for (int i = 0; i < shapes.size(); i++) {
            Shape out = shapes.get(i);
            Shape in = shapes.get((i + 1) % shapes.size());
            byte[] packed = out.gather(pattern(out.room(), trial.previous));
            try (Buffer from = trial.allocate(out.room()).write(pattern(out.room(), trial.rank));
                    Buffer to = trial.allocate(in.room());
                    Buffer plain = trial.allocate(Shape.BYTES)) {
                to.fill(UNTOUCHED);
                trial.shift(from.payload(out.layout, 1), to.payload(in.layout, 1));
                expect(to.read(), in.scatter(packed), "shape " + i + " into the next");

                trial.shift(from.payload(out.layout, 1), plain.payload());
                expect(plain.read(), packed, "shape " + i + " into plain bytes");

                to.fill(UNTOUCHED);
                trial.await(
                        trial.receive(trial.next, 0, to.payload(in.layout, 1)),
                        trial.send(trial.previous, 0, plain.payload()));
                expect(to.read(), in.scatter(out.gather(pattern(out.room(), trial.rank))), "plain bytes into a shape");
            }
        }
    }

    static void mismatchedSizes(Trial trial) {
        byte[] theirs = pattern(200_000, trial.previous);
        byte[] expected = filled(theirs.length, UNTOUCHED);
        System.arraycopy(theirs, 0, expected, 0, 150_000);
        try (Buffer from = trial.allocate(theirs.length).write(pattern(theirs.length, trial.rank));
                Buffer to = trial.allocate(theirs.length)) {
            to.fill(UNTOUCHED);
            trial.shift(from.payload(0, 150_000), to.payload());
            expect(to.read(), expected, "a short message");

            to.fill(UNTOUCHED);
            Operation receive = trial.receive(trial.previous, 0, to.payload(0, 150_000));
            trial.await(trial.send(trial.next, 0, from.payload()));
            trial.p2p.progress.await(receive, "a GPU scenario");
            RondoException error = receive.error();
            require(error != null && error.errorClass == ErrorClass.TRUNCATE, "no truncation, but " + error);
            receive.release();
            expect(to.read(), expected, "a truncated message");
        }
    }

    /**
     * Readers that nobody takes from hold all the chunks, as they would behind a peer that does not poll. The buffer is
     * from a pool, so that its message is staged too.
     */
    static void stalledReaders(Trial trial) {
        byte[] own = pattern(3 * StagingPool.CHUNK_BYTES + 5, trial.rank);
        try (Buffer from = trial.allocate(Allocator.POOL, own.length).write(own)) {
            List<Download> stalled = IntStream.range(0, StagingPool.CHUNKS)
                    .mapToObj(i -> trial.p2p.devices.read(from.payload(), 100))
                    .toList();
            byte[] received = new byte[own.length];
            trial.shift(from.payload(), host(received));
            expect(received, pattern(own.length, trial.previous), "a message behind stalled readers");

            for (Download reader : stalled) {
                while (reader.available() == 0) {
                    trial.p2p.progress.poll();
                }
                reader.take(Memory.of(received), 0, 100);
                expect(Arrays.copyOf(received, 100), Arrays.copyOf(own, 100), "a stalled reader");
            }
        }
    }

    /** A layout of {@link #BYTES}, and the plain list of where each of them lies. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Shape(Layout layout, int[] places) {
        static final int BYTES = 144_000;

        static Shape vector(int blockBytes, int stride) {
            int blocks = BYTES / blockBytes;
            return new Shape(
                    BYTE.vector(blocks, blockBytes, stride).layout,
                    IntStream.range(0, BYTES)
                            .map(i -> i / blockBytes * stride + i % blockBytes)
                            .toArray());
        }

        /** Blocks of uneven lengths, in falling order. */
        static Shape scattered() {
            Random random = new Random(5);
            int[] lengths = new int[600];
            long[] starts = new long[lengths.length];
            IntStream.Builder places = IntStream.builder();
            for (int i = 0; i < lengths.length; i++) {
                lengths[i] = i % 2 == 0 ? 1 + random.nextInt(479) : 480 - lengths[i - 1];
                starts[i] = (lengths.length - 1L - i) * 500 + random.nextInt(20);
                IntStream.range((int) starts[i], (int) starts[i] + lengths[i]).forEach(places);
            }
            return new Shape(
                    TypeMap.struct(lengths, starts, i -> BYTE).layout,
                    places.build().toArray());
        }

        int room() {
            return IntStream.of(places).max().orElseThrow() + 9;
        }

        byte[] gather(byte[] memory) {
            byte[] packed = new byte[BYTES];
            for (int i = 0; i < BYTES; i++) {
                packed[i] = memory[places[i]];
            }
            return packed;
        }

        byte[] scatter(byte[] packed) {
            byte[] memory = filled(room(), UNTOUCHED);
            for (int i = 0; i < BYTES; i++) {
                memory[places[i]] = packed[i];
            }
            return memory;
        }
    }
}
