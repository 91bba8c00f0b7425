package io.rondo.trouble;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.jobs.Job;
import io.rondo.jobs.JobResult;
import io.rondo.jobs.Launcher;
import io.rondo.jobs.MostlyWaits;
import io.rondo.jobs.RunningJob;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import mpi.Comm;
import mpi.MPI;
import mpi.Request;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a job tells its user about what it does, and about why it does nothing. */
class TroubleIT {
    private static final int LARGE = 1 << 20;

    /** Rank 0 waits for the wrong tag, and rank 1 in a barrier that rank 0 never reaches. */
    static final class Deadlock {
        public static void main(String[] arguments) {
            MPI.Init(arguments);
            if (MPI.COMM_WORLD.getRank() == 0) {
                MPI.COMM_WORLD.recv(new int[2], 2, MPI.INT, 1, 7);
            } else {
                MPI.COMM_WORLD.send(new int[2], 2, MPI.INT, 0, 8);
            }
            MPI.COMM_WORLD.barrier();
            MPI.Finalize();
        }
    }

    /** Each rank polls for a message that never comes, and first prints where. */
    static final class Pollers {
        public static void main(String[] arguments) throws InterruptedException {
            MPI.Init(arguments);
            Comm halo = MPI.COMM_WORLD.dup();
            halo.setName("halo");
            int rank = halo.getRank();
            Request receive = halo.iRecv(new int[1], 1, MPI.INT, 1 - rank, 7);
            System.out.println(new Throwable().getStackTrace()[0].getLineNumber() + 1);
            while (rank == 0 ? !receive.test() : halo.iProbe(0, 9) == null) {
                Thread.sleep(1);
            }
            MPI.Finalize();
        }
    }

    /** Rank 1 lives on and never calls Init. */
    static final class Absentee {
        public static void main(String[] arguments) throws InterruptedException {
            if ("1".equals(System.getenv("PMI_RANK"))) {
                Thread.currentThread().join();
            }
            MPI.Init(arguments);
            MPI.Finalize();
        }
    }

    /** Passes a small and a large message round a ring, and checks them. With an argument, rank 0 records that. */
    static final class Ring {
        public static void main(String[] arguments) throws IOException {
            MPI.Init(arguments);
            if (arguments.length > 0 && MPI.COMM_WORLD.getRank() == 1) {
                try (Recording recording = new Recording()) {
                    recording.start();
                    pass();
                    recording.dump(Path.of(arguments[0]));
                }
            } else {
                pass();
            }
            MPI.Finalize();
        }

        private static void pass() {
            int rank = MPI.COMM_WORLD.getRank();
            int size = MPI.COMM_WORLD.getSize();
            int left = (rank + size - 1) % size;
            for (int bytes : new int[] {8, LARGE}) {
                ByteBuffer in = ByteBuffer.allocateDirect(bytes);
                Request send = MPI.COMM_WORLD.iSend(filled(bytes, rank), bytes, MPI.BYTE, (rank + 1) % size, 5 + rank);
                MPI.COMM_WORLD.recv(in, bytes, MPI.BYTE, left, MPI.ANY_TAG);
                send.waitFor();
                if (!in.equals(filled(bytes, left))) {
                    throw new AssertionError("wrong data in " + bytes + " bytes");
                }
            }
            MPI.COMM_WORLD.allReduce(new int[1], 1, MPI.INT, MPI.SUM);
        }

        private static ByteBuffer filled(int bytes, int seed) {
            byte[] data = new byte[bytes];
            new Random(seed).nextBytes(data);
            return ByteBuffer.allocateDirect(bytes).put(0, data);
        }
    }

    @Test
    @MostlyWaits
    void eachStalledRankReportsAndKeepsWaiting() {
        try (RunningJob job =
                Job.of(Deadlock.class).ranks(2).env("RONDO_STALL_TIMEOUT", "1").start()) {
            job.awaitOutput("rank 0: recv has waited 1.0 s for a receive of up to 8 bytes from rank 1 with tag 7")
                    .awaitOutput("8 bytes from rank 1 with tag 8 on MPI_COMM_WORLD; only its tag differs")
                    .awaitOutput("rank 1: barrier has waited");
            assertThat(job.liveDescendants()).hasSize(2);
        }
    }

    @Test
    @MostlyWaits
    void aLoopOfTestsIsReportedWithItsCommunicatorAndSourceLine() {
        try (RunningJob job = Job.of(Pollers.class)
                .ranks(2)
                .env("RONDO_STALL_TIMEOUT", "200ms")
                .start()) {
            job.awaitOutput("rank 0: a loop of test has waited").awaitOutput("rank 1: a loop of iProbe has waited");
            String line = job.awaitOutput("\n").stdout().lines().findFirst().orElseThrow();
            assertThat(job.stderr())
                    .containsPattern("a loop of test .* rank 1 with tag 7 on .*halo.*\n.*TroubleIT.java:" + line)
                    .containsPattern("a loop of iProbe .* rank 0 with tag 9 on .*halo.*\n.*TroubleIT.java:" + line);
        }
    }

    @Test
    @MostlyWaits
    void aStallEndsTheJobIfAsked() {
        Job.of(Deadlock.class)
                .ranks(2)
                .env("RONDO_STALL_TIMEOUT", "200ms")
                .env("RONDO_STALL_ABORT", "1")
                .run()
                .assertFailure("has waited 0.2 s for");
    }

    @Test
    @MostlyWaits
    void aWaitInInitIsReportedToo(@TempDir Path folder) throws IOException {
        // The ranks of the other host live on, so the job must not be ended for this ssh.
        Path ssh = Files.writeString(folder.resolve("ssh"), "#!/bin/sh\nshift 2\nsh -c \"$*\" &\n");
        assertThat(ssh.toFile().setExecutable(true)).isTrue();
        Job job = Job.of(Absentee.class)
                .ranks(2)
                .env("RONDO_STALL_TIMEOUT", "200ms")
                .env("RONDO_STALL_ABORT", "1");
        try (RunningJob builtIn = job.start()) {
            try {
                job.under(Launcher.HYDRA, "-ppn", "1", "-launcher", "ssh", "-launcher-exec", ssh.toString())
                        .run()
                        .assertFailure("the ssh to another host has ended", "Init has waited 5.0 s");
            } finally {
                builtIn.await().assertFailure("rank 0: Init has waited 5.0 s for the other ranks");
            }
        }
    }

    @Test
    void statisticsNamePeerTransportProtocolAndAlgorithm() {
        JobResult result = Job.of(Ring.class)
                .ranks(2)
                .env("RONDO_STATS", "1")
                .env("RONDO_RNDV_SCHEME", "get")
                .env("RONDO_COLL_ALLREDUCE", "ring")
                .run()
                .assertSuccess();
        assertThat(result.stderr())
                .containsPattern("sent +1 +shm +get +1 +" + LARGE)
                .containsPattern("received +0 +shm +eager ")
                .containsPattern("allreduce ring +1 +4");
    }

    @Test
    void flightRecorderSeesCallsAndProtocols(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("rank1.jfr");
        Job.of(Ring.class, file.toString())
                .ranks(2)
                .env("RONDO_RNDV_SCHEME", "put")
                .run()
                .assertSuccess();
        List<RecordedEvent> events = RecordingFile.readAllEvents(file);
        assertThat(named(events, "rondo.Call").map(event -> event.getInt("rank") + " " + event.getString("call")))
                .contains("1 recv", "1 allReduce");
        assertThat(named(events, "rondo.Message")
                        .filter(event -> event.getLong("bytes") == LARGE)
                        .map(event -> Stream.of("rank", "peer", "sent", "tag", "transport", "protocol")
                                .map(field -> "" + event.getValue(field))
                                .toList()))
                .containsExactlyInAnyOrder(
                        List.of("1", "0", "true", "6", "shm", "put"), List.of("1", "0", "false", "5", "shm", "put"));
    }

    @Test
    void aRuntimeWithoutFlightRecorderIsEnough() {
        Job.of(Ring.class)
                .ranks(2)
                .jvmOptions("--limit-modules=java.base")
                .run()
                .assertSuccess()
                .assertQuiet();
    }

    @ParameterizedTest
    @ValueSource(strings = {"get", "split"})
    void aHostThatRefusesSingleCopyCostsOneNotice(String scheme, @TempDir Path folder) throws Exception {
        Path source = folder.resolve("refuse.c");
        String wrapper = folder.resolve("refuse").toString();
        try (InputStream in = TroubleIT.class.getResourceAsStream("refuse_single_copy.c")) {
            Files.copy(in, source);
        }
        assertThat(new ProcessBuilder("gcc", "-Wall", "-Wextra", "-Werror", source.toString(), "-o", wrapper)
                        .start()
                        .waitFor())
                .isZero();
        JobResult result = Job.of(Ring.class)
                .ranks(3)
                .env("RONDO_RNDV_SCHEME", scheme)
                .wrappedIn(wrapper)
                .run();
        assertThat(result.assertSuccess().stderr().lines())
                .singleElement()
                .asString()
                .contains("refuses single-copy");
    }

    @Test
    void aMistypedSettingIsPointedOutOnce() {
        JobResult result =
                Job.of(Ring.class).ranks(2).env("RONDO_RNDV_TRESH", "1k").run().assertSuccess();
        assertThat(result.stderr().lines()).singleElement().asString().contains("did you mean RONDO_RNDV_THRESH?");
    }

    @Test
    void eightRanksShareTwoCoresThroughAShortSoak() {
        assertThat(Job.of(Soak.class, "3").ranks(8).run().assertSuccess().stdout())
                .contains("nothing was lost");
    }

    private static Stream<RecordedEvent> named(List<RecordedEvent> events, String name) {
        return events.stream().filter(event -> event.getEventType().getName().equals(name));
    }
}
