package io.rondo.tune;

import io.rondo.bench.Team;
import io.rondo.config.ByteSize;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import mpi.Comm;
import mpi.MPI;

/** Works through an agenda. Collective. */
final class Tuner {
    private static final String NO_TIME = "not measured, for lack of time";

    private final Team team;
    private final Effort effort;
    private final Consumer<String> progress;
    private final Map<String, String> settled = new HashMap<>();
    private final long deadlineNanos;

    Tuner(Team team, Effort effort, Consumer<String> progress) {
        this.team = team;
        this.effort = effort;
        this.progress = progress;
        this.deadlineNanos = System.nanoTime() + effort.limitNanos;
    }

    /** Only rank 0 takes part in every study, so only its findings are complete. */
    List<Finding> run(List<Agenda.Item> items) {
        List<Finding> findings = new ArrayList<>();
        for (Agenda.Item item : items) {
            progress.accept("[%d/%d] %s"
                    .formatted(findings.size() + 1, items.size(), item.study().title()));
            Finding finding =
                    Contest.isPast(team, deadlineNanos) ? Finding.unchanged(item.study(), NO_TIME) : takePart(item);
            finding.assignments().forEach(line -> progress.accept("    " + line));
            finding.evidence().forEach(line -> progress.accept("    " + line));
            findings.add(finding);
            settle(finding);
        }
        return findings;
    }

    private Finding takePart(Agenda.Item item) {
        boolean involved = item.partner() == Agenda.EVERYONE || team.rank() == 0 || team.rank() == item.partner();
        Comm comm = MPI.COMM_WORLD.split(involved ? 0 : 1, 0);
        Finding finding = team.together(
                () -> involved ? study(comm, item.study()) : Finding.unchanged(item.study(), "left to other ranks"));
        comm.free();
        return finding;
    }

    private Finding study(Comm comm, Study study) {
        try (Contest contest = new Contest(comm, study, effort, deadlineNanos, settled)) {
            return contest.run(study.candidates())
                    .flatMap(scores -> conclude(contest, study, scores))
                    .orElse(Finding.unchanged(study, NO_TIME));
        }
    }

    /** The best of many timings is partly luck, so the winner must beat the defaults again. */
    private static Optional<Finding> conclude(Contest contest, Study study, Scores scores) {
        long largest = scores.sizes().get(scores.sizes().size() - 1);
        String reach = largest == 0 ? "" : ", up to " + ByteSize.format(largest);
        Finding unchanged = Finding.unchanged(study, "nothing beats the default by more than the noise" + reach);
        Map<String, String> entries = study.decide(scores);
        if (entries.isEmpty()) {
            return Optional.of(unchanged);
        }
        return contest.run(List.of(Map.of(), entries))
                .map(rematch -> rematch.confirmsSecond() ? Finding.changed(study, entries, rematch) : unchanged);
    }

    /** Puts rank 0's results in force on every rank. */
    private void settle(Finding finding) {
        team.share(String.join("\n", finding.assignments())).get(0).lines().forEach(line -> {
            String[] sides = line.split(" = ", 2);
            settled.put(sides[0], sides[1]);
        });
        Trial.of(settled, Map.of());
    }
}
