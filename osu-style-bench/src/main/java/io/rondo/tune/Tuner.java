package io.rondo.tune;

import io.rondo.bench.Insight;
import io.rondo.bench.Team;
import io.rondo.config.ByteSize;
import io.rondo.selection.ProtocolTable;
import io.rondo.selection.Route;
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

    /** What becomes of a study; nothing if time runs out. */
    private interface Method {
        Optional<Finding> apply(Contest contest, Study study, Allowance time);
    }

    Tuner(Team team, Effort effort, Consumer<String> progress) {
        this.team = team;
        this.effort = effort;
        this.progress = progress;
    }

    /** Only rank 0 takes part in every study, so only its findings are complete. */
    List<Finding> tune(List<Agenda.Item> items) {
        return run(items, Tuner::improve);
    }

    /** Shows how these settings fare in the studies of protocols. */
    void check(List<Agenda.Item> items, Map<String, String> settings) {
        settled.putAll(settings);
        run(items, (contest, study, time) -> judge(contest, (ProtocolStudy) study, time));
    }

    private List<Finding> run(List<Agenda.Item> items, Method method) {
        Allowance all = Allowance.of(effort.limitNanos);
        double weightLeft =
                items.stream().mapToInt(item -> item.study().weight()).sum();
        List<Finding> findings = new ArrayList<>();
        for (Agenda.Item item : items) {
            Study study = item.study();
            progress.accept("[%d/%d] %s".formatted(findings.size() + 1, items.size(), study.title()));
            Allowance time = all.part(study.weight() / weightLeft);
            weightLeft -= study.weight();
            Finding finding = time.isOverdue(team) ? Finding.unchanged(study, NO_TIME) : takePart(item, method, time);
            finding.assignments().forEach(line -> progress.accept("    " + line));
            finding.evidence().forEach(line -> progress.accept("    " + line));
            findings.add(finding);
            settle(finding);
        }
        return findings;
    }

    private Finding takePart(Agenda.Item item, Method method, Allowance time) {
        boolean involved = item.partner() == Agenda.EVERYONE || team.rank() == 0 || team.rank() == item.partner();
        Comm comm = MPI.COMM_WORLD.split(involved ? 0 : 1, 0);
        Study study = item.study();
        Finding finding = team.together(() -> {
            if (!involved) {
                return Finding.unchanged(study, "left to other ranks");
            }
            try (Contest contest = new Contest(comm, study, effort, settled)) {
                return method.apply(contest, study, time).orElse(Finding.unchanged(study, NO_TIME));
            }
        });
        comm.free();
        return finding;
    }

    private static Optional<Finding> improve(Contest contest, Study study, Allowance time) {
        return contest.run(study.candidates(), time.part(0.75))
                .flatMap(scores -> conclude(contest, study, scores, time));
    }

    /** The best of many timings is partly luck, so the winner must beat the defaults again. */
    private static Optional<Finding> conclude(Contest contest, Study study, Scores scores, Allowance time) {
        long largest = scores.sizes().get(scores.sizes().size() - 1);
        String reach = largest == 0 ? "" : ", up to " + ByteSize.format(largest);
        Finding unchanged = Finding.unchanged(study, "nothing beats the default by more than the noise" + reach);
        Map<String, String> entries = study.decide(scores);
        if (entries.isEmpty()) {
            return Optional.of(unchanged);
        }
        return contest.run(List.of(Map.of(), entries), time)
                .map(rematch -> rematch.confirmsSecond() ? Finding.changed(study, entries, rematch) : unchanged);
    }

    private Optional<Finding> judge(Contest contest, ProtocolStudy study, Allowance time) {
        List<Map<String, String>> candidates = new ArrayList<>(List.of(Map.of()));
        candidates.addAll(study.candidates());
        ProtocolTable table = Insight.inside(rank -> rank.p2p().table());
        Route inForce = study.channel().routeIn(table.under(Trial.of(settled, Map.of())));
        return contest.run(candidates, time)
                .map(scores -> new Finding(study.title(), Map.of(), new Verdict(study, inForce, scores).lines()));
    }

    /** Puts rank 0's results in force on every rank. */
    private void settle(Finding finding) {
        team.share(String.join("\n", finding.assignments())).get(0).lines().forEach(line -> {
            String[] sides = line.split(" = ", 2);
            settled.put(sides[0], sides[1]);
        });
        Trial.enforce(Trial.of(settled, Map.of()));
    }
}
