package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import mpi.Datatype;
import mpi.File;
import mpi.Info;
import mpi.MPI;
import mpi.Request;

/** Runs without the right to override permissions, where the folder {@code small} is a file system of 1 MiB. */
final class FileFaultCases extends Cases {
    private static final int SCRATCH = MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE;

    public void aFullDiskIsAnErrorOnEveryRank() {
        int[] ints = new int[400_000];
        Info info = new Info();
        info.set("cb_buffer_size", "65536");
        try (File file = new File(world, "small/full", SCRATCH, info)) {
            assertRaises(MPI.ERR_NO_SPACE, () -> file.preallocate(4 << 20));
            assertRaises(MPI.ERR_NO_SPACE, () -> file.writeAll(ints, me == 1 ? ints.length : 0, MPI.INT));
            assertRaises(
                    MPI.ERR_NO_SPACE,
                    () -> file.iWriteAt(0, ints, ints.length, MPI.INT).waitFor());
            file.setSize(0);
            file.setView(4L * me, MPI.INT, committed(Datatype.createResized(MPI.INT, 0, 4 * size)), "native");
            assertRaises(MPI.ERR_NO_SPACE, () -> file.writeAll(ints, ints.length, MPI.INT));
            file.setSize(0);
            file.writeAtAll(0, dataOf(me, 100), 100, MPI.INT);
            file.readAtAll(0, ints, 100, MPI.INT);
            assertThat(ints).startsWith(dataOf(me, 100));
        }
    }

    public void aWriteThatNobodyWaitsForFailsTheNextSync() {
        try (File file = new File(world, "small/freed", SCRATCH)) {
            if (me == 1) {
                file.iWrite(new byte[2 << 20], 2 << 20, MPI.BYTE).free();
            }
            file.setSize(0);
            assertRaises(MPI.ERR_ARG, () -> file.seek(-1, MPI.SEEK_SET));
            assertRaises(MPI.ERR_NO_SPACE, file::sync);
            Request[] awaited = {file.iWrite(new byte[2 << 20], 2 << 20, MPI.BYTE)};
            assertRaises(MPI.ERR_IN_STATUS, () -> Request.waitAll(awaited));
        }
    }

    public void aDeniedFileIsAnErrorOnEveryRank() throws IOException {
        if (me == 0) {
            Files.setPosixFilePermissions(Files.createFile(Path.of("small/denied")), Set.of());
        }
        assertRaises(MPI.ERR_ACCESS, () -> new File(world, "small/denied", MPI.MODE_RDONLY));
    }
}
