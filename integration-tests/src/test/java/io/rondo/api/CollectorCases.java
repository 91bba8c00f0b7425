package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import mpi.MPI;
import mpi.Request;

/** A peer reads an array where it lies, so these cases have the collector move it, and reuse its old place. */
final class CollectorCases extends Cases {
    private static final int ROUNDS = 40;

    private volatile int[] garbage = {};

    public void anArrayMovesBetweenItsOfferAndItsReceive() {
        for (int round = 0; round < 3; round++) {
            int[] sent = numbers(me, round);
            Request send = world.iSend(sent, LARGE, MPI.INT, right, 0);
            System.gc();
            for (int i = 0; i < 100; i++) {
                litter();
            }
            world.barrier();
            receiveAndCheck(round);
            send.waitFor();
        }
    }

    public void arraysMoveWhileTheyAreRead() throws InterruptedException {
        Thread litterer = new Thread(() -> {
            while (!Thread.interrupted()) {
                litter();
            }
        });
        litterer.start();
        for (int round = 0; round < ROUNDS; round++) {
            Request send = world.iSend(numbers(me, round), LARGE, MPI.INT, right, 0);
            receiveAndCheck(round);
            send.waitFor();
        }
        litterer.interrupt();
        litterer.join();
    }

    private void receiveAndCheck(int round) {
        int[] received = new int[LARGE];
        world.recv(received, LARGE, MPI.INT, left, 0);
        assertThat(Arrays.mismatch(received, numbers(left, round)))
                .as("first wrong element")
                .isEqualTo(-1);
    }

    private void litter() {
        garbage = new int[LARGE / 2];
        Arrays.fill(garbage, -1);
    }

    private static int[] numbers(int rank, int round) {
        int[] numbers = new int[LARGE];
        Arrays.setAll(numbers, index -> index + 7 * rank + 31 * round);
        return numbers;
    }
}
