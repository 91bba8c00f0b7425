package io.rondo.versus;

import io.rondo.report.Figures;
import io.rondo.usage.CommandException;
import io.rondo.versus.program.EmptyJob;
import io.rondo.versus.program.EmptyProgram;
import io.rondo.versus.program.SolverSteps;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The comparisons that need a new job for each run: a solver's first steps, and an empty job. They are not sorted into
 * near and far, because timing a cache line's hop would warm the JVM.
 */
final class ColdStarts {
    static final String HEADING = """
            | Cold start | Ranks | Memory | Launcher | Rondo, ms | Peer's, ms | Peer | Time ratio |
            |---|--:|---|---|--:|--:|---|--:|""";

    private final VersusOptions options;
    private final JobCommands commands;

    ColdStarts(VersusOptions options, JobCommands commands) {
        this.options = options;
        this.commands = commands;
    }

    /** The rows for cases that differ only in Java's memory. */
    List<String> measure(List<BenchmarkCase> tests) {
        BenchmarkCase first = tests.get(0);
        boolean solver = first.benchmark().equals("cold");
        Class<?> main = solver ? SolverSteps.class : EmptyJob.class;
        Map<String, List<String>> peers = solver
                ? commands.baselines(first, List.of("solver"))
                : Map.of("JVMs without MPI, under mpirun", commands.underMpirun(first.ranks(), EmptyProgram.class));
        Map<String, List<String>> ours = new LinkedHashMap<>();
        for (BenchmarkCase test : tests) {
            List<String> argument = List.of(test.memory());
            ours.put(test.memory() + " | mpirun", JobCommands.join(commands.underMpirun(test.ranks(), main), argument));
            ours.put(
                    test.memory() + " | rondo run",
                    JobCommands.join(commands.underRondoRun(test.ranks(), main), argument));
        }
        // The first rondo run after an installation makes the class archive, which all later ones use.
        wallMillis(commands.underRondoRun(first.ranks(), EmptyJob.class));
        Map<String, List<double[]>> runs = runInTurns(ours, peers, solver ? this::reportedMillis : this::wallMillis);

        List<String> marks = solver
                ? List.of("first 1,000 steps", "first 10,000 steps", "first 100,000 steps")
                : List.of("empty job");
        List<String> rows = new ArrayList<>();
        for (String name : ours.keySet()) {
            for (int mark = 0; mark < marks.size(); mark++) {
                Stream<String> others = peers.keySet().stream().filter(runs::containsKey);
                rows.add("| %s | %d | %s | %s |"
                        .formatted(marks.get(mark), first.ranks(), name, compare(runs, name, others, mark)));
            }
        }
        return rows;
    }

    private static String compare(Map<String, List<double[]>> runs, String name, Stream<String> peers, int mark) {
        Function<String, List<Double>> millis = job -> Objects.requireNonNull(runs.get(job)).stream()
                .map(run -> run[mark])
                .toList();
        Function<String, Double> median = millis.andThen(Figures::median);
        return peers.min(Comparator.comparing(median))
                .map(peer -> "%s | %s | %s | %s"
                        .formatted(
                                RatioTable.withRange(millis.apply(name)),
                                RatioTable.withRange(millis.apply(peer)),
                                peer,
                                Figures.ratio(median.apply(name) / median.apply(peer))))
                .orElseThrow(() -> new CommandException("no peer could run, so there is nothing to compare with"));
    }

    /** A peer that fails is left out. */
    private Map<String, List<double[]>> runInTurns(
            Map<String, List<String>> ours, Map<String, List<String>> peers, Function<List<String>, double[]> timer) {
        Map<String, List<String>> jobs = new LinkedHashMap<>(ours);
        jobs.putAll(peers);
        Map<String, List<double[]>> runs = new LinkedHashMap<>();
        for (int run = 0; run < options.jobs; run++) {
            new LinkedHashMap<>(jobs).forEach((name, command) -> {
                try {
                    double[] millis = timer.apply(command);
                    runs.computeIfAbsent(name, key -> new ArrayList<>()).add(millis);
                } catch (CommandException e) {
                    if (ours.containsKey(name)) {
                        throw e;
                    }
                    System.err.println("leaving out the peer " + name + ": " + e.getMessage());
                    jobs.remove(name);
                }
            });
        }
        return runs;
    }

    private double[] reportedMillis(List<String> command) {
        try (ChildProcess job = new ChildProcess(command, options.limitSeconds)) {
            return Sample.numbers(job.awaitLine("= "));
        }
    }

    private double[] wallMillis(List<String> command) {
        long start = System.nanoTime();
        ChildProcess.output(command, options.limitSeconds);
        return new double[] {(System.nanoTime() - start) / 1e6};
    }
}
