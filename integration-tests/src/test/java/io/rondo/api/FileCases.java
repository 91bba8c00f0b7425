package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import mpi.Datatype;
import mpi.File;
import mpi.FileView;
import mpi.Group;
import mpi.Info;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpi.Status;

/** What the random trials of files leave out: modes, mistakes, threads and odd views. It needs two ranks or more. */
final class FileCases extends Cases {
    private static final int CREATE = MPI.MODE_CREATE | MPI.MODE_RDWR;
    private static final int SCRATCH = CREATE | MPI.MODE_DELETE_ON_CLOSE;

    private final int[] one = {me};

    public void aFileThatCannotBeOpenedFailsOnEveryRank() {
        for (int mode : new int[] {
            0,
            -1,
            512 | MPI.MODE_RDWR,
            MPI.MODE_RDONLY | MPI.MODE_WRONLY,
            MPI.MODE_RDONLY | MPI.MODE_CREATE,
            MPI.MODE_RDONLY | MPI.MODE_EXCL,
            MPI.MODE_RDWR | MPI.MODE_SEQUENTIAL
        }) {
            assertRaises(MPI.ERR_AMODE, () -> new File(world, "never", mode));
        }
        assertRaises(MPI.ERR_NOT_SAME, () -> new File(world, "never", me == 1 ? SCRATCH : CREATE));
        assertThat(assertRaises(MPI.ERR_NO_SUCH_FILE, () -> new File(world, "never", MPI.MODE_RDONLY)))
                .hasMessageContaining("\"never\"")
                .hasMessageContaining("cannot open it");
        assertRaises(MPI.ERR_NO_SUCH_FILE, () -> File.delete("never"));
        for (String name : List.of(".", "x".repeat(300), "x".repeat(5000), "a\0b")) {
            assertRaises(MPI.ERR_BAD_FILE, () -> new File(world, name, MPI.MODE_RDONLY));
        }
        String name = "größe ✓";
        new File(world, name, CREATE | MPI.MODE_EXCL).close();
        assertRaises(MPI.ERR_FILE_EXISTS, () -> new File(world, name, CREATE | MPI.MODE_EXCL));
        assertRaises(MPI.ERR_NO_SUCH_FILE, () -> new File(world, me == 1 ? "never" : name, MPI.MODE_RDONLY));
        new File(world, name, MPI.MODE_RDONLY | MPI.MODE_DELETE_ON_CLOSE).close();
        assertRaises(MPI.ERR_NO_SUCH_FILE, () -> File.delete(name, MPI.INFO_NULL));

        Intracomm half = world.split(Math.min(me, 1), 0);
        Intercomm both = world.createIntercomm(half, 0, me == 0 ? 1 : 0, 0);
        assertRaises(MPI.ERR_COMM, () -> new File(both, "never", CREATE));
        both.free();
        half.free();
        assertRaises(MPI.ERR_COMM, () -> new File(half, "never", CREATE));
    }

    public void modesLimitWhatMayBeDone() {
        try (File file = new File(world, "modes", MPI.MODE_CREATE | MPI.MODE_WRONLY)) {
            file.writeOrdered(one, 1, MPI.INT);
            assertRaises(MPI.ERR_ACCESS, () -> file.read(one, 1, MPI.INT));
        }
        try (File file = new File(world, "modes", MPI.MODE_RDWR | MPI.MODE_APPEND)) {
            assertThat(List.of(file.getPosition(), file.getPositionShared())).containsOnly(4L * size);
            file.writeOrdered(new int[] {size + me}, 1, MPI.INT);
            file.writeAtAll(0, new int[1], me == 0 ? 1 : 0, MPI.INT);
        }
        try (File file = new File(world, "modes", MPI.MODE_RDONLY | MPI.MODE_DELETE_ON_CLOSE)) {
            assertThat(contents(file)).isEqualTo(ints(2 * size, i -> i));
            assertRaises(MPI.ERR_READ_ONLY, () -> file.writeAll(one, 1, MPI.INT));
            assertRaises(MPI.ERR_READ_ONLY, () -> file.iWrite(one, 1, MPI.INT));
            assertRaises(MPI.ERR_READ_ONLY, () -> file.setSize(0));
            assertRaises(MPI.ERR_READ_ONLY, () -> file.preallocate(100));
            assertRaises(MPI.ERR_DISP, () -> file.setView(MPI.DISPLACEMENT_CURRENT, MPI.INT, MPI.INT, "native"));
            file.sync();
        }
    }

    public void aSequentialViewBeginsAtTheSharedPointer() {
        try (File file = new File(world, "tape", MPI.MODE_CREATE | MPI.MODE_WRONLY | MPI.MODE_SEQUENTIAL)) {
            file.writeOrdered(one, 1, MPI.INT);
            file.setView(MPI.DISPLACEMENT_CURRENT, MPI.INT, MPI.INT, "internal");
            assertThat(file.getView().getDisp()).isEqualTo(4L * size);
            file.writeOrderedBegin(new int[] {size + me}, 1, MPI.INT);
            assertThat(file.getPositionShared()).isEqualTo(size);
            file.writeOrderedEnd(null);
        }
        try (File file = new File(world, "tape", SCRATCH)) {
            assertThat(contents(file)).isEqualTo(ints(2 * size, i -> i));
        }
    }

    public void aFileTellsWhatItWasGiven() throws IOException {
        Info info = new Info();
        info.set("file_perm", "0600");
        info.set("cb_buffer_size", Integer.toString(1000 + me));
        info.set("cb_nodes", "99");
        File file = new File(world, "told", SCRATCH, info);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(Path.of("told"))))
                .isEqualTo("rw-------");
        info = new Info();
        info.set("access_style", "random");
        file.setInfo(info);
        assertThat(Stream.of("cb_buffer_size", "cb_nodes", "access_style").map(file.getInfo()::get))
                .containsExactly("1000", Integer.toString(size), "random");
        assertThat(file.getAMode()).isEqualTo(SCRATCH);
        assertThat(Group.compare(file.getGroup(), world.getGroup())).isEqualTo(MPI.IDENT);
        assertThat(file.getErrhandler()).isSameAs(MPI.ERRORS_RETURN);
        file.callErrhandler(MPI.ERR_IO);
        assertThat(file.getAtomicity()).isFalse();
        assertThat(file.getView().getFileType()).isSameAs(MPI.BYTE);

        Datatype comb = committed(Datatype.createVector(2, 1, 3, MPI.INT));
        file.setView(10, MPI.INT, comb, "native");
        assertThat(file.getView().getFileType()).isSameAs(comb);
        assertThat(file.getTypeExtent(comb)).isEqualTo(4);
        comb.free();
        file.getView().getFileType().free();
        FileView view = file.getView();
        assertThat(List.of(view.getDisp(), view.getEType(), view.getFileType().getSize(), view.getDataRep()))
                .containsExactly(10L, MPI.INT, 2, "native");
        assertThat(IntStream.range(0, 4).mapToLong(file::getByteOffset)).containsExactly(10L, 22L, 26L, 38L);

        file.preallocate(50);
        file.preallocate(0);
        assertThat(file.getSize()).isEqualTo(50);
        file.seek(-1, MPI.SEEK_END);
        file.seek(-2, MPI.SEEK_CUR);
        file.seekShared(3, MPI.SEEK_SET);
        file.seekShared(-1, MPI.SEEK_CUR);
        assertThat(List.of(file.getPosition(), file.getPositionShared())).containsOnly(2L);
        file.close();
        assertRaises(MPI.ERR_FILE, file::close);
        assertRaises(MPI.ERR_FILE, file::getSize);
        assertRaises(MPI.ERR_FILE, () -> file.writeAll(one, 1, MPI.INT));
    }

    public void badArgumentsAreRefusedAndChangeNothing() {
        try (File file = new File(world, "refusals", SCRATCH)) {
            file.setView(0, MPI.INT, MPI.INT, "external32");
            assertRaises(MPI.ERR_ARG, () -> file.readAt(-1, one, 1, MPI.INT));
            assertRaises(MPI.ERR_ARG, () -> file.writeAt(Long.MAX_VALUE / 2, one, 1, MPI.INT));
            assertRaises(MPI.ERR_ARG, () -> file.getByteOffset(-1));
            assertRaises(MPI.ERR_ARG, () -> file.seek(-1, MPI.SEEK_CUR));
            assertRaises(MPI.ERR_ARG, () -> file.seekShared(-1, MPI.SEEK_END));
            assertRaises(MPI.ERR_ARG, () -> file.seek(0, 0));
            assertRaises(MPI.ERR_ARG, () -> file.setSize(-1));
            assertRaises(MPI.ERR_COUNT, () -> file.write(one, -1, MPI.INT));
            assertRaises(MPI.ERR_BUFFER, () -> file.writeShared(null, 1, MPI.INT));
            assertRaises(MPI.ERR_BUFFER, () -> file.write(ByteBuffer.allocate(4), 1, MPI.INT));
            assertRaises(MPI.ERR_TYPE, () -> file.write(one, 1, Datatype.createContiguous(1, MPI.INT)));
            assertRaises(MPI.ERR_ARG, () -> file.setView(-1, MPI.INT, MPI.INT, "native"));
            assertRaises(MPI.ERR_ARG, () -> file.setView(0, MPI.INT, MPI.SHORT, "native"));
            assertRaises(MPI.ERR_TYPE, () -> file.setView(0, MPI.INT, MPI.DATATYPE_NULL, "native"));
            assertRaises(MPI.ERR_UNSUPPORTED_DATAREP, () -> file.setView(0, MPI.INT, MPI.INT, "xdr"));
            Datatype early = committed(Datatype.createIndexed(new int[] {1}, new int[] {-1}, MPI.INT));
            assertRaises(MPI.ERR_TYPE, () -> file.setView(0, MPI.INT, early, "native"));
            assertThat(List.of(file.getSize(), file.getPosition(), file.getPositionShared()))
                    .containsOnly(0L);
            assertThat(file.getView().getDataRep()).isEqualTo("external32");

            Datatype empty = committed(Datatype.createContiguous(0, MPI.INT));
            file.setView(0, MPI.INT, empty, "native");
            assertThat(file.readAll(one, 1, MPI.INT).getCount(MPI.INT)).isZero();
            assertRaises(MPI.ERR_ARG, () -> file.write(one, 1, MPI.INT));
        }
    }

    public void oneRanksMistakeInACollectiveComesOutOnAll() {
        try (File file = new File(world, "mistakes", SCRATCH)) {
            int count = me == 1 ? -1 : 1;
            assertRaises(MPI.ERR_COUNT, () -> file.writeAll(one, count, MPI.INT));
            assertRaises(MPI.ERR_COUNT, () -> file.readOrdered(one, count, MPI.INT));
            assertRaises(
                    MPI.ERR_COUNT, () -> file.iWriteAll(one, count, MPI.INT).waitFor());
            assertThatThrownBy(() -> file.writeAll(one, me == 1 ? 2 : 1, MPI.INT))
                    .hasMessageContaining("of an array of 4 bytes");
            assertRaises(MPI.ERR_NOT_SAME, () -> file.setSize(me));
            assertRaises(MPI.ERR_NOT_SAME, () -> file.setAtomicity(me == 0));
            assertRaises(MPI.ERR_NOT_SAME, () -> file.seekShared(me, MPI.SEEK_SET));
            assertRaises(MPI.ERR_NOT_SAME, () -> file.setView(0, MPI.INT, MPI.INT, me == 0 ? "native" : "external32"));
            assertThat(assertRaises(MPI.ERR_NOT_SAME, me == 0 ? file::sync : () -> file.readAll(one, 1, MPI.INT)))
                    .hasMessageContaining("rank 0 called sync on the file, but rank 1 called a collective read");
            assertThat(file.getSize()).isZero();
        }
    }

    public void aRankThatClosesTooSoonLeavesNobodyWaiting() {
        File file = new File(world, "soon", SCRATCH);
        if (me == 1) {
            assertRaises(MPI.ERR_NOT_SAME, file::close);
        } else {
            assertRaises(MPI.ERR_NOT_SAME, () -> file.writeAll(one, 1, MPI.INT));
            assertThat(assertRaises(MPI.ERR_NOT_SAME, file::sync)).hasMessageContaining("rank 1 has closed it");
            file.close();
        }
    }

    public void aFileHasOneSplitCollectiveAtATime() {
        File file = new File(world, "split", CREATE);
        assertRaises(MPI.ERR_OTHER, () -> file.readAllEnd(one));
        file.writeAtAllBegin(4L * me, one, 1, MPI.INT);
        assertRaises(MPI.ERR_OTHER, () -> file.writeAllBegin(one, 1, MPI.INT));
        assertThat(file.writeAtAllEnd(one).getCount(MPI.INT)).isOne();
        assertRaises(MPI.ERR_OTHER, () -> file.writeAtAllEnd(one));
        file.writeAtAllBegin(4L * (size + me), new int[] {size + me}, 1, MPI.INT);
        file.close();
        try (File again = new File(world, "split", SCRATCH)) {
            assertThat(contents(again)).isEqualTo(ints(2 * size, i -> i));
        }
    }

    /** No rank calls the library between starting its write and seeing all ranks' bytes. */
    public void nonblockingWritesGoOnWhileTheProgramIsAway() throws IOException, InterruptedException {
        try (File file = new File(world, "away", SCRATCH)) {
            setCyclicView(file);
            Request[] writes = {
                file.iWriteAll(ints(100, i -> i * size + me), 100, MPI.INT),
                file.iWriteAll(ints(100, i -> (100 + i) * size + me), 100, MPI.INT),
                file.iWrite(new int[] {200 * size + me}, 1, MPI.INT)
            };
            ByteBuffer expected = ByteBuffer.allocate(201 * 4 * size).order(ByteOrder.nativeOrder());
            expected.asIntBuffer().put(ints(201 * size, i -> i));
            while (!Arrays.equals(Files.readAllBytes(Path.of("away")), expected.array())) {
                Thread.sleep(5);
            }
            assertThat(Stream.of(Request.waitAllStatus(writes)).map(status -> status.getCount(MPI.INT)))
                    .containsExactly(100, 100, 1);
        }
    }

    public void anIndependentCallDoesNotWaitBehindACollectiveOne() {
        try (File file = new File(world, "lanes", SCRATCH)) {
            if (me != 0) {
                world.barrier();
            }
            Request together = file.iWriteAtAll(4L * me, one, 1, MPI.INT);
            if (me == 0) {
                file.iWriteAt(4L * size, new int[] {size}, 1, MPI.INT).waitFor();
                assertThat(together.test()).isFalse();
                world.barrier();
            }
            together.free();
            file.sync();
            assertThat(contents(file)).isEqualTo(ints(size + 1, i -> i));
        }
    }

    public void threadsShareAFileAndAnInterruptDoesNotCloseIt() {
        try (File file = new File(world, "threads", SCRATCH)) {
            IntStream.range(0, 200).parallel().forEach(i -> {
                Thread.currentThread().interrupt();
                int[] record = {200 * me + i};
                Status status = i % 2 == 0
                        ? file.writeShared(record, 1, MPI.INT)
                        : file.iWriteShared(record, 1, MPI.INT).waitStatus();
                assertThat(status.getCount(MPI.INT)).isOne();
                assertThat(Thread.interrupted()).isTrue();
            });
            file.sync();
            assertThat(Arrays.stream(contents(file)).sorted().toArray()).isEqualTo(ints(200 * size, i -> i));
        }
    }

    public void interleavedWritersKeepEachOthersBytes() {
        try (File file = new File(world, "interleaved", SCRATCH)) {
            setCyclicView(file);
            file.write(ints(3000, i -> i * size + me), 3000, MPI.INT);
            file.setView(0, MPI.BYTE, MPI.BYTE, "native");
            assertThat(contents(file)).isEqualTo(ints(3000 * size, i -> i));
        }
    }

    /** The bytes that all ranks write twice over add up to the size of the gaps, which must still be left alone. */
    public void overlappingWritersLeaveTheGapsAlone() {
        try (File file = new File(world, "overlap", SCRATCH)) {
            file.writeAtAll(0, ints(100 * size, i -> -1), me == 0 ? 100 * size : 0, MPI.INT);
            file.setView(0, MPI.INT, committed(Datatype.createResized(MPI.INT, 0, 4 * size)), "native");
            file.writeAll(new int[100], 100, MPI.INT);
            file.setView(0, MPI.BYTE, MPI.BYTE, "native");
            assertThat(contents(file)).isEqualTo(ints(100 * size, i -> i % size == 0 ? 0 : -1));
        }
    }

    public void aNameThatMeansAnotherFileToEachRankKeepsTheirBytesApart() {
        new File(MPI.COMM_SELF, "own" + me, CREATE).close();
        try (File file = new File(world, "own" + me, CREATE)) {
            setCyclicView(file);
            file.writeAll(new int[] {1, 2}, 2, MPI.INT);
            file.setView(0, MPI.BYTE, MPI.BYTE, "native");
            assertThat(contents(file)).isEqualTo(ints(size + me + 1, i -> i % size == me ? 1 + i / size : 0));
        }
        File.delete("own" + me);
    }

    public void typedBuffersAreWrittenAsTheirValues() {
        try (File file = new File(MPI.COMM_SELF, "values" + me, SCRATCH)) {
            IntBuffer bigEndian = ByteBuffer.allocateDirect(12).asIntBuffer().put(0, new int[] {1, 2, 3});
            file.write(bigEndian, 2, MPI.INT);
            file.write(IntBuffer.wrap(new int[] {7}).asReadOnlyBuffer(), 1, MPI.INT);
            assertThat(contents(file)).containsExactly(1, 2, 7);
            assertThat(file.iReadAt(8, bigEndian, 3, MPI.INT).waitStatus().getCount(MPI.INT))
                    .isOne();
            assertThat(ints(3, bigEndian::get)).containsExactly(7, 2, 3);
            assertThat(file.readAt(10, new int[1], 1, MPI.INT).getCount(MPI.INT))
                    .isEqualTo(MPI.UNDEFINED);
        }
    }

    /** The blocks lie a gigabyte apart in a sparse file, so a round for each window between them would never end. */
    public void offsetsMayExceedFourGibibytes() {
        try (File file = new File(world, "sparse", SCRATCH)) {
            Info info = new Info();
            info.set("cb_buffer_size", "64");
            file.setView(4L * me, MPI.INT, committed(Datatype.createResized(MPI.INT, 0, 1 << 30)), "native", info);
            file.writeAtAll(3, dataOf(me, 4), 4, MPI.INT);
            assertThat(file.getSize()).isEqualTo((6L << 30) + 4L * size);
            int[] back = new int[6];
            assertThat(file.readAtAll(3, back, 6, MPI.INT).getCount(MPI.INT)).isEqualTo(4);
            assertThat(back).startsWith(dataOf(me, 4));
            file.setView(0, MPI.BYTE, MPI.BYTE, "native");
            file.readAt((5L << 30) + 4L * right, back, 1, MPI.INT);
            assertThat(back[0]).isEqualTo(dataOf(right, 4)[2]);
        }
    }

    public void openingAndClosingLeavesNoDescriptorAndNoSideFile() throws IOException {
        long[] descriptors = new long[2];
        for (int round = 0; round < 30; round++) {
            try (File file = new File(world, "again", SCRATCH)) {
                file.iWriteShared(one, 1, MPI.INT).waitFor();
                try (Stream<Path> names = Files.list(Path.of("."))) {
                    assertThat(names.filter(path -> !path.toString().contains("trial")))
                            .containsExactly(Path.of("./again"));
                }
            }
            assertRaises(MPI.ERR_NO_SUCH_FILE, () -> new File(world, "again", MPI.MODE_RDONLY));
            try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
                descriptors[round < 10 ? 0 : 1] = open.count();
            }
        }
        assertThat(descriptors[1]).isLessThanOrEqualTo(descriptors[0] + 4);
    }

    private void setCyclicView(File file) {
        file.setView(4L * me, MPI.INT, committed(Datatype.createResized(MPI.INT, 0, 4 * size)), "native");
    }

    /** The whole file, through a view of bytes. */
    private static int[] contents(File file) {
        int[] all = new int[(int) file.getSize() / 4];
        assertThat(file.readAt(0, all, all.length, MPI.INT).getCount(MPI.INT)).isEqualTo(all.length);
        return all;
    }
}
