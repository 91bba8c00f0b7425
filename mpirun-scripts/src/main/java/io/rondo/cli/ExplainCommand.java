package io.rondo.cli;

import io.rondo.bench.JobTool;
import io.rondo.inspect.Explain;

/** {@code rondo explain}. */
final class ExplainCommand extends JobCommand {
    @Override
    public String name() {
        return "explain";
    }

    @Override
    public String summary() {
        return "show which protocol or algorithm serves each size, and why";
    }

    @Override
    JobTool tool() {
        return new Explain();
    }
}
