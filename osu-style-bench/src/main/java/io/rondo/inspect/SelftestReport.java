package io.rondo.inspect;

import io.rondo.bench.ControlComm;
import io.rondo.bench.RankAccess;
import io.rondo.config.Origin;
import io.rondo.config.Settings;
import io.rondo.runtime.Rank;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import mpi.Internal;
import mpi.MPIException;
import org.jspecify.annotations.Nullable;

/**
 * Runs the checks of {@code rondo selftest} one after the other on all ranks, and has rank 0 print what became of them.
 * A path that hangs or ends the job is named too: by a watchdog, by a rank that aborts, or by one that the launcher stops.
 */
final class SelftestReport {
    /** Where a forced setting comes from. It is the weakest place, so what the user has ruled out stays so. */
    static final Origin FORCED = new Origin(Origin.Source.TUNING_FILE, "rondo selftest");

    private static final String INDENT = "        ";
    private static final Duration WATCH = Duration.ofMillis(100);

    /** A stuck rank says so at its deadline, rank 0 ends the job this much later, and the others if rank 0 does not. */
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final ControlComm control;
    private final Duration timeout;
    private final boolean verbose;
    private final Rank rank = Internal.rank();
    private final long startNanos = System.nanoTime();
    private final AtomicInteger checks = new AtomicInteger();
    private final AtomicInteger failures = new AtomicInteger();
    private final List<String> notTried = new CopyOnWriteArrayList<>();

    /** Null before the first, and once the verdict is out. */
    private volatile @Nullable Attempt current;

    /** Whether this rank has not done its part of the current check. */
    private volatile boolean inCheck;

    /** What this rank has found wrong in the current check. */
    private @Nullable String problem;

    SelftestReport(ControlComm control, Duration timeout, boolean verbose) {
        this.control = control;
        this.timeout = timeout;
        this.verbose = verbose;
        Thread watchdog = new Thread(this::watch, "rondo-selftest");
        watchdog.setDaemon(true);
        watchdog.start();
        rank.beforeAbort(() -> interrupted("the job ended"));
        // If rank 0 crashes, the launcher stops rank 1, and the other way round.
        if (control.rank() < 2) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> interrupted("the job was stopped")));
        }
    }

    /** The user's settings, over some that force a choice. */
    Settings forcing(Map<String, String> choices) {
        Map<String, Settings.Value> entries = new HashMap<>(rank.settings().tuning());
        choices.forEach((key, value) -> entries.put(key, new Settings.Value(value, FORCED)));
        return rank.settings().withTuning(entries);
    }

    /** Has protocols and algorithms follow some settings from now on. */
    static void enforce(Settings settings) {
        RankAccess.inside(inside -> {
            inside.reconfigure(settings);
            return inside;
        });
    }

    /** Says what all ranks do next, and what would avoid it. */
    void begin(String path, String remedy) {
        current = new Attempt(path, remedy, System.nanoTime());
        if (verbose) {
            say("trying  " + path + " (" + advice(remedy) + ")");
        }
    }

    /**
     * Has all ranks send data by one path, and reports a failure. Collective.
     *
     * @param body says whether the data took that path; it reports wrong data through {@link #found}, and carries on
     */
    Outcome check(String path, String remedy, Settings settings, BooleanSupplier body) {
        begin(path, remedy);
        problem = null;
        inCheck = true;
        boolean ran = true;
        try {
            enforce(settings);
            ran = body.getAsBoolean();
        } catch (MPIException e) {
            // The peers may be left waiting, and then nobody would hear of it.
            found(String.valueOf(e.getMessage()));
            System.err.println("rondo: selftest: " + problem);
        }
        enforce(rank.settings());
        inCheck = false;
        Outcome own = problem != null ? Outcome.FAILED : ran ? Outcome.PASSED : Outcome.TOOK_ANOTHER_PATH;
        Outcome outcome = Outcome.values()[(int) control.max(own.ordinal())];
        checks.incrementAndGet();
        if (outcome != Outcome.FAILED) {
            return outcome;
        }
        failures.incrementAndGet();
        List<String> problems = control.allGather(problem != null ? problem : "").stream()
                .filter(text -> !text.isEmpty())
                .toList();
        String others = problems.size() > 1 ? "\n" + INDENT + "and on " + (problems.size() - 1) + " more rank(s)" : "";
        say(failure(path, problems.get(0) + others, remedy));
        return Outcome.FAILED;
    }

    /** Notes what is wrong on this rank, unless that is null or something already was. */
    void found(@Nullable String wrong) {
        if (problem == null && wrong != null) {
            problem = "on " + name(control.rank()) + ": " + wrong;
        }
    }

    String name(int peer) {
        return "rank " + peer + " (" + rank.processes().hostName(peer) + ")";
    }

    void passed(String paths) {
        say("ok      " + paths);
    }

    void notTried(String what) {
        if (!notTried.contains(what)) {
            notTried.add(what);
        }
    }

    void say(String line) {
        if (control.rank() == 0) {
            System.out.println(line);
        }
    }

    boolean hasFailed() {
        return failures.get() > 0;
    }

    /** Whether so much time has passed since the start. Collective. */
    boolean hasTaken(Duration time) {
        return control.max((double) (System.nanoTime() - startNanos)) >= time.toNanos();
    }

    /** Prints the verdict, and returns whether it is good. */
    synchronized boolean finish() {
        current = null;
        say("\nNot tried");
        notTried.forEach(line -> say("  " + line));
        say("\nVerdict: %s; %d of %d checks failed, in %d s"
                .formatted(
                        hasFailed() ? "FAILED" : "PASSED",
                        failures.get(),
                        checks.get(),
                        Duration.ofNanos(System.nanoTime() - startNanos).toSeconds()));
        return !hasFailed();
    }

    private void watch() {
        boolean complained = false;
        while (true) {
            LockSupport.parkNanos(WATCH.toNanos());
            Attempt attempt = current;
            long late = attempt == null ? -1 : System.nanoTime() - attempt.startNanos - timeout.toNanos();
            if (late > 0 && inCheck && !complained) {
                complained = true;
                System.err.println("rondo: selftest: " + name(control.rank()) + " is stuck");
            }
            if (late > PATIENCE.toNanos() * (control.rank() == 0 ? 1 : 10)) {
                interrupted("no end within " + timeout.toSeconds() + " s; --timeout allows more");
                rank.abort(1, "selftest is stuck");
            }
        }
    }

    private synchronized void interrupted(String how) {
        Attempt attempt = current;
        if (attempt != null) {
            System.out.println(failure(attempt.path, "on " + name(control.rank()) + ": " + how, attempt.remedy));
            checks.incrementAndGet();
            failures.incrementAndGet();
            notTried("all that would have followed");
            finish();
        }
    }

    private static String failure(String path, String problem, String remedy) {
        return "FAILED  " + path + "\n" + INDENT + problem + "\n" + INDENT + advice(remedy);
    }

    private static String advice(String remedy) {
        return remedy.isEmpty() ? "no setting avoids it" : "avoid it with " + remedy;
    }

    /** Of all ranks' outcomes, the last in this order counts. */
    enum Outcome {
        /** The data was right, but the library had to give way to another path. */
        TOOK_ANOTHER_PATH,
        PASSED,
        FAILED
    }

    private record Attempt(String path, String remedy, long startNanos) {}
}
