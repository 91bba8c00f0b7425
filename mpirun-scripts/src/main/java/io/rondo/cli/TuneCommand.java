package io.rondo.cli;

import io.rondo.bench.JobTool;
import io.rondo.tune.Tune;

/** {@code rondo tune}. */
final class TuneCommand extends JobCommand {
    @Override
    public String name() {
        return "tune";
    }

    @Override
    public String summary() {
        return "measure this machine and write a tuning file";
    }

    @Override
    JobTool tool() {
        return new Tune();
    }
}
