package io.rondo.cli;

import io.rondo.diagnostics.ErrorClass;
import java.util.List;

/** {@code rondo bench}. */
final class BenchCommand implements Command {
    @Override
    public String word() {
        return "bench";
    }

    @Override
    public String summary() {
        return "run a benchmark";
    }

    @Override
    public String help() {
        return """
                Usage: rondo bench [-np N] [-x NAME=VALUE]... BENCHMARK [ARGUMENT]...

                Runs a benchmark. Without -np this process is one rank of the job that started it.
                rondo bench alone lists the benchmarks, and rondo bench BENCHMARK --help gives the options of one.

                """ + LaunchOptions.HELP + """

                Example:
                  rondo bench -np 2 osu_bibw -W 10 D D
                """;
    }

    @Override
    public int run(List<String> arguments) throws InterruptedException {
        LaunchOptions launch = LaunchOptions.leading(arguments);
        if (launch.rest().isEmpty() && !arguments.isEmpty()) {
            throw ErrorClass.ARG.error("bench needs the name of a benchmark; rondo bench alone lists them");
        }
        if (!launch.rest().isEmpty() && launch.rest().get(0).startsWith("-")) {
            throw ErrorClass.ARG.error(
                    "%s is not an option of bench; a benchmark's own follow its name",
                    launch.rest().get(0));
        }
        if (launch.startsRanks()) {
            return launch.relaunch(this);
        }
        io.rondo.bench.BenchmarkMain.main(launch.rest().toArray(new String[0]));
        return 0;
    }
}
