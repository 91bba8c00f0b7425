package io.rondo.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.jobs.Job;
import io.rondo.jobs.JobResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import mpi.MPI;
import org.junit.jupiter.api.Test;

/** What the built-in launcher carries between the ranks and its caller. */
class StreamsIT {
    private static final int LINES = 200;

    @Test
    void linesArriveWholeAndInOrder() {
        JobResult result = Job.of(Chatter.class).ranks(3).run().assertSuccess();

        for (String stream : List.of(result.stdout(), result.stderr())) {
            assertThat(stream.lines()).hasSize(3 * (LINES + 1));
            for (String rank : List.of("0", "1", "2")) {
                assertThat(stream.lines().filter(line -> line.startsWith(rank))).isEqualTo(Chatter.lines(rank));
            }
        }
    }

    @Test
    void onlyRankZeroReadsStandardInput() {
        JobResult result = Job.of(Echo.class).ranks(2).stdin("typed").run().assertSuccess();

        assertThat(result.stdoutLines()).containsExactlyInAnyOrder("0 read <typed>", "1 read <>");
    }

    @Test
    void aStatusAfterFinalizeBecomesTheJobs() {
        Job.of(ExitsLate.class).ranks(2).run().assertStatus(7).assertFailure("rank 1 exited with status 7");
    }

    @Test
    void theJobEndsWhenItsReaderDoes() {
        JobResult result = Job.of(Endless.class)
                .ranks(2)
                .wrappedIn("bash", "-c", "set -o pipefail; \"$@\" | head -n 1", "bash")
                .run();

        assertThat(result.assertStatus(141).stdoutLines()).containsExactly("again");
    }

    /** Prints lines in two pieces, some longer than a pipe holds, and leaves the last one unfinished. */
    static final class Chatter {
        public static void main(String[] args) {
            String separator = "";
            for (String line : lines(System.getenv("PMI_RANK"))) {
                for (String piece : List.of(separator + line.charAt(0), line.substring(1))) {
                    System.out.print(piece);
                    System.err.print(piece);
                }
                separator = "\n";
            }
        }

        static List<String> lines(String rank) {
            List<String> lines = new ArrayList<>();
            for (int i = 0; i <= LINES; i++) {
                lines.add(rank + " " + i + " " + rank.repeat(i % 50 == 1 ? 100_000 : i));
            }
            return lines;
        }
    }

    static final class Echo {
        public static void main(String[] args) throws IOException {
            System.out.println(
                    System.getenv("PMI_RANK") + " read <" + new String(System.in.readAllBytes(), UTF_8) + ">");
        }
    }

    static final class ExitsLate {
        public static void main(String[] args) {
            MPI.Init(args);
            int status = 7 * MPI.COMM_WORLD.getRank();
            MPI.Finalize();
            System.exit(status);
        }
    }

    static final class Endless {
        public static void main(String[] args) {
            while (!Thread.interrupted()) {
                System.out.println("again");
            }
        }
    }
}
