package io.rondo.versus;

import io.rondo.bench.Contender;
import io.rondo.usage.Refusal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Rondo and its peers on one benchmark. All their jobs live throughout and run one at a time, so each JVM is warmed
 * only once, and the runs that are compared lie only milliseconds apart.
 */
final class Bout implements AutoCloseable {
    /** A slow side runs at most this many times as long as asked, even if that leaves the others less. */
    private static final int PATIENCE = 3;

    private static final int FEWEST_ITERATIONS = 3;
    private static final int MOST_ITERATIONS = 10_000_000;

    private final Match match;
    private final Programs programs;
    private final Map<Turn, Child> jobs = new LinkedHashMap<>();
    private final List<Turn> order = new ArrayList<>();

    Bout(Match match, Programs programs) {
        this.match = match;
        this.programs = programs;
    }

    /** Measures subjects that differ only in the kind of Java's memory. */
    void play(List<Subject> subjects, Scores scores) {
        List<Long> sizes = match.sizesOf(subjects.get(0));
        for (Subject subject : subjects) {
            match.peersOf(subject).forEach(peer -> start(peer.against(subject), sizes.get(0)));
            start(new Turn(Side.RONDO, subject), sizes.get(0));
        }
        // Half of a round trip goes untimed, and so does the barrier after a collective.
        double timedMillis = subjects.get(0).isRate() ? match.millis : match.millis / 2.0;
        List<Integer> iterations = sizes.stream()
                .map(size -> match.iterations().orElseGet(() -> calibrate(size, timedMillis)))
                .toList();
        for (int run = 0; run < match.runs; run++) {
            for (int i = 0; i < sizes.size(); i++) {
                long size = sizes.get(i);
                takeTurns(size, iterations.get(i)).forEach((turn, result) -> scores.add(turn, size, result));
            }
            // Whoever went first goes last, so that a machine that drifts favours nobody.
            Collections.reverse(order);
        }
    }

    @Override
    public void close() {
        jobs.values().forEach(job -> job.tell("0 0 0"));
        jobs.values().forEach(Child::close);
    }

    /** Returns once the job has given a first answer, since a JVM must have the cores to itself while it warms up. */
    private void start(Turn turn, long size) {
        if (jobs.containsKey(turn)) {
            return;
        }
        List<String> command = match.launcher(turn);
        command.addAll(turn.side().isJava() ? programs.java(Contender.class) : programs.baseline(match.limitSeconds));
        command.addAll(match.programArguments(turn));
        jobs.put(turn, new Child(command, match.limitSeconds));
        order.add(turn);
        ask(turn, size, 1);
    }

    /** The iterations, the same for all, that last as long as was asked. The first trial also pays for set-up. */
    private int calibrate(long size, double millis) {
        int trial = fitting(takeTurns(size, FEWEST_ITERATIONS), millis / 4);
        return fitting(takeTurns(size, trial), millis);
    }

    private static int fitting(Map<Turn, Scores.Result> results, double millis) {
        List<Double> micros =
                results.values().stream().map(Scores.Result::micros).toList();
        double count = 1e3 * millis / Math.max(Collections.min(micros), Collections.max(micros) / PATIENCE);
        return (int) Math.max(FEWEST_ITERATIONS, Math.min(MOST_ITERATIONS, count));
    }

    private Map<Turn, Scores.Result> takeTurns(long size, int iterations) {
        Map<Turn, Scores.Result> results = new LinkedHashMap<>();
        for (Turn turn : List.copyOf(order)) {
            ask(turn, size, iterations).ifPresent(result -> results.put(turn, result));
        }
        return results;
    }

    private Optional<Scores.Result> ask(Turn turn, long size, int iterations) {
        Child job = Objects.requireNonNull(jobs.get(turn));
        job.tell(size + " " + match.skippedBefore(iterations) + " " + iterations);
        try {
            String[] words = job.awaitLine("= ").strip().split(" ", 2);
            return Optional.of(new Scores.Result(Double.parseDouble(words[0]), Double.parseDouble(words[1])));
        } catch (Refusal e) {
            if (turn.side().isJava()) {
                throw e;
            }
            // Not every Open MPI has both paths, or has them for device memory.
            System.err.println("leaving out the peer " + turn.side() + ": " + e.getMessage());
            order.remove(turn);
            job.close();
            return Optional.empty();
        }
    }
}
