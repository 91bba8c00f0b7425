package io.rondo.cli;

import io.rondo.bootstrap.Bootstraps;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.launch.JavaCommandLine;
import io.rondo.launch.LocalJob;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The options of every command that can start ranks, such as {@code -np N}. */
final class LaunchOptions {
    static final String HELP = """
              -np N          start N ranks on this host (also -n N)
              -x NAME=VALUE  set an environment variable for the ranks; they inherit all others
              --gpus nearest give each rank a GPU as its device 0; the others stay visible, for direct copies
              --tag-output   begin each line of output with its rank
            """;

    private final Map<String, String> variables = new HashMap<>();
    private final List<String> rest = new ArrayList<>();
    private int ranks;
    private boolean dealsGpus;
    private boolean tagsOutput;

    /** Takes these options from the front of the words, and leaves the others as {@link #rest}. */
    static LaunchOptions leading(List<String> words) {
        LaunchOptions options = new LaunchOptions();
        int next = 0;
        for (int used; next < words.size() && (used = options.take(words, next)) > 0; ) {
            next += used;
        }
        options.rest.addAll(words.subList(next, words.size()));
        return options;
    }

    /** Takes these options from wherever they stand among the words, and leaves the others as {@link #rest}. */
    static LaunchOptions among(List<String> words) {
        LaunchOptions options = new LaunchOptions();
        int next = 0;
        while (next < words.size()) {
            int used = options.take(words, next);
            if (used == 0) {
                options.rest.add(words.get(next));
            }
            next += Math.max(used, 1);
        }
        return options;
    }

    /** Takes the word at this index and its value, if it is one of these options. Returns how many words that was. */
    int take(List<String> words, int index) {
        switch (words.get(index)) {
            case "-np", "-n", "--np" -> ranks = parseRanks(JavaCommandLine.valueOf(words, index));
            case "-x" -> export(JavaCommandLine.valueOf(words, index));
            case "--gpus" -> dealsGpus = parseGpus(JavaCommandLine.valueOf(words, index));
            case "--tag-output" -> {
                tagsOutput = true;
                return 1;
            }
            default -> {
                return 0;
            }
        }
        return 2;
    }

    int ranks() {
        return ranks;
    }

    List<String> rest() {
        return rest;
    }

    boolean ranksHave(String variable) {
        return variables.containsKey(variable) || System.getenv(variable) != null;
    }

    /** Whether {@code -np} was given. If not, this process is itself a rank. */
    boolean startsRanks() {
        if (ranks == 0 && (dealsGpus || tagsOutput || !variables.isEmpty())) {
            throw ErrorClass.ARG.error(
                    "%s needs -np N, the number of ranks to start",
                    dealsGpus ? "--gpus" : tagsOutput ? "--tag-output" : "-x");
        }
        return ranks > 0;
    }

    /** Runs each rank's command line, and returns the job's status. */
    int launch(List<List<String>> commandLines) throws InterruptedException {
        List<Map<String, String>> byRank =
                dealsGpus ? VisibleGpus.deal(ranks, variables) : Collections.nCopies(ranks, variables);
        List<ProcessBuilder> commands = new ArrayList<>();
        for (Map<String, String> own : byRank) {
            ProcessBuilder command = new ProcessBuilder(commandLines.get(commands.size()));
            command.environment().putAll(own);
            commands.add(command);
        }
        commands.get(0).redirectInput(Redirect.INHERIT);
        LocalJob job = new LocalJob(commands);
        return (tagsOutput ? job.tagOutput() : job).run();
    }

    /** Runs {@code rondo COMMAND} with the remaining words as each rank, and returns the job's status. */
    int relaunch(Command command) throws InterruptedException {
        List<String> commandLine =
                new ArrayList<>(List.of(Installation.file("bin/rondo").getPath(), command.word()));
        commandLine.addAll(rest);
        // The java on the PATH may be a wrapper, whose child the launcher would not accept as a rank.
        variables.putIfAbsent("JAVA_HOME", System.getProperty("java.home"));
        return launch(Collections.nCopies(ranks, commandLine));
    }

    private static boolean parseGpus(String text) {
        if (!text.equals("nearest")) {
            throw ErrorClass.ARG.error("--gpus is \"%s\"; expected nearest", text);
        }
        return true;
    }

    private static int parseRanks(String text) {
        try {
            int count = Integer.parseInt(text);
            if (count >= 1 && count <= Bootstraps.MAX_LOCAL_RANKS) {
                return count;
            }
        } catch (NumberFormatException e) {
            // Reported below, like any other bad count.
        }
        throw ErrorClass.ARG.error(
                "-np is \"%s\"; expected a number of ranks from 1 to %d", text, Bootstraps.MAX_LOCAL_RANKS);
    }

    /** A bare name, which tells mpirun to pass a variable on, is accepted: here all are passed on. */
    private void export(String assignment) {
        int equals = assignment.indexOf('=');
        if (equals == 0 || assignment.isEmpty() || assignment.startsWith("-")) {
            throw ErrorClass.ARG.error("-x is \"%s\"; expected NAME=VALUE", assignment);
        }
        if (equals > 0) {
            variables.put(assignment.substring(0, equals), assignment.substring(equals + 1));
        }
    }
}
