package io.rondo.versus;

import io.rondo.usage.CommandException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs several jobs of one benchmark in short turns. All live throughout and run one at a time, so a JVM is warmed only
 * once and the turns that are compared lie milliseconds apart. All get the same turns, and none is repeated.
 */
final class AlternatingTurns implements AutoCloseable {
    /** Rounds that only find each job's iterations. The first also pays for connections and memory registration. */
    private static final int TRIAL_ROUNDS = 2;

    private static final int MOST_ITERATIONS = 10_000_000;

    private final VersusOptions options;
    private final List<Long> sizes;
    private final List<Server> servers = new ArrayList<>();

    AlternatingTurns(VersusOptions options, List<Long> sizes) {
        this.options = options;
        this.sizes = sizes;
    }

    /**
     * Starts a job, and returns the list that {@link #run} fills with its samples. It waits for a first answer, since a
     * JVM needs the cores to itself while it warms up.
     *
     * @param optional whether a failure only leaves the job out: not every Open MPI has every path for every memory
     */
    List<Sample> start(String name, List<String> command, boolean optional) {
        Server server = new Server(name, new ChildProcess(command, options.limitSeconds), optional);
        servers.add(server);
        server.takeTurn(sizes.get(0), false);
        return server.samples;
    }

    void run() {
        for (int round = -TRIAL_ROUNDS; round < options.turns; round++) {
            for (long size : sizes) {
                for (Server server : List.copyOf(servers)) {
                    server.takeTurn(size, round >= 0);
                }
            }
            // Whoever went first goes last, so that a machine that drifts favours nobody.
            Collections.reverse(servers);
        }
    }

    @Override
    public void close() {
        servers.forEach(server -> server.process.tell("0 0 0"));
        servers.forEach(server -> server.process.close());
    }

    private final class Server {
        final List<Sample> samples = new ArrayList<>();
        final ChildProcess process;
        private final String name;
        private final boolean optional;
        private final Map<Long, Double> fastestMicros = new HashMap<>();

        Server(String name, ChildProcess process, boolean optional) {
            this.name = name;
            this.process = process;
            this.optional = optional;
        }

        void takeTurn(long size, boolean counts) {
            double fitting = 1e3 * options.millis / fastestMicros.getOrDefault(size, Double.MAX_VALUE);
            int timed = options.iterations.orElse((int) Math.max(1, Math.min(MOST_ITERATIONS, fitting)));
            process.tell(size + " " + options.untimedIterations.orElse(timed / 4 + 1) + " " + timed);
            try {
                Sample sample = Sample.parse(size, process.awaitLine("= "), options.farNanos);
                fastestMicros.merge(size, sample.micros(), Math::min);
                if (counts) {
                    samples.add(sample);
                }
            } catch (CommandException e) {
                if (!optional) {
                    throw e;
                }
                System.err.println("leaving out the peer " + name + ": " + e.getMessage());
                servers.remove(this);
                process.close();
            }
        }
    }
}
