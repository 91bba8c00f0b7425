package io.rondo.versus;

import io.rondo.diagnostics.RondoVersion;
import io.rondo.usage.ParsedOptions;
import io.rondo.usage.Usage;
import io.rondo.versus.program.SharedMemoryUse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The {@code rondo versus} command. It prints Markdown, each part as soon as it is known. */
public final class Versus {
    public static final Usage USAGE = VersusOptions.USAGE;

    private final VersusOptions options;
    private final JobCommands commands;
    private final RatioTable table;
    private boolean peerIsMissing;

    private Versus(Path home, ParsedOptions arguments) {
        this.options = new VersusOptions(arguments);
        this.commands = new JobCommands(home, options);
        this.table = new RatioTable(options.window, options.turns);
    }

    /**
     * Runs the comparison with the distribution in {@code home}.
     *
     * @return whether a peer ran beside Rondo in every benchmark
     */
    public static boolean run(Path home, ParsedOptions arguments) {
        Versus versus = new Versus(home, arguments);
        versus.printWarm(versus.groups(name -> !BenchmarkCase.WHOLE_JOBS.contains(name)));
        versus.printCold(versus.groups(name -> name.equals("cold") || name.equals("startup")));
        versus.groups("footprint"::equals).forEach(group -> versus.printFootprint(group.get(0)));
        System.out.println(versus.conditions());
        return !versus.peerIsMissing;
    }

    /** The cases of those benchmarks, grouped by the peers' jobs that they share. */
    private Collection<List<BenchmarkCase>> groups(Predicate<String> benchmarks) {
        return options.cases.stream()
                .filter(test -> benchmarks.test(test.benchmark()))
                .collect(Collectors.groupingBy(BenchmarkCase::forPeers, LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    private void printWarm(Collection<List<BenchmarkCase>> groups) {
        if (groups.isEmpty()) {
            return;
        }
        boolean details = !options.arguments.has("brief");
        String heading = RatioTable.DETAILS_HEADING + "\n";
        for (List<BenchmarkCase> group : groups) {
            List<String> rows = measureWarm(group);
            if (details) {
                System.out.print(heading);
                rows.forEach(System.out::println);
            }
            heading = "";
        }
        System.out.print(details ? "\nMedians of the turns, with their range in parentheses.\n\n" : "");
        System.out.println("Rondo's time over the fastest peer's; below 1, Rondo is faster:\n");
        printBlock(table.summary());
        printBlock(table.dips());
    }

    private List<String> measureWarm(List<BenchmarkCase> group) {
        BenchmarkCase shared = group.get(0).forPeers();
        Map<String, List<Sample>> peers = new LinkedHashMap<>();
        Map<BenchmarkCase, List<Sample>> ours = new LinkedHashMap<>();
        try (AlternatingTurns turns = new AlternatingTurns(options, options.sizesOf(shared))) {
            commands.peerServers(shared).forEach((name, command) -> peers.put(name, turns.start(name, command, true)));
            group.forEach(test -> ours.put(test, turns.start("Rondo", commands.rondoServer(test, test.loop()), false)));
            turns.run();
        }
        peerIsMissing |= peers.values().stream().allMatch(List::isEmpty);
        List<String> rows = new ArrayList<>();
        ours.forEach((test, samples) -> rows.addAll(table.add(test, samples, peers)));
        return rows;
    }

    private void printCold(Collection<List<BenchmarkCase>> groups) {
        List<String> lines = new ArrayList<>();
        groups.forEach(group -> lines.addAll(new ColdStarts(options, commands).measure(group)));
        if (!lines.isEmpty()) {
            System.out.println(ColdStarts.HEADING);
            printBlock(lines);
        }
    }

    private void printFootprint(BenchmarkCase test) {
        List<String> result =
                ChildProcess.output(commands.underRondoRun(test.ranks(), SharedMemoryUse.class), options.limitSeconds);
        System.out.printf("- footprint on %d ranks: %s%n%n", test.ranks(), String.join(" ", result));
    }

    private static void printBlock(List<String> lines) {
        lines.forEach(System.out::println);
        System.out.print(lines.isEmpty() ? "" : "\n");
    }

    /** The versions, and what makes this comparison differ from one with the defaults. */
    private String conditions() {
        List<String> conditions = new ArrayList<>();
        conditions.add("Rondo %s on Java %s"
                .formatted(RondoVersion.VERSION, Runtime.version().feature()));
        if (!groups(name -> !name.equals("footprint")).isEmpty()) {
            commands.peerInstallations().forEach(mpi -> conditions.add("Open MPI " + mpi.version()));
        }
        options.ucxTls.ifPresent(tls -> conditions.add("both over UCX_TLS=" + tls));
        if (!options.mpirunOptions.isEmpty()) {
            conditions.add("mpirun " + String.join(" ", options.mpirunOptions));
        }
        new TreeMap<>(System.getenv()).forEach((name, value) -> {
            if (name.matches("(RONDO|UCX|CUDA_MPS_PIPE)_.*")) {
                conditions.add(name + "=" + value);
            }
        });
        return String.join("; ", conditions) + ".";
    }
}
