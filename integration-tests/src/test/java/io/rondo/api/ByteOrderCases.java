package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;
import mpi.UserFunction;

/** Buffers whose order, element type or hidden array keeps the library from using their bytes as they lie. */
final class ByteOrderCases extends Cases {
    private static final ByteOrder SWAPPED =
            ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;

    public void aTypedBufferIsReducedByValueInEitherOrder() {
        Op userSum = new Op(
                new UserFunction() {
                    @Override
                    public void call(Object in, Object inOut, int count, Datatype type) {
                        for (int i = 0; i < count; i++) {
                            ((int[]) inOut)[i] += ((int[]) in)[i];
                        }
                    }
                },
                true);
        for (int count : new int[] {1, LARGE}) {
            int[] mine = ints(count, i -> 200 + i + me);
            int[] sum = ints(count, i -> size * (200 + i) + size * (size - 1) / 2);
            for (Op op : List.of(MPI.SUM, userSum)) {
                // Rank 0 alone has an array, so the others' order cannot cancel out.
                IntBuffer inPlace = me == 0 ? IntBuffer.wrap(mine.clone()) : swapped(mine);
                world.allReduce(inPlace, count, MPI.INT, op);
                assertThat(inPlace).isEqualTo(IntBuffer.wrap(sum));

                IntBuffer result = hidden(SWAPPED, new int[count]);
                world.iAllReduce(swapped(mine), result, count, MPI.INT, op).waitFor();
                assertThat(result).isEqualTo(IntBuffer.wrap(sum));
            }
        }
        IntBuffer prefix = swapped(200);
        world.scan(prefix, 1, MPI.INT, MPI.SUM);
        assertThat(prefix.get(0)).isEqualTo(200 * (me + 1));

        IntBuffer part = swapped(0);
        world.reduceScatterBlock(swapped(ints(size, i -> 200 + i)), part, 1, MPI.INT, MPI.SUM);
        assertThat(part.get(0)).isEqualTo(size * (200 + me));

        DoubleBuffer local = ByteBuffer.allocateDirect(8).order(SWAPPED).asDoubleBuffer();
        Comm.reduceLocal(new double[] {1.5}, local.put(0, 2), 1, MPI.DOUBLE, MPI.PROD);
        assertThat(local.get(0)).isEqualTo(3);
    }

    public void aByteBufferInTheOtherOrderIsReducedOnlyWhereOrderDoesNotMatter() {
        ByteBuffer bytes = ByteBuffer.allocateDirect(16).order(SWAPPED).putInt(0, 1 << me);
        for (Datatype type : List.of(MPI.INT, MPI.DOUBLE)) {
            assertThat(assertRaises(MPI.ERR_BUFFER, () -> world.allReduce(bytes, 1, type, MPI.SUM)))
                    .hasMessageContainingAll(SWAPPED.toString(), "nativeOrder()");
        }
        assertRaises(MPI.ERR_BUFFER, () -> world.iAllReduce(bytes, 1, MPI.DOUBLE_INT, MPI.MAXLOC));
        world.allReduce(bytes, 1, MPI.INT, MPI.BOR);
        world.allReduce(bytes, 4, MPI.BYTE, MPI.MAX);
        assertThat(bytes.getInt(0)).isEqualTo((1 << size) - 1);
    }

    public void aReductionsTypeMustBeTheBuffers() {
        for (Object buffer : List.of(new double[2], new int[2], MPI.newLongBuffer(2), new boolean[8])) {
            assertRaises(MPI.ERR_TYPE, () -> world.allReduce(buffer, 1, MPI.FLOAT, MPI.SUM));
            assertRaises(MPI.ERR_TYPE, () -> world.iScan(buffer, new float[1], 1, MPI.FLOAT, MPI.SUM));
        }
        int[] pair = {me, me};
        world.allReduce(pair, 1, MPI.INT2, MPI.MAXLOC);
        world.allReduce(pair, 8, MPI.BYTE, MPI.BOR);
        assertThat(pair).containsExactly(size - 1, size - 1);
        double[] complex = {1, 2};
        world.allReduce(complex, 1, MPI.DOUBLE_COMPLEX, MPI.SUM);
        assertThat(complex).containsExactly(size, 2 * size);
        world.allReduce(new byte[8], 1, MPI.DOUBLE, MPI.SUM);
    }

    public void valuesArriveUnchangedOrTheReceiveNamesTheOrder() {
        for (int count : new int[] {1, LARGE}) {
            IntBuffer got = hidden(SWAPPED, new int[count]);
            pass(swapped(dataOf(me, count)), count, MPI.INT, got, count, MPI.INT);
            assertThat(got).isEqualTo(IntBuffer.wrap(dataOf(left, count)));

            ByteBuffer bytes = ByteBuffer.allocate(4 * count).order(SWAPPED);
            pass(got, count, MPI.INT, bytes, count, MPI.INT);
            assertThat(bytes.asIntBuffer()).isEqualTo(IntBuffer.wrap(dataOf((left + size - 1) % size, count)));

            assertThat(assertRaises(MPI.ERR_TYPE, () -> pass(got, count, MPI.INT, new int[count], count, MPI.INT)))
                    .hasMessageContaining("order");
            assertThat(assertRaises(MPI.ERR_TYPE, () -> pass(new int[count], count, MPI.INT, got, count, MPI.INT)))
                    .hasMessageContaining("order");
        }
    }

    public void aCollectiveWithATypeForEachBlockNamesTheOrderToo() {
        int[] ones = ints(size, rank -> 1);
        int[] offsets = ints(size, rank -> 4 * rank);
        Datatype[] types = Collections.nCopies(size, MPI.INT).toArray(Datatype[]::new);
        IntBuffer out = me == 0 ? swapped(ones) : direct(ones);
        IntBuffer in = me == 0 ? swapped(ones) : direct(ones);
        try (Comm own = world.dup()) {
            assertThatThrownBy(() -> own.allToAllw(out, ones, offsets, types, in, ones, offsets, types))
                    .hasMessageContaining("order");
        }
    }

    public void packingKeepsValues() {
        byte[] packed = new byte[8];
        world.pack(swapped(200, 7), 2, MPI.INT, packed, 0);
        int[] array = new int[2];
        IntBuffer typed = swapped(0, 0);
        world.unpack(packed, 0, array, 2, MPI.INT);
        world.unpack(packed, 0, typed, 2, MPI.INT);
        assertThat(array).containsExactly(200, 7);
        assertThat(typed).isEqualTo(direct(200, 7));
    }

    public void everyWayToCompleteDeliversAStagedReceive() {
        List<Consumer<Request>> ways = List.of(
                Request::waitFor,
                Request::waitStatus,
                request -> pollFor(request::testStatus),
                request -> pollFor(request::getStatus),
                request -> Request.waitAll(new Request[] {request}),
                request -> Request.waitAny(new Request[] {request}),
                request -> Request.waitSome(new Request[] {request}));
        for (Consumer<Request> complete : ways) {
            IntBuffer got = hidden(-1, -1);
            Request receive = world.iRecv(got, 2, MPI.INT, left, 0);
            world.send(new int[] {me}, 1, MPI.INT, right, 0);
            complete.accept(receive);
            assertThat(got).isEqualTo(direct(left, -1));
            receive.free();
        }
        IntBuffer got = hidden(-1);
        world.iRecv(got, 1, MPI.INT, left, 0).free();
        world.barrier();
        world.send(new int[] {me}, 1, MPI.INT, right, 0);
        pass(new int[1], 1, MPI.INT, new int[1], 1, MPI.INT);
        assertThat(got.get(0)).isEqualTo(left);
    }

    public void stagedReceivesMayInterleaveInOneBuffer() {
        Datatype evens = committed(Datatype.createVector(2, 1, 2, MPI.INT));
        IntBuffer got = hidden(0, 0, 0, 0);
        Request[] receives = {world.iRecv(got, 1, evens, left, 0), world.iRecv(got.slice(1, 3), 1, evens, left, 1)};
        world.send(new int[] {1, 3}, 2, MPI.INT, right, 0);
        world.send(new int[] {2, 4}, 2, MPI.INT, right, 1);
        Request.waitAll(receives);
        assertThat(got).isEqualTo(direct(1, 2, 3, 4));
    }

    public void aPersistentRequestStagesAtEachStart() {
        int[] values = new int[1];
        IntBuffer got = hidden(0);
        Prequest[] both = {
            world.recvInit(got, 1, MPI.INT, left, 0),
            world.sendInit(IntBuffer.wrap(values).asReadOnlyBuffer(), 1, MPI.INT, right, 0)
        };
        for (int round = 1; round < 4; round++) {
            values[0] = 10 * round + me;
            Prequest.startAll(both);
            Request.waitAll(both);
            assertThat(got.get(0)).isEqualTo(10 * round + left);
        }
    }

    public void collectivesStageTheirBlocks() {
        IntBuffer got = hidden(ints(2 * size, i -> -1));
        int[] ones = ints(size, rank -> 1);
        int[] odds = ints(size, rank -> 2 * rank + 1);
        world.iAllGatherv(IntBuffer.wrap(new int[] {me}).asReadOnlyBuffer(), 1, MPI.INT, got, ones, odds, MPI.INT)
                .waitFor();
        assertThat(got).isEqualTo(direct(ints(2 * size, i -> i % 2 == 0 ? -1 : i / 2)));

        IntBuffer copy = me == 0 ? got.asReadOnlyBuffer() : hidden(0, 0);
        world.bcast(copy, 2, MPI.INT, 0);
        assertThat(copy.slice(0, 2)).isEqualTo(direct(-1, 0));
    }

    private static IntBuffer swapped(int... values) {
        return ByteBuffer.allocateDirect(4 * values.length)
                .order(SWAPPED)
                .asIntBuffer()
                .put(0, values);
    }

    /** A view of a heap ByteBuffer, which does not reveal its array. */
    private static IntBuffer hidden(int... values) {
        return hidden(ByteOrder.nativeOrder(), values);
    }

    private static IntBuffer hidden(ByteOrder order, int[] values) {
        return ByteBuffer.allocate(4 * values.length).order(order).asIntBuffer().put(0, values);
    }
}
