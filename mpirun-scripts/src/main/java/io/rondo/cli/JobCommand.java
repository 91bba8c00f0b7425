package io.rondo.cli;

import io.rondo.bench.JobTool;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.inspect.ExplainTool;
import io.rondo.inspect.InfoTool;
import io.rondo.inspect.SelftestTool;
import io.rondo.tune.TuneTool;
import io.rondo.usage.CommandException;
import java.util.List;
import java.util.Locale;

/** The commands that run a {@link JobTool}: on ranks that they start, or as one rank of the job that started them. */
enum JobCommand implements Command {
    TUNE("measure this machine and write a tuning file"),
    EXPLAIN("show which protocol or algorithm serves each size, and why"),
    INFO("describe the software, the hardware and the settings"),
    SELFTEST("send checked data over every path of this job, and give a verdict");

    private final String summary;

    JobCommand(String summary) {
        this.summary = summary;
    }

    @Override
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    @Override
    public String summary() {
        return summary;
    }

    @Override
    public String help() {
        String ranks = "Ranks (without -np, this process is a rank of the job that started it, or is alone):\n";
        return tool().usage().help().replace("Options:", ranks + LaunchOptions.HELP + "\nOptions:");
    }

    @Override
    public int run(List<String> words) throws InterruptedException {
        if (words.contains("--help") || words.contains("-h")) {
            System.out.print(help());
            return 0;
        }
        LaunchOptions launch = LaunchOptions.among(words);
        if (!launch.startsRanks()) {
            return tool().runInJob(word(), launch.rest());
        }
        try {
            tool().parse(launch.rest());
        } catch (CommandException e) {
            throw ErrorClass.ARG.error("%s: %s", word(), String.valueOf(e.getMessage()));
        }
        return launch.relaunch(this);
    }

    private JobTool tool() {
        return switch (this) {
            case TUNE -> new TuneTool();
            case EXPLAIN -> new ExplainTool();
            case INFO -> new InfoTool();
            case SELFTEST -> new SelftestTool();
        };
    }
}
