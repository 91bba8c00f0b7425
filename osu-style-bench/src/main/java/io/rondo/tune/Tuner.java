package io.rondo.tune;

import io.rondo.bench.ControlComm;
import io.rondo.config.ByteSize;
import io.rondo.selection.ProtocolTable;
import io.rondo.selection.Route;
import io.rondo.usage.CommandException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import mpi.Comm;
import mpi.MPI;

/** Works through a list of sweeps. Collective. */
final class Tuner {

    private final ControlComm control;
    private final TuningEffort effort;
    private final Consumer<String> progress;
    private final Map<String, String> settled = new HashMap<>();

    /** What becomes of a sweep; nothing if time runs out. */
    private interface Method {
        Optional<SweepResult> apply(CandidateTimer timer, Sweep sweep, TimeBudget time);
    }

    Tuner(ControlComm control, TuningEffort effort, Consumer<String> progress) {
        this.control = control;
        this.effort = effort;
        this.progress = progress;
    }

    /** Only rank 0 takes part in every sweep, so only its results are complete. */
    List<SweepResult> tune(List<SweepList.Item> items) {
        return run(items, Tuner::improve);
    }

    /** Shows how these settings fare in the sweeps of protocols. */
    void check(List<SweepList.Item> items, Map<String, String> settings) {
        settled.putAll(settings);
        run(items, (timer, sweep, time) -> judge(timer, (ProtocolSweep) sweep, time));
    }

    private List<SweepResult> run(List<SweepList.Item> items, Method method) {
        TimeBudget all = TimeBudget.of(effort.limitNanos);
        double weightLeft =
                items.stream().mapToInt(item -> item.sweep().weight()).sum();
        List<SweepResult> results = new ArrayList<>();
        for (SweepList.Item item : items) {
            Sweep sweep = item.sweep();
            progress.accept("[%d/%d] %s".formatted(results.size() + 1, items.size(), sweep.title()));
            TimeBudget time = all.part(sweep.weight() / weightLeft);
            weightLeft -= sweep.weight();
            SweepResult result =
                    time.isOverdue(control) ? SweepResult.notMeasured(sweep) : takePart(item, method, time);
            result.assignments().forEach(line -> progress.accept("    " + line));
            result.evidence().forEach(line -> progress.accept("    " + line));
            results.add(result);
            settle(result);
        }
        control.onRankZero(() -> requireMeasurement(results));
        return results;
    }

    static void requireMeasurement(List<SweepResult> results) {
        if (results.stream().noneMatch(SweepResult::isMeasured)) {
            throw new CommandException(
                    "nothing could be measured in the time allowed, so nothing is written; use fewer ranks or a quieter machine, name a sweep with --only, or leave out --quick");
        }
    }

    private SweepResult takePart(SweepList.Item item, Method method, TimeBudget time) {
        boolean involved =
                item.partner() == SweepList.EVERYONE || control.rank() == 0 || control.rank() == item.partner();
        Comm comm = MPI.COMM_WORLD.split(involved ? 0 : 1, 0);
        Sweep sweep = item.sweep();
        SweepResult result = control.allOrNone(() -> {
            if (!involved) {
                return SweepResult.unchanged(sweep, "left to other ranks");
            }
            try (CandidateTimer timer = new CandidateTimer(comm, sweep, effort, settled)) {
                return method.apply(timer, sweep, time).orElse(SweepResult.notMeasured(sweep));
            }
        });
        comm.free();
        return result;
    }

    private static Optional<SweepResult> improve(CandidateTimer timer, Sweep sweep, TimeBudget time) {
        return timer.run(sweep.candidates(), time.part(0.75)).flatMap(times -> conclude(timer, sweep, times, time));
    }

    /** The best of many timings is partly luck, so the winner must beat the defaults again. */
    private static Optional<SweepResult> conclude(
            CandidateTimer timer, Sweep sweep, CandidateTimes times, TimeBudget time) {
        long largest = times.sizes().get(times.sizes().size() - 1);
        String reach = largest == 0 ? "" : ", up to " + ByteSize.format(largest);
        SweepResult unchanged =
                SweepResult.unchanged(sweep, "nothing beats the default by more than the noise" + reach);
        Map<String, String> entries = sweep.decide(times);
        if (entries.isEmpty()) {
            return Optional.of(unchanged);
        }
        return timer.run(List.of(Map.of(), entries), time)
                .map(second -> second.confirmsSecond() ? SweepResult.changed(sweep, entries, second) : unchanged);
    }

    private Optional<SweepResult> judge(CandidateTimer timer, ProtocolSweep sweep, TimeBudget time) {
        List<Map<String, String>> candidates = new ArrayList<>(List.of(Map.of()));
        candidates.addAll(sweep.candidates());
        Route inForce = sweep.messages().routeIn(new ProtocolTable(CandidateSettings.of(settled, Map.of())));
        return timer.run(candidates, time)
                .map(times -> new SweepResult(sweep, Map.of(), new CheckReport(sweep, inForce, times).lines()));
    }

    /** Puts rank 0's results in force on every rank. */
    private void settle(SweepResult result) {
        control.allGather(String.join("\n", result.assignments()))
                .get(0)
                .lines()
                .forEach(line -> {
                    String[] sides = line.split(" = ", 2);
                    settled.put(sides[0], sides[1]);
                });
        CandidateSettings.enforce(CandidateSettings.of(settled, Map.of()));
    }
}
