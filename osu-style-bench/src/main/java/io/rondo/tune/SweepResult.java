package io.rondo.tune;

import io.rondo.config.ByteSize;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * The outcome of a sweep.
 *
 * @param entries the settings to write
 * @param evidence lines that say why
 */
record SweepResult(Sweep sweep, Map<String, String> entries, List<String> evidence) {
    private static final String NO_TIME = "not measured, for lack of time";

    static SweepResult notMeasured(Sweep sweep) {
        return unchanged(sweep, NO_TIME);
    }

    boolean isMeasured() {
        return !evidence.contains(NO_TIME);
    }

    static SweepResult unchanged(Sweep sweep, String reason) {
        return new SweepResult(sweep, Map.of(), List.of(reason));
    }

    /** From the times of the defaults against the entries, of which it shows every size: a change without a gain too. */
    static SweepResult changed(Sweep sweep, Map<String, String> entries, CandidateTimes times) {
        List<Workload> workloads = sweep.workloads();
        StringBuilder heading = new StringBuilder("%5s".formatted("size"));
        workloads.forEach(workload -> heading.append("%25s".formatted(workload)));
        List<String> lines = new ArrayList<>(List.of("microseconds before -> after", heading.toString()));
        for (int size = 0; size < times.sizes().size(); size++) {
            StringBuilder row = new StringBuilder(
                    "%5s".formatted(ByteSize.format(times.sizes().get(size))));
            for (int workload = 0; workload < workloads.size(); workload++) {
                double before = times.time(0, workload, size);
                double after = times.time(1, workload, size);
                row.append("%25s".formatted(String.format(Locale.ROOT, "%.2f -> %.2f", before, after)));
            }
            lines.add(row.toString());
        }
        return new SweepResult(sweep, new TreeMap<>(entries), lines);
    }

    /** The entries as lines of a tuning file. */
    List<String> assignments() {
        return entries.entrySet().stream()
                .map(entry -> entry.getKey() + " = " + entry.getValue())
                .toList();
    }
}
