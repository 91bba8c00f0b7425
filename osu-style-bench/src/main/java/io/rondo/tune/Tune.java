package io.rondo.tune;

import io.rondo.bench.Insight;
import io.rondo.bench.JobTool;
import io.rondo.bench.Team;
import io.rondo.config.TuningFile;
import io.rondo.report.TextFile;
import io.rondo.runtime.Rank;
import io.rondo.usage.Arguments;
import io.rondo.usage.Refusal;
import io.rondo.usage.Usage;
import java.nio.file.Path;
import java.util.List;

/** {@code rondo tune}. */
public final class Tune implements JobTool {
    @Override
    public Usage usage() {
        return new Usage(
                        "rondo tune [-np N] [-x NAME=VALUE]... [OPTION]...",
                        "Measures protocols, fragment sizes, GPUDirect and collective algorithms, and writes a tuning file\n"
                                + "with the choices that beat the defaults. Run it on the ranks and nodes of your own job.",
                        "rondo tune -np 2 --quick -o tuning.properties")
                .option("--quick", "fewer sizes and repeats, in under a minute")
                .option("--only TOPIC", "just the studies with this in their titles, such as protocols or allreduce")
                .option("--workload ping-pong|stream|both", "how your program sends (both: the least loss for either)")
                .option("--check", "write nothing; time the settings in force against each forced protocol")
                .option("-o, --output FILE", "the file to write (tuning.properties)");
    }

    /** Refuses what it can before any rank is started. */
    @Override
    public Arguments parse(List<String> words) {
        Arguments arguments = JobTool.super.parse(words);
        pattern(arguments);
        if (arguments.has("check") && arguments.has("output")) {
            throw new Refusal("--check writes no file; name the one to check in " + TuningFile.NAME.variable());
        }
        return arguments;
    }

    @Override
    public void run(Arguments arguments, Team team) {
        Effort effort = arguments.has("quick") ? Effort.QUICK : Effort.FULL;
        MessagePattern pattern = pattern(arguments);
        if (team.size() < 2) {
            throw new Refusal("needs at least 2 ranks; start it with -np 2");
        }
        if (team.max(Insight.inside(Rank::isOversubscribed) ? 1 : 0) > 0) {
            warn(team, "a node has more ranks than cores, so the results suit only jobs that are as crowded");
        }
        UserSettings given = new UserSettings(Insight.inside(Rank::settings));
        Agenda agenda = new Agenda(team, effort, pattern);
        List<Agenda.Item> items = agenda.about(arguments.all("only"));
        Tuner tuner = new Tuner(team, effort, line -> say(team, line));
        String memory = agenda.coversGpus() ? "host and device memory" : "host memory; not every rank has a GPU";
        if (arguments.has("check")) {
            List<Agenda.Item> checked = checkable(items);
            say(team, "Checking " + memory);
            tuner.check(checked, given.inForce());
            return;
        }
        String file = arguments.text("output").orElse("tuning.properties");
        team.onRankZero(() -> TextFile.checkWritable(file));
        team.share(String.join("\n", given.warnings())).stream()
                .flatMap(String::lines)
                .distinct()
                .forEach(line -> warn(team, line));
        say(team, "Tuning " + memory);
        List<Finding> findings = tuner.tune(items);
        Draft draft = new Draft(Insight.inside(Rank::processes), given);
        team.onRankZero(() -> TextFile.replace(file, draft.text(effort, pattern, findings)));
        say(
                team,
                "Wrote %s. To use it, set %s=%s%nWith that, rondo tune --check shows how good it is."
                        .formatted(
                                file, TuningFile.NAME.variable(), Path.of(file).toAbsolutePath()));
    }

    private static MessagePattern pattern(Arguments arguments) {
        return arguments.choice("workload", List.of(MessagePattern.values()), MessagePattern.BOTH);
    }

    private static List<Agenda.Item> checkable(List<Agenda.Item> items) {
        List<Agenda.Item> protocols = items.stream()
                .filter(item -> item.study() instanceof ProtocolStudy)
                .toList();
        if (protocols.isEmpty()) {
            throw new Refusal("--check covers protocols alone, and --only leaves none");
        }
        return protocols;
    }

    private static void say(Team team, String line) {
        if (team.rank() == 0) {
            System.out.println(line);
        }
    }

    private static void warn(Team team, String line) {
        if (team.rank() == 0) {
            System.err.println("rondo: tune: " + line);
        }
    }
}
