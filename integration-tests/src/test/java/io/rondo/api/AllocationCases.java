package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import mpi.MPI;

/** Blocking sends and small collectives allocate nothing but a Status. Run without escape analysis, which could hide an allocation. */
final class AllocationCases extends Cases {
    private static final int ROUNDS = 100;
    private static final int TRIES = 8;
    private static final int STATUS_BYTES = 48;

    /** Less than the smallest object, so that only what happens rarely, such as a pool's growth, can pass. */
    private static final int SLACK_BYTES = 8;

    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private final List<Object> buffers = List.of(new int[8], MPI.newIntBuffer(8));
    private final int[] other = new int[8];

    public void pointToPoint() {
        for (Object buffer : buffers) {
            assertAllocatesAtMost(STATUS_BYTES, () -> pingPong(buffer, 2));
            assertAllocatesAtMost(STATUS_BYTES, () -> world.sendRecvReplace(buffer, 2, MPI.INT, right, 0, left, 0));
        }
    }

    public void everyProtocol() {
        for (Object buffer : List.of(new int[LARGE], MPI.newIntBuffer(LARGE))) {
            for (int count : new int[] {LARGE / 20, LARGE / 5, LARGE}) {
                assertAllocatesAtMost(STATUS_BYTES, () -> pingPong(buffer, count));
            }
        }
    }

    public void collectives() {
        for (Object buffer : buffers) {
            assertAllocatesAtMost(0, () -> {
                world.barrier();
                world.bcast(buffer, 2, MPI.INT, 0);
                world.allReduce(buffer, other, 2, MPI.INT, MPI.MAX);
                world.allToAll(buffer, 2, MPI.INT, other, 2, MPI.INT);
            });
        }
    }

    private void pingPong(Object buffer, int count) {
        if (me == 0) {
            world.send(buffer, count, MPI.INT, 1, 0);
        }
        world.recv(buffer, count, MPI.INT, 1 - me, 0);
        if (me == 1) {
            world.send(buffer, count, MPI.INT, 0, 0);
        }
    }

    /** The best of several tries counts, since timing decides when a class is first loaded or a pool grows. */
    private void assertAllocatesAtMost(int bytesPerRound, Runnable round) {
        long least = Long.MAX_VALUE;
        for (int i = 0; i < TRIES; i++) {
            least = Math.min(least, allocatedPerRound(round));
        }
        assertThat(least).isLessThan(bytesPerRound + SLACK_BYTES);
    }

    private long allocatedPerRound(Runnable round) {
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < ROUNDS; i++) {
            round.run();
        }
        return (threads.getCurrentThreadAllocatedBytes() - before) / ROUNDS;
    }
}
