package io.rondo.cli;

import io.rondo.report.Report;
import io.rondo.usage.Arguments;
import io.rondo.usage.Usage;

/** {@code rondo report}. */
final class ReportCommand extends UsageCommand {
    @Override
    public String name() {
        return "report";
    }

    @Override
    public String summary() {
        return "plot benchmark results on an HTML page";
    }

    @Override
    Usage usage() {
        return Report.USAGE;
    }

    @Override
    int run(Arguments arguments) {
        System.out.println("Wrote " + Report.write(arguments));
        return 0;
    }
}
