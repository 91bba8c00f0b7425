package io.rondo.bench.loop;

import io.rondo.bench.buffer.Content;
import io.rondo.bench.buffer.Part;
import io.rondo.bench.buffer.Storage;
import java.util.List;
import java.util.function.Supplier;
import mpi.Comm;
import mpi.MPI;

/** A blocking send there and one back. An iteration's time is half the round trip. */
public final class PingPong extends SerialLoop {
    private final Comm comm;
    private final Pair pair;
    private final Storage out;
    private final Storage in;

    public PingPong(Comm comm, Pair pair, Supplier<Storage> buffers) {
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
    public List<Part> sent(int round) {
        return List.of(new Part(out, 0, bytes, Content.of(round, pair.rank(), 0)));
    }

    @Override
    public List<Part> received(int round) {
        return List.of(new Part(in, 0, bytes, Content.of(round, pair.partner(), 0)));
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
