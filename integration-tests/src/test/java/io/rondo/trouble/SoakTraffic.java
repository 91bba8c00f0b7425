package io.rondo.trouble;

import java.nio.LongBuffer;
import java.util.Random;
import java.util.function.IntToLongFunction;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpi.Status;

/** One thread's share of a soak: rounds of random, checked traffic on a communicator of its own. */
final class SoakTraffic {
    private static final int MOST_LONGS = 1 << 17;

    private final Intracomm comm;
    private final int rank;
    private final int size;

    /** Draws the same numbers on every rank. */
    private final Random plan;

    private final LongBuffer directOut = MPI.newLongBuffer(MOST_LONGS);
    private final LongBuffer directIn = MPI.newLongBuffer(MOST_LONGS);
    private final LongBuffer heapOut = LongBuffer.allocate(MOST_LONGS);
    private final LongBuffer heapIn = LongBuffer.allocate(MOST_LONGS);
    private long round;

    SoakTraffic(Intracomm comm, int seed) {
        this.comm = comm;
        this.rank = comm.getRank();
        this.size = comm.getSize();
        this.plan = new Random(seed);
    }

    /** Runs until rank 0's clock passes the deadline, and returns the number of rounds. */
    long run(long deadlineNanos) {
        boolean[] more = {true};
        while (more[0]) {
            round++;
            int count = plan.nextInt(1 << plan.nextInt(18));
            boolean direct = (plan.nextInt() >>> (rank % Integer.SIZE) & 1) == 0;
            LongBuffer out = direct ? directOut : heapOut;
            LongBuffer in = plan.nextBoolean() == direct ? directIn : heapIn;
            switch (plan.nextInt(8)) {
                case 0 -> allReduce(out, in, count);
                case 1 -> bcast(in, count, plan.nextInt(size));
                case 2 -> allToAll(out, in, count / size);
                case 3 -> splitAndCount(1 + plan.nextInt(3));
                default -> shift(out, in, count, plan.nextInt(size));
            }
            more[0] = System.nanoTime() < deadlineNanos;
            comm.bcast(more, 1, MPI.BOOLEAN, 0);
        }
        return round;
    }

    private void shift(LongBuffer out, LongBuffer in, int count, int distance) {
        int tag = (int) (round & Integer.MAX_VALUE);
        int source = (rank + size - distance) % size;
        fill(out, count);
        Request send = plan.nextBoolean()
                ? comm.iSend(out, count, MPI.LONG, (rank + distance) % size, tag)
                : comm.isSend(out, count, MPI.LONG, (rank + distance) % size, tag);
        Status status = comm.recv(in, MOST_LONGS, MPI.LONG, plan.nextBoolean() ? source : MPI.ANY_SOURCE, tag);
        send.waitFor();
        require(status.getSource() == source && status.getCount(MPI.LONG) == count, "the status of a receive");
        verify("a message", in, count, i -> value(source, i));
    }

    private void allReduce(LongBuffer out, LongBuffer in, int count) {
        fill(out, count);
        comm.iAllReduce(out, in, count, MPI.LONG, MPI.SUM).waitFor();
        // A value is linear in the rank, so the sum over all ranks has a closed form.
        verify(
                "allReduce",
                in,
                count,
                i -> size * value(0, i) + (value(1, i) - value(0, i)) * (size * (size - 1L) / 2));
    }

    private void bcast(LongBuffer buffer, int count, int root) {
        fill(buffer, count);
        comm.bcast(buffer, count, MPI.LONG, root);
        verify("bcast", buffer, count, i -> value(root, i));
    }

    private void allToAll(LongBuffer out, LongBuffer in, int each) {
        fill(out, each * size);
        comm.allToAll(out, each, MPI.LONG, in, each, MPI.LONG);
        verify("allToAll", in, each * size, i -> value(i / each, rank * each + i % each));
    }

    private void splitAndCount(int colors) {
        Intracomm part = comm.split(rank % colors, rank);
        int[] members = {1};
        part.allReduce(members, 1, MPI.INT, MPI.SUM);
        require(members[0] == (size - rank % colors + colors - 1) / colors, "the members of a split");
        part.free();
    }

    private long value(int sender, int index) {
        return (round * 0x9E3779B97F4A7C15L + index) * 0xC2B2AE3D27D4EB4FL + sender * 0x165667B19E3779F9L;
    }

    private void fill(LongBuffer buffer, int count) {
        for (int i = 0; i < count; i++) {
            buffer.put(i, value(rank, i));
        }
    }

    private void verify(String what, LongBuffer buffer, int count, IntToLongFunction expected) {
        for (int i = 0; i < count; i++) {
            require(buffer.get(i) == expected.applyAsLong(i), what);
        }
    }

    private void require(boolean right, String what) {
        if (!right) {
            System.err.println("rank " + rank + ", round " + round + ": " + what + " is wrong");
            comm.abort(1);
        }
    }
}
