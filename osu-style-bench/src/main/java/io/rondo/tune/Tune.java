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
import java.util.function.Consumer;

/** {@code rondo tune}. */
public final class Tune implements JobTool {
    @Override
    public Usage usage() {
        return new Usage(
                        "rondo tune [-np N] [-x NAME=VALUE]... [--quick] [--only TOPIC]... [-o FILE]",
                        "Measures protocols, fragment sizes, GPUDirect and collective algorithms, and writes a tuning file\n"
                                + "with the choices that beat the defaults. Run it on the ranks and nodes of your own job.",
                        "rondo tune -np 2 --quick -o tuning.properties")
                .option("--quick", "fewer sizes and repeats, in under a minute")
                .option("--only TOPIC", "just the studies with this in their titles, such as protocols or allreduce")
                .option("-o, --output FILE", "the file to write (tuning.properties)");
    }

    @Override
    public void run(Arguments arguments, Team team) {
        String file = arguments.text("output").orElse("tuning.properties");
        Effort effort = arguments.has("quick") ? Effort.QUICK : Effort.FULL;
        if (team.size() < 2) {
            throw new Refusal("needs at least 2 ranks; start it with -np 2");
        }
        team.onRankZero(() -> TextFile.checkWritable(file));
        Consumer<String> out = team.rank() == 0 ? System.out::println : line -> {};
        Consumer<String> warn = team.rank() == 0 ? line -> System.err.println("rondo: tune: " + line) : line -> {};
        Draft draft = new Draft(Insight.inside(Rank::settings), Insight.inside(Rank::roster));
        team.share(String.join("\n", draft.warnings())).stream()
                .flatMap(String::lines)
                .distinct()
                .forEach(warn);
        if (team.max(Insight.inside(Rank::isOversubscribed) ? 1 : 0) > 0) {
            warn.accept("a node has more ranks than cores, so the results suit only jobs that are as crowded");
        }

        Tuner tuner = new Tuner(team, effort, out);
        Agenda agenda = new Agenda(team, effort);
        List<Agenda.Item> items = agenda.about(arguments.all("only"));
        out.accept(
                agenda.coversGpus() ? "Tuning host and device memory" : "Tuning host memory; not every rank has a GPU");
        List<Finding> findings = tuner.run(items);
        team.onRankZero(() -> {
            TextFile.replace(file, draft.text(effort, findings));
            out.accept("Wrote %s. To use it, set %s=%s"
                    .formatted(file, TuningFile.NAME.variable(), Path.of(file).toAbsolutePath()));
        });
    }
}
