package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.stream.IntStream;
import mpi.MPI;
import mpi.Status;

/** A message of more than 2 GiB between two ranks. */
final class HugeCases extends Cases {
    private static final int LONGS = 300_000_000;

    public void aLongArrayOfMoreThanTwoGibibytesArrives() {
        long[] data = new long[LONGS];
        if (me == 0) {
            Arrays.setAll(data, i -> ~i);
            world.send(data, LONGS, MPI.LONG, 1, 0);
            return;
        }
        Status status = world.recv(data, LONGS, MPI.LONG, 0, 0);
        assertThat(status.getCount(MPI.LONG)).isEqualTo(LONGS);
        assertThat(status.getCount(MPI.BYTE)).isEqualTo(MPI.UNDEFINED);
        assertThat(status.getElementsX(MPI.BYTE).getCount()).isEqualTo(8L * LONGS);
        assertThat(IntStream.range(0, LONGS).filter(i -> data[i] != ~i).findFirst())
                .isEmpty();
    }
}
