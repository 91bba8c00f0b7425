package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.jobs.Job;
import io.rondo.jobs.Programs;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi.Intracomm;
import mpi.MPI;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every method on a message's way must be compiled before a program reaches its speed, so their number is held down. */
class CallCountIT {
    private static final int MOST_METHODS = 20;

    /** What it takes to ask a typed buffer for its size, byte order and lifetime, mostly getters of the JDK. */
    private static final int METHODS_PER_DIRECT_BUFFER = 10;

    @TempDir
    static Path folder;

    /** Rank 0 prints how many methods each operation enters. */
    static final class Program {
        private static final int ROUNDS = 50;

        public static void main(String[] args) {
            MPI.Init(args);
            Intracomm world = MPI.COMM_WORLD;
            int peer = 1 - world.getRank();
            watch(Thread.currentThread());
            for (boolean direct : new boolean[] {false, true}) {
                Object out = direct ? MPI.newDoubleBuffer(1) : new double[1];
                Object in = direct ? MPI.newDoubleBuffer(1) : new double[1];
                String kind = direct ? "direct " : "array ";
                Runnable send = () -> world.send(out, 1, MPI.DOUBLE, peer, 0);
                Runnable receive = () -> world.recv(in, 1, MPI.DOUBLE, peer, 0);
                Runnable nothing = () -> {};
                report(kind + "send", nothing, send, receive);
                report(kind + "recv", send, receive, nothing);
                report(
                        kind + "recv from any source",
                        send,
                        () -> world.recv(in, 1, MPI.DOUBLE, MPI.ANY_SOURCE, 0),
                        nothing);
                report(
                        kind + "iSend+waitFor",
                        nothing,
                        () -> world.iSend(out, 1, MPI.DOUBLE, peer, 0).waitFor(),
                        receive);
                report(
                        kind + "iRecv+waitFor",
                        send,
                        () -> world.iRecv(in, 1, MPI.DOUBLE, peer, 0).waitFor(),
                        nothing);
                if (args[0].equals("shm")) {
                    report(
                            kind + "allReduce",
                            nothing,
                            () -> world.allReduce(out, in, 1, MPI.DOUBLE, MPI.SUM),
                            nothing);
                }
            }
            MPI.Finalize();
        }

        /** Takes the best round, since a wait that a busy host prolongs is handed over to the general path. */
        private static void report(String name, Runnable before, Runnable counted, Runnable after) {
            int overhead = methodsOf(() -> {});
            int fewest = Integer.MAX_VALUE;
            for (int round = 0; round < ROUNDS; round++) {
                before.run();
                fewest = Math.min(fewest, methodsOf(counted) - overhead);
                after.run();
            }
            if (MPI.COMM_WORLD.getRank() == 0) {
                System.out.println(name + "=" + fewest);
            }
        }

        private static int methodsOf(Runnable code) {
            int start = entered();
            code.run();
            return entered() - start;
        }

        private static native void watch(Thread thread);

        private static native int entered();
    }

    @BeforeAll
    static void compileTheAgent() throws IOException {
        try (InputStream in = CallCountIT.class.getResourceAsStream("count_calls.c")) {
            Files.copy(in, folder.resolve("agent.c"));
        }
        Path include = Path.of(System.getProperty("java.home"), "include");
        Job.command(Programs.require("gcc").toString(), "-Wall", "-Werror", "-shared", "-fPIC")
                .arguments("-I" + include, "-I" + include.resolve("linux"), "agent.c", "-o", "agent.so")
                .inDirectory(folder)
                .run()
                .assertSuccess();
    }

    @ParameterizedTest(name = "over {0}")
    @CsvSource({"shm, 12", "ucx, 10"})
    void aSmallMessageEntersFewMethods(String transport, int operations) {
        List<String> counts = Job.of(Program.class, transport)
                .ranks(2)
                .env("RONDO_TRANSPORTS", transport)
                .jvmOptions("-agentpath:" + folder.resolve("agent.so"))
                .run()
                .assertSuccess()
                .stdoutLines();
        System.out.println("Methods entered over " + transport + ": " + counts);
        assertThat(counts).hasSize(operations).allSatisfy(line -> {
            int most = line.startsWith("array")
                    ? MOST_METHODS
                    : MOST_METHODS + METHODS_PER_DIRECT_BUFFER * (line.contains("allReduce") ? 2 : 1);
            assertThat(Integer.parseInt(line.replaceAll(".*=", ""))).isBetween(2, most);
        });
    }
}
