package io.rondo.tune;

import io.rondo.config.TuningFile;
import io.rondo.diagnostics.RondoVersion;
import io.rondo.transport.ProcessTable;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The text of a tuning file. */
record TuningFileWriter(ProcessTable processes, UserSettings given) {
    String text(TuningEffort effort, MessagePattern pattern, List<SweepResult> results) {
        List<String> lines = new ArrayList<>();
        lines.add(comment("Written by rondo tune%s%s of Rondo %s on %s."
                .formatted(
                        effort == TuningEffort.QUICK ? " --quick" : "",
                        pattern == MessagePattern.BOTH ? "" : " --workload " + pattern,
                        RondoVersion.VERSION,
                        LocalDate.now(ZoneId.systemDefault()))));
        lines.add(comment("Measured on %s with %d ranks on %d node(s), under Java %s."
                .formatted(processes.hostName(0), processes.size(), processes.nodeCount(), Runtime.version())));
        lines.add(TuningFile.VERSION_LINE);
        lines.addAll(given.linesToKeep());
        for (SweepResult result : results) {
            lines.add("");
            lines.add(comment(result.title()));
            result.evidence().forEach(line -> lines.add(comment("  " + line)));
            lines.addAll(result.assignments());
        }
        return lines.stream().collect(Collectors.joining("\n", "", "\n"));
    }

    static String comment(String text) {
        return "# " + text.replaceAll("\\R", " ");
    }
}
