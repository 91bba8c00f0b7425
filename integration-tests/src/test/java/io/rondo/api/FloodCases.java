package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import mpi.MPI;
import mpi.Request;

/** Very many messages between two ranks, in a small heap. */
final class FloodCases extends Cases {
    public void outstandingSendsCanBeReceivedInReverse() {
        int count = 100_000;
        int[] value = new int[1];
        if (me == 0) {
            Request[] sends = new Request[count];
            Arrays.setAll(sends, tag -> world.iSend(new int[] {tag}, 1, MPI.INT, 1, tag));
            Request.waitAll(sends);
            return;
        }
        for (int tag = count - 1; tag >= 0; tag--) {
            world.recv(value, 1, MPI.INT, 0, tag);
            assertThat(value[0]).isEqualTo(tag);
        }
    }

    public void aSenderCannotOutrunItsReceiversMemory() {
        int count = Integer.getInteger("messages");
        int[] value = new int[1];
        int misplaced = 0;
        for (int i = 0; i < count; i++) {
            if (me == 0) {
                value[0] = i;
                world.send(value, 1, MPI.INT, 1, 0);
            } else {
                world.recv(value, 1, MPI.INT, 0, 0);
                misplaced += value[0] == i ? 0 : 1;
            }
        }
        assertThat(misplaced).isZero();
    }
}
