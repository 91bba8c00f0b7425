package io.rondo.bench.loop;

import io.rondo.bench.buffer.BufferRange;
import io.rondo.bench.buffer.MessageBuffer;
import io.rondo.bench.buffer.TestPattern;
import java.util.List;
import java.util.function.Supplier;
import mpi.Comm;
import mpi.MPI;

/** A blocking send there and one back. An iteration's time is half the round trip. */
public final class PingPong extends SerialLoop {
    private final Comm comm;
    private final RankPair pair;
    private final MessageBuffer out;
    private final MessageBuffer in;

    public PingPong(Comm comm, RankPair pair, Supplier<MessageBuffer> buffers) {
        this.comm = comm;
        this.pair = pair;
        this.out = buffers.get();
        this.in = buffers.get();
    }

    @Override
    public boolean isTimed() {
        return pair.leads();
    }

    @Override
    public List<BufferRange> sent(int round) {
        return List.of(new BufferRange(out, 0, bytes, TestPattern.of(round, pair.rank(), 0)));
    }

    @Override
    public List<BufferRange> received(int round) {
        return List.of(new BufferRange(in, 0, bytes, TestPattern.of(round, pair.partner(), 0)));
    }

    @Override
    double iterate() {
        return bounce(1);
    }

    double bounce(int tag) {
        Object source = out.handle();
        Object target = in.handle();
        int count = (int) bytes;
        int partner = pair.partner();
        if (!pair.leads()) {
            comm.recv(target, count, MPI.BYTE, partner, tag);
            comm.send(source, count, MPI.BYTE, partner, tag);
            return 0;
        }
        long start = System.nanoTime();
        comm.send(source, count, MPI.BYTE, partner, tag);
        comm.recv(target, count, MPI.BYTE, partner, tag);
        return (System.nanoTime() - start) / 2.0;
    }
}
