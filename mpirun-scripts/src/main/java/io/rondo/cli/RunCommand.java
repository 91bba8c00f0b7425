package io.rondo.cli;

import io.rondo.diagnostics.ErrorClass;
import java.util.List;

/** {@code rondo run}. */
final class RunCommand implements Command {
    @Override
    public String word() {
        return "run";
    }

    @Override
    public String summary() {
        return "run a Java program as several ranks on this host";
    }

    @Override
    public String help() {
        return """
                Usage: rondo run -np N [-x NAME=VALUE]... [JAVA OPTION]... CLASS|FILE.java|-jar FILE [ARGUMENT]...

                Runs a program as N ranks, with the library and JCuda added to its class path. Rank 0 gets the
                standard input. If a rank fails, all are stopped and its exit status becomes the job's.

                """ + LaunchOptions.HELP + """

                Example:
                  rondo run -np 4 -x RONDO_STATS=1 -Xmx2g -cp classes org.example.Solver input.dat
                """;
    }

    @Override
    public int run(List<String> arguments) throws InterruptedException {
        LaunchOptions launch = new LaunchOptions();
        JavaCommandLine java = new JavaCommandLine(arguments, launch);
        if (!launch.startsRanks()) {
            throw ErrorClass.ARG.error("run needs -np N, the number of ranks, before the program");
        }
        ClassArchive archive = java.isPlain(launch) ? ClassArchive.locate() : null;
        int status = launch.launch(java.words(archive == null ? List.of() : archive.options()));
        if (archive != null && status == 0) {
            archive.makeIfMissing();
        }
        return status;
    }
}
