package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.file.FileTrial;
import io.rondo.jobs.Job;
import io.rondo.jobs.JobResult;
import io.rondo.jobs.Launcher;
import io.rondo.jobs.MostlyWaits;
import io.rondo.jobs.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi.Comm;
import mpi.File;
import mpi.MPI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files, in real processes. */
class FileIT {
    private static final String QUICK_START = "-XX:TieredStopAtLevel=1";

    @TempDir
    Path folder;

    @ParameterizedTest(name = "{0} ranks over {1}")
    @CsvSource({"3, shm", "2, ucx"})
    void callsMeanWhatTheStandardSays(int ranks, String transport) {
        Job job = job(Cases.class, ranks).env("RONDO_TRANSPORTS", transport).jvmOptions("-Xmx64m");
        Cases.assertAllPass(job, List.of(FileCases.class, FileModelCases.class, HugeFileCases.class));
    }

    @ParameterizedTest(name = "over {0}")
    @CsvSource({"shm", "ucx"})
    void faultsOfTheFileSystemHaveTheirErrorClasses(String transport) throws IOException {
        String mount = "mount -t tmpfs -o size=1m none " + Files.createDirectory(folder.resolve("small"));
        Job job = job(Cases.class, 2)
                .env("RONDO_TRANSPORTS", transport)
                .wrappedIn(Programs.requireUnshared("--mount", mount))
                .wrappedIn(Programs.require("setpriv").toString(), "--bounding-set=-dac_override,-dac_read_search");
        Cases.assertAllPass(job, List.of(FileFaultCases.class));
    }

    @Test
    void filesAreByteForByteThoseOfC() throws IOException {
        Path source = Job.locationOf(FileIT.class).resolve("io/rondo/api/same_files.c");
        String program = folder.resolve("same_files").toString();
        Job.command(Programs.require("mpicc.openmpi").toString(), "-o", program, source.toString())
                .run()
                .assertSuccess();
        Path byC = Files.createDirectory(folder.resolve("c"));
        Path byJava = Files.createDirectory(folder.resolve("java"));

        job(SameFiles.class, 2).arguments("write", "java").run().assertSuccess();
        Job.command(program, "c", "java")
                .ranks(2)
                .under(Launcher.OPEN_MPI, "--mca", "pml", "ob1", "--mca", "btl", "self,vader")
                .inDirectory(folder)
                .run()
                .assertSuccess();
        job(SameFiles.class, 2).arguments("read", "c").run().assertSuccess();

        for (String representation : List.of("native", "external32")) {
            assertThat(byJava.resolve(representation))
                    .isNotEmptyFile()
                    .hasSameBinaryContentAs(byC.resolve(representation));
        }
    }

    @Test
    void finalizeFinishesWritesAndClosesFiles() {
        JobResult result = job(Untidy.class, 2).env("RONDO_STATS", "1").run().assertSuccess();

        assertThat(result.stderr()).containsPattern("file write independent +20 +" + (20 << 20));
        assertThat(folder.resolve("kept")).hasSize(40 << 20);
        assertThat(folder.resolve("scratch")).doesNotExist();
    }

    @Test
    @MostlyWaits
    void aRankThatLeavesOthersWaitingIsNamedAndAFatalHandlerEndsTheJob() {
        job(Stranded.class, 2)
                .env("RONDO_STALL_TIMEOUT", "0.2")
                .run()
                .assertFailure("iReadAll on file \"stranded\", which is held up by")
                .assertFailure("called MPI.Finalize");
    }

    @Test
    @MostlyWaits
    void anExceptionOnOneRankGetsPastClose() {
        JobResult result =
                job(Throwing.class, 3).env("RONDO_STALL_TIMEOUT", "0.1").run();

        result.assertFailure("uncaught in thread \"main\": java.lang.IllegalStateException: the last");
        assertThat(result.stderr())
                .contains("close on \"barrier\" returns early", "close on \"dup\" returns early")
                .doesNotContain("\"slow\" returns");
    }

    private Job job(Class<?> program, int ranks) {
        return Job.of(program)
                .jarsOf(FileTrial.class)
                .ranks(ranks)
                .jvmOptions(QUICK_START)
                .inDirectory(folder);
    }

    /** Neither waits for its writes nor closes its files. */
    static final class Untidy {
        public static void main(String[] args) {
            MPI.Init(args);
            new File(MPI.COMM_WORLD, "scratch", MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
            File kept = new File(MPI.COMM_WORLD, "kept", MPI.MODE_CREATE | MPI.MODE_WRONLY);
            for (int i = 0; i < 20; i++) {
                kept.iWriteShared(new byte[1 << 20], 1 << 20, MPI.BYTE).free();
            }
            MPI.Finalize();
        }
    }

    /** Rank 1 reaches close while the others wait: for a slow rank, in a barrier, in dup, and for a message. */
    static final class Throwing {
        public static void main(String[] args) throws InterruptedException {
            MPI.Init(args);
            Comm world = MPI.COMM_WORLD;
            int me = world.getRank();
            int mode = MPI.MODE_CREATE | MPI.MODE_WRONLY;
            try (File file = new File(world, "slow", mode)) {
                if (me == 0) {
                    world.recv(new int[1], 1, MPI.INT, MPI.ANY_SOURCE, 0);
                } else if (me == 2) {
                    Thread.sleep(700);
                    world.send(new int[1], 1, MPI.INT, 0, 0);
                    file.write(new int[1], 1, MPI.INT);
                }
            }
            assertThat(Path.of("slow")).isNotEmptyFile();
            try (File file = new File(world, "barrier", mode)) {
                throwOnRankOne(file, "the first");
                world.barrier();
            } catch (IllegalStateException e) {
                world.barrier();
            }
            try (File file = new File(world, "dup", mode)) {
                throwOnRankOne(file, "the second");
                world.dup();
            } catch (IllegalStateException e) {
                world.dup();
            }
            try (File file = new File(world, "message", mode)) {
                throwOnRankOne(file, "the last");
                world.recv(new int[1], 1, MPI.INT, 1, 0);
            } finally {
                MPI.Finalize();
            }
        }

        private static void throwOnRankOne(File file, String message) {
            if (file.getGroup().getRank() == 1) {
                throw new IllegalStateException(message);
            }
        }
    }

    /** Rank 1 dawdles, and then finalizes without the read that rank 0 waits in. */
    static final class Stranded {
        public static void main(String[] args) throws InterruptedException {
            MPI.Init(args);
            File file = new File(MPI.COMM_WORLD, "stranded", MPI.MODE_CREATE | MPI.MODE_RDWR);
            file.setErrhandler(MPI.ERRORS_ARE_FATAL);
            if (MPI.COMM_WORLD.getRank() == 0) {
                file.iReadAll(new int[1], 1, MPI.INT).waitFor();
            } else {
                Thread.sleep(1000);
            }
            MPI.Finalize();
        }
    }
}
