package io.rondo.bench.loop;

import io.rondo.bench.buffer.Part;
import java.util.List;
import mpi.Comm;

/** Both ranks post a window of receives, send a window of messages, and wait for both. */
public final class TwoWayStream extends SerialLoop {
    private final Comm comm;
    private final Pair pair;
    private final Burst out;
    private final Burst in;

    public TwoWayStream(Comm comm, Pair pair, Burst out, Burst in) {
        this.comm = comm;
        this.pair = pair;
        this.out = out;
        this.in = in;
    }

    @Override
    public boolean isTimed() {
        return pair.leads();
    }

    @Override
    public List<Part> sent(int round) {
        return out.parts(bytes, round, pair.rank());
    }

    @Override
    public List<Part> received(int round) {
        return in.parts(bytes, round, pair.partner());
    }

    @Override
    double iterate() {
        long start = System.nanoTime();
        in.receive(comm, (int) bytes, pair.partner());
        out.send(comm, (int) bytes, pair.partner());
        out.await();
        in.await();
        return (double) (System.nanoTime() - start);
    }
}
