package io.rondo.versus;

import io.rondo.diagnostics.RondoVersion;
import io.rondo.usage.Arguments;
import io.rondo.usage.Usage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The {@code rondo versus} command. It prints Markdown, each part as soon as it is known. */
public final class Versus {
    public static final Usage USAGE = Match.USAGE;

    private final Match match;
    private final Programs programs;
    private final Scores scores;

    private Versus(Path home, Arguments arguments) {
        this.match = new Match(arguments);
        this.programs = new Programs(home, arguments);
        this.scores = new Scores(match.window);
    }

    /**
     * Runs the comparison with the distribution in {@code home}.
     *
     * @return whether every result of Rondo's has a peer's beside it
     */
    public static boolean run(Path home, Arguments arguments) {
        return new Versus(home, arguments).play();
    }

    private boolean play() {
        List<String> conditions = new ArrayList<>(List.of("Rondo %s on Java %s"
                .formatted(RondoVersion.VERSION, Runtime.version().feature())));
        if (!match.subjects.isEmpty()) {
            Child.output(List.of(match.mpirun(), "--version"), match.limitSeconds).stream()
                    .limit(1)
                    .forEach(conditions::add);
            printTable();
            printDips();
        }
        Costs costs = new Costs(match, programs);
        match.costs.forEach(cost -> System.out.println(costs.measure(cost)));
        conditions.addAll(settings());
        System.out.print(match.costs.isEmpty() ? "" : "\n");
        System.out.println(String.join("; ", conditions) + ".");
        return match.subjects.stream().allMatch(scores::hasPeerThroughout);
    }

    private void printTable() {
        String heading = Scores.HEADING + "\n";
        for (List<Subject> subjects : match.subjects.stream()
                .collect(Collectors.groupingBy(Subject::inC, LinkedHashMap::new, Collectors.toList()))
                .values()) {
            try (Bout bout = new Bout(match, programs)) {
                bout.play(subjects, scores);
            }
            System.out.print(heading);
            subjects.forEach(subject -> scores.rows(subject).forEach(System.out::println));
            heading = "";
        }
        System.out.printf(
                "%nThe time ratio is Rondo's time over the peer's: below 1, Rondo is faster. All are medians of %d"
                        + " runs, with their range in parentheses.%n%n",
                match.runs);
    }

    private void printDips() {
        List<String> dips = match.subjects.stream()
                .flatMap(subject -> scores.dips(subject).stream())
                .toList();
        if (match.subjects.stream()
                .anyMatch(subject -> !scores.doubledSizes(subject).isEmpty())) {
            System.out.println(dips.isEmpty() ? "No dips." : String.join("\n", dips));
            System.out.println();
        }
    }

    /** What makes this comparison differ from one with the defaults. */
    private List<String> settings() {
        List<String> settings = new ArrayList<>();
        match.ucxTls.ifPresent(tls -> settings.add("both over UCX_TLS=" + tls));
        if (!match.mpirunOptions().isEmpty()) {
            settings.add("mpirun " + String.join(" ", match.mpirunOptions()));
        }
        new TreeMap<>(System.getenv()).forEach((name, value) -> {
            if (name.matches("(RONDO|UCX|CUDA_MPS_PIPE)_.*")) {
                settings.add(name + "=" + value);
            }
        });
        return settings;
    }
}
