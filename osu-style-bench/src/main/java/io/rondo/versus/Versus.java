package io.rondo.versus;

import io.rondo.diagnostics.Release;
import io.rondo.usage.Arguments;
import io.rondo.usage.Refusal;
import io.rondo.usage.Usage;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** The {@code rondo versus} command. The table goes to standard output and the progress to standard error. */
public final class Versus {
    public static final Usage USAGE = Match.USAGE;

    private record Turn(Side side, Subject subject) {}

    private final Path home;
    private final Match match;
    private final Child child;
    private final String baseline;
    private final Scores scores = new Scores();
    private final Set<Turn> withdrawn = new HashSet<>();

    private Versus(Path home, Arguments arguments, Path scratch) {
        this.home = home;
        this.match = new Match(arguments);
        this.child = new Child(scratch, arguments.number("timeout", 1, 300));
        this.baseline = arguments.text("baseline").map(Versus::prebuilt).orElseGet(() -> build(arguments, scratch));
    }

    /**
     * Runs the comparison with the distribution in {@code home}.
     *
     * @return whether every result of Rondo's has a peer's beside it
     */
    public static boolean run(Path home, Arguments arguments) {
        Path scratch;
        try {
            scratch = Files.createTempDirectory("rondo-versus");
        } catch (IOException e) {
            throw new Refusal("cannot create a temporary directory: " + e.getMessage());
        }
        try {
            return new Versus(home, arguments, scratch).play();
        } finally {
            for (File file : Objects.requireNonNull(scratch.toFile().listFiles())) {
                file.delete();
            }
            scratch.toFile().delete();
        }
    }

    private boolean play() {
        String peerVersion = child.output(List.of(match.mpirun(), "--version"))
                .lines()
                .findFirst()
                .orElse("");
        List<Turn> turns = turns();
        for (int run = 1; run <= match.runs; run++) {
            System.err.printf("run %d of %d%n", run, match.runs);
            turns.forEach(this::take);
            // Whoever went first goes last, so that a machine that drifts favours nobody.
            Collections.reverse(turns);
        }
        System.out.print(scores.table(match.subjects));
        System.out.printf(
                "%nThe time ratio is Rondo's time over the peer's: below 1, Rondo is faster. Runs of each side: %d."
                        + " Shown are medians, with their range in parentheses.%n"
                        + "Rondo %s on Java %s; %s%s.%n",
                match.runs,
                Release.VERSION,
                Runtime.version().feature(),
                peerVersion,
                match.ucxTls.map(tls -> "; both over UCX_TLS=" + tls).orElse(""));
        return match.subjects.stream().allMatch(this::hasPeer);
    }

    private List<Turn> turns() {
        Set<Turn> turns = new LinkedHashSet<>();
        for (Subject subject : match.subjects) {
            turns.add(new Turn(Side.RONDO, subject));
            match.peers.forEach(peer -> turns.add(new Turn(peer, subject.inC())));
        }
        return new ArrayList<>(turns);
    }

    private void take(Turn turn) {
        if (withdrawn.contains(turn)) {
            return;
        }
        boolean ours = turn.side() == Side.RONDO;
        String benchmark = turn.subject().benchmark();
        List<String> command = match.launcher(turn.side(), turn.subject());
        command.addAll(
                ours ? List.of(home.resolve("bin").resolve(benchmark).toString()) : List.of(baseline, benchmark));
        command.addAll(match.benchmarkArguments(turn.subject(), ours));
        try {
            scores.add(turn.side(), turn.subject(), child.output(command));
        } catch (Refusal e) {
            if (ours) {
                throw e;
            }
            // Not every Open MPI has both paths, or has them for device memory.
            System.err.println("leaving out the peer " + turn.side() + ": " + e.getMessage());
            withdrawn.add(turn);
        }
    }

    private boolean hasPeer(Subject subject) {
        return match.peers.stream().anyMatch(peer -> !withdrawn.contains(new Turn(peer, subject.inC())));
    }

    private static String prebuilt(String name) {
        File file = new File(name);
        if (!file.isFile() || !file.canExecute()) {
            throw new Refusal("--baseline " + name + " is not an executable file");
        }
        return file.getAbsolutePath();
    }

    private String build(Arguments arguments, Path scratch) {
        String program = scratch.resolve("baseline").toString();
        String source = home.resolve("share/baseline/baseline.c").toString();
        child.output(List.of(arguments.text("mpicc").orElse("mpicc"), "-O2", "-o", program, source, "-ldl"));
        return program;
    }
}
