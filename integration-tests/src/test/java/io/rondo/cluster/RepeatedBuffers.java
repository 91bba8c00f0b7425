package io.rondo.cluster;

import java.nio.IntBuffer;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;

/** Two ranks swap the halves of their direct buffers again and again, through a new slice each time, and check them. */
public final class RepeatedBuffers {
    static final int ROUNDS = 20;

    private static final int HALF = 128 << 10;

    private RepeatedBuffers() {}

    public static void main(String[] args) {
        MPI.Init(args);
        Intracomm world = MPI.COMM_WORLD;
        int peer = 1 - world.getRank();
        IntBuffer out = MPI.newIntBuffer(2 * HALF);
        IntBuffer in = MPI.newIntBuffer(2 * HALF);
        for (int round = 0; round < ROUNDS; round++) {
            int start = round % 2 * HALF;
            int mark = 2 * round;
            out.put(
                    start,
                    IntStream.range(0, HALF)
                            .map(i -> i + mark + world.getRank())
                            .toArray());
            world.sendRecv(MPI.slice(out, start), HALF, MPI.INT, peer, 0, MPI.slice(in, start), HALF, MPI.INT, peer, 0);
            if (!IntStream.range(0, HALF).allMatch(i -> in.get(start + i) == i + mark + peer)) {
                throw new AssertionError("wrong data in round " + round);
            }
        }
        MPI.Finalize();
    }
}
