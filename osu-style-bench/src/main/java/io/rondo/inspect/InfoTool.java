package io.rondo.inspect;

import io.rondo.bench.ControlComm;
import io.rondo.bench.JobTool;
import io.rondo.bench.RankAccess;
import io.rondo.diagnostics.RondoVersion;
import io.rondo.network.Network;
import io.rondo.runtime.Rank;
import io.rondo.usage.ParsedOptions;
import io.rondo.usage.Usage;
import java.util.ArrayList;
import java.util.List;

/** {@code rondo info}. */
public final class InfoTool implements JobTool {
    @Override
    public Usage usage() {
        return new Usage(
                        "rondo info [-np N] [-x NAME=VALUE]... [--settings]",
                        "Describes the versions, UCX, NCCL, the GPUs and network adapters, the binding of each rank and the\n"
                                + "settings in force, and warns of what will cost speed. Start it as you start your own job.",
                        "mpirun -np 2 rondo info")
                .option("--settings", "instead, list every setting that there is, in Markdown");
    }

    @Override
    public void run(ParsedOptions arguments, ControlComm control) {
        List<String> lines =
                arguments.has("settings") ? SettingsPage.text().lines().toList() : report(control);
        if (control.rank() == 0) {
            lines.forEach(System.out::println);
        }
    }

    private static List<String> report(ControlComm control) {
        RankReport report = new RankReport(control);
        List<String> lines = new ArrayList<>();
        lines.add("Rondo %s on %s %s"
                .formatted(RondoVersion.VERSION, System.getProperty("java.vm.name"), Runtime.version()));
        lines.add("  transports allowed: "
                + RankAccess.inside(Rank::settings).given(Network.TRANSPORTS).text());
        lines.add("  " + NcclInfo.selectingGpus(control));
        lines.add("");
        lines.addAll(gather(control, report.node));
        lines.addAll(List.of("", "Binding"));
        lines.addAll(gather(control, List.of("  " + report.binding)));
        lines.add("");
        lines.addAll(GivenSetting.section(RankAccess.inside(Rank::settings)));
        lines.add("");
        List<String> warnings = gather(control, report.warnings);
        warnings.stream().distinct().forEach(warning -> lines.add("warning: " + warning));
        if (warnings.isEmpty()) {
            lines.add("No warnings.");
        }
        return lines;
    }

    private static List<String> gather(ControlComm control, List<String> own) {
        return control.allGather(String.join("\n", own)).stream()
                .flatMap(String::lines)
                .toList();
    }
}
