package io.rondo.cli;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.report.Comparison;
import io.rondo.report.Report;
import io.rondo.usage.CommandException;
import io.rondo.usage.ParsedOptions;
import io.rondo.usage.Usage;
import io.rondo.versus.Versus;
import java.util.List;
import java.util.Locale;

/** The commands that are no rank themselves, and whose options and help are declared as a {@link Usage}. */
enum UsageCommand implements Command {
    VERSUS("measure Rondo and C Open MPI side by side"),
    REPORT("plot benchmark results on an HTML page"),
    COMPARE("compare two runs of a benchmark");

    private final String summary;

    UsageCommand(String summary) {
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
        return usage().help();
    }

    @Override
    public int run(List<String> words) {
        try {
            ParsedOptions arguments = usage().parse(words);
            if (arguments.has("help")) {
                System.out.print(help());
                return 0;
            }
            return succeeds(arguments) ? 0 : 1;
        } catch (CommandException e) {
            throw ErrorClass.ARG.error("%s: %s", word(), String.valueOf(e.getMessage()));
        }
    }

    private Usage usage() {
        return switch (this) {
            case VERSUS -> Versus.USAGE;
            case REPORT -> Report.USAGE;
            case COMPARE -> Comparison.USAGE;
        };
    }

    private boolean succeeds(ParsedOptions arguments) {
        return switch (this) {
            case VERSUS -> Versus.run(Installation.file("").toPath(), arguments);
            case REPORT -> {
                System.out.println("Wrote " + Report.write(arguments));
                yield true;
            }
            case COMPARE -> {
                Comparison comparison = new Comparison(arguments);
                comparison.lines().forEach(System.out::println);
                yield comparison.passes();
            }
        };
    }
}
