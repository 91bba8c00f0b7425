package io.rondo.cli;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.usage.Arguments;
import io.rondo.usage.Refusal;
import io.rondo.usage.Usage;
import java.util.List;

/** A command whose options and help are declared as a {@link Usage}. */
abstract class UsageCommand implements Command {
    abstract Usage usage();

    abstract int run(Arguments arguments);

    @Override
    public final String help() {
        return usage().help();
    }

    @Override
    public final int run(List<String> words) {
        try {
            Arguments arguments = usage().parse(words);
            if (arguments.has("help")) {
                System.out.print(help());
                return 0;
            }
            return run(arguments);
        } catch (Refusal e) {
            throw ErrorClass.ARG.error("%s: %s", name(), String.valueOf(e.getMessage()));
        }
    }
}
