package io.rondo.cli;

import java.io.IOException;
import java.util.List;

/** One word after {@code rondo}. All are constructed on every start, so constructing one must cost nothing. */
interface Command {
    String word();

    /** One line for the list of commands. */
    String summary();

    /** What {@code --help} prints: the usage, the options and an example. */
    String help();

    /**
     * Runs the command and returns the exit status.
     *
     * @throws io.rondo.diagnostics.RondoException for a mistake of the user's, which is printed as one line
     */
    int run(List<String> arguments) throws IOException, InterruptedException;
}
