package io.rondo.cli;

import io.rondo.bench.JobTool;
import io.rondo.inspect.Info;

/** {@code rondo info}. */
final class InfoCommand extends JobCommand {
    @Override
    public String name() {
        return "info";
    }

    @Override
    public String summary() {
        return "describe the software, the hardware and the settings";
    }

    @Override
    JobTool tool() {
        return new Info();
    }
}
