package io.rondo.tune;

import io.rondo.config.ByteSize;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * The outcome of a study.
 *
 * @param entries the settings to write
 * @param evidence lines that say why
 */
record Finding(String title, Map<String, String> entries, List<String> evidence) {
    static Finding unchanged(Study study, String reason) {
        return new Finding(study.title(), Map.of(), List.of(reason));
    }

    /** From the scores of the defaults against the entries. */
    static Finding changed(Study study, Map<String, String> entries, Scores scores) {
        List<Workload> workloads = study.workloads();
        StringBuilder heading = new StringBuilder("%5s".formatted("size"));
        workloads.forEach(workload -> heading.append("%25s".formatted(workload)));
        List<String> lines = new ArrayList<>(List.of("microseconds before -> after", heading.toString()));
        for (int size : scores.differingSizes()) {
            StringBuilder row = new StringBuilder(
                    "%5s".formatted(ByteSize.format(scores.sizes().get(size))));
            for (int workload = 0; workload < workloads.size(); workload++) {
                double before = scores.time(0, workload, size);
                double after = scores.time(1, workload, size);
                row.append("%25s".formatted(String.format(Locale.ROOT, "%.2f -> %.2f", before, after)));
            }
            lines.add(row.toString());
        }
        return new Finding(study.title(), new TreeMap<>(entries), lines);
    }

    /** The entries as lines of a tuning file. */
    List<String> assignments() {
        return entries.entrySet().stream()
                .map(entry -> entry.getKey() + " = " + entry.getValue())
                .toList();
    }
}
