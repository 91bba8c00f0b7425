package io.rondo.cli;

import io.rondo.config.Spelling;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.diagnostics.RondoVersion;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The {@code rondo} command. */
public final class Main {
    private static final List<Command> COMMANDS = List.of(
            new RunCommand(),
            new BenchCommand(),
            UsageCommand.VERSUS,
            JobCommand.TUNE,
            JobCommand.EXPLAIN,
            JobCommand.INFO,
            JobCommand.SELFTEST,
            UsageCommand.REPORT,
            UsageCommand.COMPARE,
            new ClasspathCommand());

    private static final int USAGE_ERROR = 2;

    private Main() {}

    public static void main(String[] arguments) throws InterruptedException {
        int status;
        try {
            status = run(List.of(arguments));
        } catch (RondoException e) {
            System.err.println("rondo: " + e.getMessage());
            status = e.errorClass == ErrorClass.ARG ? USAGE_ERROR : 1;
        } catch (IOException e) {
            System.err.println("rondo: " + e);
            status = 1;
        }
        System.exit(status);
    }

    private static int run(List<String> words) throws IOException, InterruptedException {
        if (words.isEmpty()) {
            System.err.print(overview());
            return USAGE_ERROR;
        }
        String first = words.get(0);
        List<String> rest = words.subList(1, words.size());
        if (first.equals("--version")) {
            System.out.println("rondo " + RondoVersion.VERSION);
        } else if (first.equals("help") || asksForHelp(words)) {
            System.out.print(rest.isEmpty() ? overview() : find(rest.get(0)).help());
        } else if (asksForHelp(rest)) {
            System.out.print(find(first).help());
        } else {
            return find(first).run(rest);
        }
        return 0;
    }

    private static boolean asksForHelp(List<String> words) {
        return !words.isEmpty() && List.of("--help", "-h").contains(words.get(0));
    }

    private static Command find(String name) {
        List<String> known = new ArrayList<>(List.of("--help", "--version"));
        for (Command command : COMMANDS) {
            if (command.word().equals(name)) {
                return command;
            }
            known.add(command.word());
        }
        throw ErrorClass.ARG.error(
                "%s is not a command; did you mean %s? rondo --help lists them", name, Spelling.nearest(name, known));
    }

    private static String overview() {
        StringBuilder text = new StringBuilder("Usage: rondo COMMAND [ARGUMENT]...\n\n");
        for (Command command : COMMANDS) {
            text.append("  %-10s %s\n".formatted(command.word(), command.summary()));
        }
        return text.append("""

                        rondo COMMAND --help describes a command, and rondo --version names the release.

                        Example:
                          rondo run -np 4 Hello.java
                        """).toString();
    }
}
