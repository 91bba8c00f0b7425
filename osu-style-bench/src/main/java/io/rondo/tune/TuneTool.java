package io.rondo.tune;

import io.rondo.bench.ControlComm;
import io.rondo.bench.JobTool;
import io.rondo.bench.RankAccess;
import io.rondo.config.TuningFile;
import io.rondo.diagnostics.RondoVersion;
import io.rondo.report.TextFile;
import io.rondo.runtime.Rank;
import io.rondo.transport.ProcessTable;
import io.rondo.usage.CommandException;
import io.rondo.usage.ParsedOptions;
import io.rondo.usage.Usage;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;

/** {@code rondo tune}. */
public final class TuneTool implements JobTool {
    @Override
    public Usage usage() {
        return new Usage(
                        "rondo tune [-np N] [-x NAME=VALUE]... [OPTION]...",
                        "Measures protocols, fragment sizes, GPUDirect and collective algorithms, and writes a tuning file\n"
                                + "with the choices that beat the defaults. Run it on the ranks and nodes of your own job.",
                        "rondo tune -np 2 --quick -o tuning.properties")
                .option("--quick", "fewer sizes and repeats, in under a minute")
                .option("--only TOPIC", "just the sweeps with this word, such as allreduce; FILE keeps the others")
                .option("--workload ping-pong|stream|both", "how your program sends (both: the least loss for either)")
                .option("--check", "write nothing; time the settings in force against each forced protocol")
                .option("-o, --output FILE", "the file to write (tuning.properties)");
    }

    /** Refuses what it can before any rank is started. */
    @Override
    public ParsedOptions parse(List<String> words) {
        ParsedOptions arguments = JobTool.super.parse(words);
        pattern(arguments);
        if (arguments.has("check") && arguments.has("output")) {
            throw new CommandException(
                    "--check writes no file; name the one to check in " + TuningFile.NAME.variable());
        }
        return arguments;
    }

    @Override
    public void run(ParsedOptions arguments, ControlComm control) {
        TuningEffort effort = arguments.has("quick") ? TuningEffort.QUICK : TuningEffort.FULL;
        MessagePattern pattern = pattern(arguments);
        if (control.size() < 2) {
            throw new CommandException("needs at least 2 ranks; start it with -np 2");
        }
        if (control.max(RankAccess.inside(Rank::isOversubscribed) ? 1 : 0) > 0) {
            warn(control, "a node has more ranks than cores, so the results suit only jobs that are as crowded");
        }
        UserSettings given = new UserSettings(RankAccess.inside(Rank::settings));
        SweepList sweeps = new SweepList(control, effort, pattern);
        List<SweepList.Item> items = sweeps.about(arguments.all("only"));
        Tuner tuner = new Tuner(control, effort, line -> say(control, line));
        String memory = sweeps.coversGpus() ? "host and device memory" : "host memory; not every rank has a GPU";
        if (arguments.has("check")) {
            List<SweepList.Item> checked = checkable(items);
            say(control, "Checking " + memory);
            tuner.check(checked, given.inForce());
            return;
        }
        String file = arguments.text("output").orElse("tuning.properties");

        // Neither a mistyped path nor a damaged file should cost the whole run.
        control.onRankZero(() -> TextFile.checkWritable(file));
        control.onRankZero(() -> writer(arguments, file));
        control.allGather(String.join("\n", given.warnings())).stream()
                .flatMap(String::lines)
                .distinct()
                .forEach(line -> warn(control, line));
        say(control, "Tuning " + memory);
        List<SweepResult> results = tuner.tune(items);
        List<String> conditions = Stream.concat(Stream.of(provenance(effort, pattern)), given.remarks())
                .toList();
        control.onRankZero(
                () -> TextFile.replace(file, writer(arguments, file).text(results, conditions, given.entriesToCopy())));
        say(
                control,
                "Wrote %s. To use it, set %s=%s%nWith that, rondo tune --check shows how good it is."
                        .formatted(
                                file, TuningFile.NAME.variable(), Path.of(file).toAbsolutePath()));
    }

    private static TuningFileWriter writer(ParsedOptions arguments, String file) {
        return arguments.has("only") ? TuningFileWriter.updating(file) : TuningFileWriter.fresh();
    }

    private static String provenance(TuningEffort effort, MessagePattern pattern) {
        ProcessTable processes = RankAccess.inside(Rank::processes);
        return "rondo tune%s%s of Rondo %s, %s, on %s with %d ranks on %d node(s), under Java %s"
                .formatted(
                        effort == TuningEffort.QUICK ? " --quick" : "",
                        pattern == MessagePattern.BOTH ? "" : " --workload " + pattern,
                        RondoVersion.VERSION,
                        LocalDate.now(ZoneId.systemDefault()),
                        processes.hostName(0),
                        processes.size(),
                        processes.nodeCount,
                        Runtime.version());
    }

    private static MessagePattern pattern(ParsedOptions arguments) {
        return arguments.choice("workload", List.of(MessagePattern.values()), MessagePattern.BOTH);
    }

    private static List<SweepList.Item> checkable(List<SweepList.Item> items) {
        List<SweepList.Item> protocols = items.stream()
                .filter(item -> item.sweep() instanceof ProtocolSweep)
                .toList();
        if (protocols.isEmpty()) {
            throw new CommandException("--check covers protocols alone, and --only leaves none");
        }
        return protocols;
    }

    private static void say(ControlComm control, String line) {
        if (control.rank() == 0) {
            System.out.println(line);
        }
    }

    private static void warn(ControlComm control, String line) {
        if (control.rank() == 0) {
            System.err.println("rondo: tune: " + line);
        }
    }
}
