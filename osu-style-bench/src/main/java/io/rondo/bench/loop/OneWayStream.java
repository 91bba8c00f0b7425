package io.rondo.bench.loop;

import io.rondo.bench.buffer.Part;
import io.rondo.bench.buffer.Storage;
import java.util.List;
import mpi.Comm;
import mpi.MPI;

/** The leader sends a window of messages, and its partner acknowledges them. */
public final class OneWayStream extends SerialLoop {
    public static final int ACKNOWLEDGEMENT_BYTES = 4;
    private static final int ACKNOWLEDGEMENT_TAG = 101;

    private final Comm comm;
    private final Pair pair;
    private final Burst burst;
    private final Object acknowledgement;

    public OneWayStream(Comm comm, Pair pair, Burst burst, Storage acknowledgement) {
        this.comm = comm;
        this.pair = pair;
        this.burst = burst;
        this.acknowledgement = acknowledgement.handle();
    }

    @Override
    public boolean isTimed() {
        return pair.leads();
    }

    @Override
    public List<Part> sent(int round) {
        return pair.leads() ? burst.parts(bytes, round, pair.rank()) : List.of();
    }

    @Override
    public List<Part> received(int round) {
        return pair.leads() ? List.of() : burst.parts(bytes, round, pair.partner());
    }

    @Override
    double iterate() {
        int partner = pair.partner();
        if (!pair.leads()) {
            burst.receive(comm, (int) bytes, partner);
            burst.await();
            comm.send(acknowledgement, ACKNOWLEDGEMENT_BYTES, MPI.BYTE, partner, ACKNOWLEDGEMENT_TAG);
            return 0;
        }
        long start = System.nanoTime();
        burst.send(comm, (int) bytes, partner);
        burst.await();
        comm.recv(acknowledgement, ACKNOWLEDGEMENT_BYTES, MPI.BYTE, partner, ACKNOWLEDGEMENT_TAG);
        return (double) (System.nanoTime() - start);
    }
}
