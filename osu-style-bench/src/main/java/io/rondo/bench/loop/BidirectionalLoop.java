package io.rondo.bench.loop;

import io.rondo.bench.buffer.BufferRange;
import java.util.List;
import mpi.Comm;

/** Both ranks post a window of receives, send a window of messages, and wait for both. */
public final class BidirectionalLoop extends SerialLoop {
    private final Comm comm;
    private final RankPair pair;
    private final MessageWindow out;
    private final MessageWindow in;

    public BidirectionalLoop(Comm comm, RankPair pair, MessageWindow out, MessageWindow in) {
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
    public List<BufferRange> sent(int round) {
        return out.parts(bytes, round, pair.rank());
    }

    @Override
    public List<BufferRange> received(int round) {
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
