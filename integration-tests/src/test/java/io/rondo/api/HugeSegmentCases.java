package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.IntBuffer;
import mpi.MPI;

/** A {@code MemorySegment} of more than 2 GiB between two ranks: of a confined arena on one, of a shared one on the other. */
final class HugeSegmentCases extends Cases {
    private static final int INTS = 550_000_000;

    public void aSegmentOfMoreThanTwoGibibytesArrives() throws Exception {
        try (AutoCloseable arena = Foreign.arena(me == 0 ? "ofConfined" : "ofShared")) {
            Object data = Foreign.allocate(arena, INTS);
            for (int i = INTS - 1; me == 0 && i >= 0; i -= 100_003) {
                intAt(data, i).put(~i);
            }
            world.bcast(data, INTS, MPI.INT, 0);
            for (int i = INTS - 1; i >= 0; i -= 100_003) {
                assertThat(intAt(data, i).get()).isEqualTo(~i);
            }
        }
    }

    private static IntBuffer intAt(Object segment, int index) {
        return Foreign.asInts(Foreign.call(segment, "asSlice", 4L * index, 4L));
    }
}
