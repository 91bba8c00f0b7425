package io.rondo.bench.loop;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;

/**
 * A ping-pong of every second double between ranks 0 and 1: as a vector type, or packed by hand into a buffer of the
 * same kind. The size counts the bytes that travel, and an iteration's time is half the round trip.
 */
public final class StridedPingPong extends SerialLoop {
    private static final int STRIDE = 2;

    private final Comm comm;
    private final int partner;
    private final boolean byHand;
    private final Object out;
    private final Object in;
    private final Object packed;
    private Datatype vector = vector(0);
    private int count;

    public StridedPingPong(Comm comm, long largest, boolean arrays, boolean byHand) {
        int most = Math.toIntExact(largest / Double.BYTES);
        this.comm = comm;
        this.partner = 1 - comm.getRank();
        this.byHand = byHand;
        this.out = doubles(STRIDE * most, arrays);
        this.in = doubles(STRIDE * most, arrays);
        this.packed = doubles(most, arrays);
    }

    @Override
    public void resize(long size) {
        count = (int) (size / Double.BYTES);
        vector.free();
        vector = vector(count);
    }

    @Override
    public boolean isTimed() {
        return partner == 1;
    }

    @Override
    double iterate() {
        if (!isTimed()) {
            receive();
            send();
            return 0;
        }
        long start = System.nanoTime();
        send();
        receive();
        return (System.nanoTime() - start) / 2.0;
    }

    private void send() {
        if (byHand) {
            pack();
            comm.send(packed, count, MPI.DOUBLE, partner, 1);
        } else {
            comm.send(out, 1, vector, partner, 1);
        }
    }

    private void receive() {
        if (byHand) {
            comm.recv(packed, count, MPI.DOUBLE, partner, 1);
            unpack();
        } else {
            comm.recv(in, 1, vector, partner, 1);
        }
    }

    private void pack() {
        if (out instanceof double[] from && packed instanceof double[] to) {
            for (int i = 0; i < count; i++) {
                to[i] = from[STRIDE * i];
            }
        } else if (out instanceof DoubleBuffer from && packed instanceof DoubleBuffer to) {
            for (int i = 0; i < count; i++) {
                to.put(i, from.get(STRIDE * i));
            }
        }
    }

    private void unpack() {
        if (packed instanceof double[] from && in instanceof double[] to) {
            for (int i = 0; i < count; i++) {
                to[STRIDE * i] = from[i];
            }
        } else if (packed instanceof DoubleBuffer from && in instanceof DoubleBuffer to) {
            for (int i = 0; i < count; i++) {
                to.put(STRIDE * i, from.get(i));
            }
        }
    }

    private static Datatype vector(int blocks) {
        Datatype type = Datatype.createVector(blocks, 1, STRIDE, MPI.DOUBLE);
        type.commit();
        return type;
    }

    private static Object doubles(int length, boolean array) {
        return array
                ? new double[length]
                : ByteBuffer.allocateDirect(Math.multiplyExact(length, Double.BYTES))
                        .order(ByteOrder.nativeOrder())
                        .asDoubleBuffer();
    }
}
