package io.rondo.cli;

import io.rondo.bench.JobTool;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.usage.Refusal;
import java.util.List;

/** A command that runs a {@link JobTool}: on ranks that it starts, or as one rank of the job that started it. */
abstract class JobCommand implements Command {
    abstract JobTool tool();

    @Override
    public final String help() {
        String ranks = "Ranks (without -np, this process is a rank of the job that started it, or is alone):\n";
        return tool().usage().help().replace("Options:", ranks + LaunchOptions.HELP + "\nOptions:");
    }

    @Override
    public final int run(List<String> words) throws InterruptedException {
        if (words.contains("--help") || words.contains("-h")) {
            System.out.print(help());
            return 0;
        }
        LaunchOptions launch = LaunchOptions.among(words);
        if (!launch.startsRanks()) {
            return tool().runInJob(name(), launch.rest());
        }
        try {
            tool().parse(launch.rest());
        } catch (Refusal e) {
            throw ErrorClass.ARG.error("%s: %s", name(), String.valueOf(e.getMessage()));
        }
        return launch.relaunch(this);
    }
}
