package io.rondo.cli;

import io.rondo.usage.Arguments;
import io.rondo.usage.Usage;
import io.rondo.versus.Versus;

/** {@code rondo versus}. */
final class VersusCommand extends UsageCommand {
    @Override
    public String name() {
        return "versus";
    }

    @Override
    public String summary() {
        return "measure Rondo and C Open MPI side by side";
    }

    @Override
    Usage usage() {
        return Versus.USAGE;
    }

    @Override
    int run(Arguments arguments) {
        return Versus.run(Installation.file("").toPath(), arguments) ? 0 : 1;
    }
}
