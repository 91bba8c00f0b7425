package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.Status;

/** Transfers of more than 2 GiB, on rank 0. They need no room, since the file is a hole in a tmpfs, and writes go nowhere. */
final class HugeFileCases extends Cases {
    private static final int MEBIBYTES = 2050;

    public void aTransferMayExceedTwoGibibytes() throws IOException {
        if (me != 0) {
            return;
        }
        Path sparse = Files.createTempFile(Path.of("/dev/shm"), "rondo-test", null);
        int[] last = dataOf(0, 1 << 18);
        int[] block = new int[last.length];
        Datatype repeated = committed(Datatype.createVector(MEBIBYTES, block.length, 0, MPI.INT));
        try (File file = new File(MPI.COMM_SELF, sparse.toString(), MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
                File sink = new File(MPI.COMM_SELF, "/dev/null", MPI.MODE_WRONLY);
                FileChannel channel = FileChannel.open(sparse)) {
            file.writeAt((MEBIBYTES - 1L) << 20, last, last.length, MPI.INT);
            assertAllMoved(file.readAll(block, 1, repeated));
            assertThat(block).isEqualTo(last);
            assertAllMoved(sink.writeAll(block, 1, repeated));

            // Linux takes a page less than this in one system call.
            ByteBuffer mapped = channel.map(FileChannel.MapMode.READ_ONLY, 0, Integer.MAX_VALUE);
            assertThat(sink.write(mapped, Integer.MAX_VALUE, MPI.BYTE).getCount(MPI.BYTE))
                    .isEqualTo(Integer.MAX_VALUE);
            assertThat(sink.getPosition()).isEqualTo(((long) MEBIBYTES << 20) + Integer.MAX_VALUE);
        }
    }

    private static void assertAllMoved(Status status) {
        assertThat(status.getElementsX(MPI.BYTE).getCount()).isEqualTo((long) MEBIBYTES << 20);
    }
}
