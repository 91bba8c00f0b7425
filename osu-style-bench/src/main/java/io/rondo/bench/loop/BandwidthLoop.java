package io.rondo.bench.loop;

import io.rondo.bench.buffer.BufferRange;
import io.rondo.bench.buffer.MessageBuffer;
import java.util.List;
import mpi.Comm;
import mpi.MPI;

/** The leader sends a window of messages, and its partner acknowledges them. */
public final class BandwidthLoop extends SerialLoop {
    public static final int ACKNOWLEDGEMENT_BYTES = 4;
    private static final int ACKNOWLEDGEMENT_TAG = 101;

    private final Comm comm;
    private final RankPair pair;
    private final MessageWindow window;
    private final Object acknowledgement;

    public BandwidthLoop(Comm comm, RankPair pair, MessageWindow window, MessageBuffer acknowledgement) {
        this.comm = comm;
        this.pair = pair;
        this.window = window;
        this.acknowledgement = acknowledgement.handle();
    }

    @Override
    public boolean isTimed() {
        return pair.leads();
    }

    @Override
    public List<BufferRange> sent(int round) {
        return pair.leads() ? window.parts(bytes, round, pair.rank()) : List.of();
    }

    @Override
    public List<BufferRange> received(int round) {
        return pair.leads() ? List.of() : window.parts(bytes, round, pair.partner());
    }

    @Override
    double iterate() {
        int partner = pair.partner();
        if (!pair.leads()) {
            window.receive(comm, (int) bytes, partner);
            window.await();
            comm.send(acknowledgement, ACKNOWLEDGEMENT_BYTES, MPI.BYTE, partner, ACKNOWLEDGEMENT_TAG);
            return 0;
        }
        long start = System.nanoTime();
        window.send(comm, (int) bytes, partner);
        window.await();
        comm.recv(acknowledgement, ACKNOWLEDGEMENT_BYTES, MPI.BYTE, partner, ACKNOWLEDGEMENT_TAG);
        return (double) (System.nanoTime() - start);
    }
}
