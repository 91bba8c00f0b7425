package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.Status;

/** Transfers of more than Linux moves in one system call, on one rank. */
final class HugeFileCases extends Cases {
    public void aTransferMayExceedTwoGibibytes() {
        int[] block = dataOf(0, 1 << 18);
        Datatype repeated = committed(Datatype.createVector(2050, block.length, 0, MPI.INT));
        try (File file = new File(world, "huge", MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE)) {
            Status status = file.writeAll(block, 1, repeated);
            assertThat(status.getElementsX(MPI.BYTE).getCount()).isEqualTo(2050L << 20);
            assertThat(file.getSize()).isEqualTo(2050L << 20);

            ByteBuffer all = MPI.newByteBuffer(Integer.MAX_VALUE - 7);
            assertThat(file.readAt(1 << 20, all, all.capacity(), MPI.BYTE).getCount(MPI.BYTE))
                    .isEqualTo(all.capacity());
            assertThat(all.getInt(all.capacity() - 4)).isEqualTo(block[block.length - 3]);
        }
    }
}
