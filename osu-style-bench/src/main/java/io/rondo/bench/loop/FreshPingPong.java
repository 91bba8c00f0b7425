package io.rondo.bench.loop;

import io.rondo.bench.buffer.MessageBuffer;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import mpi.Comm;
import mpi.MPI;

/**
 * A ping-pong between ranks 0 and 1 in which the sender first writes its data and the receiver then reads it, as
 * programs do. One byte of each cache line is touched: that moves the lines as a full pass would, and costs the same in
 * Java and C. An iteration's time is half the round trip, with the writing and reading.
 */
public final class FreshPingPong extends SerialLoop {
    private static final int CACHE_LINE = 64;

    private final Comm comm;
    private final int partner;
    private final Object out;
    private final Object in;
    private byte stamp;

    /** The buffers are byte arrays or byte buffers. */
    public FreshPingPong(Comm comm, Supplier<MessageBuffer> buffers) {
        this.comm = comm;
        this.partner = 1 - comm.getRank();
        this.out = buffers.get().handle();
        this.in = buffers.get().handle();
    }

    @Override
    public boolean isTimed() {
        return partner == 1;
    }

    @Override
    double iterate() {
        stamp++;
        if (!isTimed()) {
            receiveAndRead((int) bytes);
            writeAndSend((int) bytes);
            return 0;
        }
        long start = System.nanoTime();
        writeAndSend((int) bytes);
        receiveAndRead((int) bytes);
        return (System.nanoTime() - start) / 2.0;
    }

    private void writeAndSend(int count) {
        if (out instanceof byte[] array) {
            for (int i = 0; i < count; i += CACHE_LINE) {
                array[i] = stamp;
            }
        } else if (out instanceof ByteBuffer buffer) {
            for (int i = 0; i < count; i += CACHE_LINE) {
                buffer.put(i, stamp);
            }
        }
        comm.send(out, count, MPI.BYTE, partner, 1);
    }

    private void receiveAndRead(int count) {
        comm.recv(in, count, MPI.BYTE, partner, 1);
        int wrongBits = 0;
        if (in instanceof byte[] array) {
            for (int i = 0; i < count; i += CACHE_LINE) {
                wrongBits |= array[i] ^ stamp;
            }
        } else if (in instanceof ByteBuffer buffer) {
            for (int i = 0; i < count; i += CACHE_LINE) {
                wrongBits |= buffer.get(i) ^ stamp;
            }
        }
        if (wrongBits != 0) {
            throw new IllegalStateException("a message of " + count + " bytes arrived with wrong data");
        }
    }
}
