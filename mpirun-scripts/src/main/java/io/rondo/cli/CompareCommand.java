package io.rondo.cli;

import io.rondo.report.Comparison;
import io.rondo.usage.Arguments;
import io.rondo.usage.Usage;

/** {@code rondo compare}. */
final class CompareCommand extends UsageCommand {
    @Override
    public String name() {
        return "compare";
    }

    @Override
    public String summary() {
        return "compare two runs of a benchmark";
    }

    @Override
    Usage usage() {
        return Comparison.USAGE;
    }

    @Override
    int run(Arguments arguments) {
        Comparison comparison = new Comparison(arguments);
        comparison.lines().forEach(System.out::println);
        return comparison.hasRegression() ? 1 : 0;
    }
}
