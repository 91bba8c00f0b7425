package io.rondo.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rondo.bootstrap.Bootstraps;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A job whose ranks are children of this JVM. The first failure ends them all, and so does the end of this JVM. A JVM may
 * run any number of jobs, and one that is over leaves no thread, descriptor or file.
 */
public final class LocalJob {
    // Made once, since a descriptor keeps every stream that was ever made for it, and a rank may spawn without end.
    private static final OutputStream STDOUT = new FileOutputStream(FileDescriptor.out);
    private static final OutputStream STDERR = new FileOutputStream(FileDescriptor.err);

    /** How long shutdown hooks get between SIGTERM and SIGKILL. */
    private static final Duration TERM_GRACE = Duration.ofMillis(1500);

    private static final long SIGNAL_CHECK_MILLIS = 100;

    private final List<ProcessBuilder> commands;
    private final int firstRank;
    private final int[] applications;
    private final JobMonitor monitor;
    private final List<RankProcess> ranks = new ArrayList<>();
    private final CountDownLatch over = new CountDownLatch(1);
    private final Thread shutdownHook = new ShutdownHook();
    private SharedOutput out;
    private SharedOutput err;
    private boolean tagsOutput;
    private @Nullable Consumer<JobOutcome> owner;
    private @Nullable Path socket;

    /**
     * Takes each rank's command, environment and folder, in rank order; one builder may serve several ranks. A rank's
     * input is empty unless its builder redirects it. The command must become the JVM, not start one as its child.
     */
    public LocalJob(List<ProcessBuilder> commands) {
        this(commands, 0);
    }

    /** With a first rank of 1, this JVM is rank 0. */
    LocalJob(List<ProcessBuilder> commands, int firstRank) {
        this.commands = commands;
        this.firstRank = firstRank;
        applications = new int[firstRank + commands.size()];
        monitor = new JobMonitor(applications.length);
        out = new SharedOutput(STDOUT, monitor);
        err = new SharedOutput(STDERR, monitor);
    }

    /** Sends the ranks' output to these streams, in whole lines, and not to those of this process. */
    public LocalJob writeTo(OutputStream stdout, OutputStream stderr) {
        out = new SharedOutput(stdout, monitor);
        err = new SharedOutput(stderr, monitor);
        return this;
    }

    /** Begins each line of output with its rank, as in "[2] ". */
    public LocalJob tagOutput() {
        tagsOutput = true;
        return this;
    }

    /** Gives each rank's {@code MPI.APPNUM}, which is otherwise 0. */
    public LocalJob numberApplications(int[] byRank) {
        System.arraycopy(byRank, 0, applications, 0, applications.length);
        return this;
    }

    /**
     * For a JVM that is itself a rank, and is told the outcome once no process is left. Only a signal has its shutdown
     * stop the job, since a hook may yet call Finalize. The ranks end by themselves once this JVM has gone.
     */
    public LocalJob ownedByRank(Consumer<JobOutcome> whenOver) {
        owner = whenOver;
        return this;
    }

    /** Has this JVM, whose own rank has finalized, wait for the job before it exits, unless a signal ends it. */
    public void letFinish() {
        if (firstRank > 0) {
            monitor.exited(0, 0);
        }
        try {
            Runtime.getRuntime().addShutdownHook(new Waiter());
            // The hook serves System.exit. If the end of main began the shutdown too, a signal could not set the
            // status.
            new Waiter().start();
        } catch (IllegalStateException shuttingDown) {
            awaitUnlessSignalled();
        }
    }

    /** Makes it no failure if a rank exits with status 0 before Finalize. That still ends the job. */
    public LocalJob acceptEarlyExit() {
        monitor.earlyExitStatus = 0;
        return this;
    }

    /** Runs the job until no rank is left, prints the cause of a failure, and returns the job's exit status. */
    public int run() throws InterruptedException {
        JobOutcome outcome = start().await();
        if (!outcome.cause().isEmpty()) {
            byte[] line = ("rondo: " + outcome.cause() + "\n").getBytes(UTF_8);
            err.write(this, new byte[0], line, line.length);
        }
        return outcome.status();
    }

    /** Starts the ranks and returns. One that cannot be started fails the job. */
    public LocalJob start() {
        PmiServer server = new PmiServer(applications, monitor);
        socket = server.path();
        server.start();
        new Supervision(server).start();
        return this;
    }

    /** Waits until no rank is left and all their output is through. */
    public JobOutcome await() throws InterruptedException {
        over.await();
        return monitor.await();
    }

    /** Whether {@link #await} would return at once. */
    public boolean isOver() {
        return over.getCount() == 0;
    }

    /** Has the ranks and their children ended, by SIGTERM and then SIGKILL. That is no failure. It does not wait. */
    public void stop() {
        monitor.decide(JobOutcome.SILENT);
    }

    Path socket() {
        return Objects.requireNonNull(socket);
    }

    private void awaitUnlessSignalled() {
        try {
            while (!over.await(SIGNAL_CHECK_MILLIS, TimeUnit.MILLISECONDS)) {
                if (isSignalled()) {
                    stopAndWait();
                    return;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** The wait is bounded, as the job's last output may be stuck behind a reader that has stopped. */
    private void stopAndWait() throws InterruptedException {
        stop();
        over.await(TERM_GRACE.multipliedBy(3).toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Whether SIGINT, SIGTERM or SIGHUP has come. The JDK's handler stays on its thread's stack until the JVM halts. */
    private static boolean isSignalled() {
        for (StackTraceElement[] stack : Thread.getAllStackTraces().values()) {
            for (StackTraceElement frame : stack) {
                if (frame.getClassName().startsWith("java.lang.Terminator")) {
                    return true;
                }
            }
        }
        return false;
    }

    private void startRanks(PmiServer server) {
        for (int rank = firstRank; rank < applications.length && !monitor.hasDecided(); rank++) {
            ProcessBuilder command = commands.get(rank - firstRank);
            setVariables(command.environment(), rank, server);
            if (command.redirectInput().equals(Redirect.PIPE)) {
                command.redirectInput(new File("/dev/null"));
            }
            try {
                boolean prompts =
                        command.redirectInput().equals(Redirect.INHERIT) && (commands.size() == 1 || stdinIsTerminal());
                RankProcess process = new RankProcess(rank, command.start(), monitor);
                ranks.add(process);
                process.watch(out, err, tagsOutput ? "[" + rank + "] " : "", prompts);
            } catch (IOException e) {
                monitor.decide(new JobOutcome(1, "cannot start rank " + rank + ": " + e.getMessage()));
            }
        }
    }

    private void setVariables(Map<String, String> variables, int rank, PmiServer server) {
        // These would lead a rank's children to a launcher that this one was itself started by.
        variables.keySet().removeAll(List.of("PMIX_NAMESPACE", "PMI_FD", "PMI_PORT"));
        variables.put(Bootstraps.SOCKET_VARIABLE, server.path().toString());
        variables.put(
                Bootstraps.OWNER_VARIABLE, Long.toString(ProcessHandle.current().pid()));
        variables.put("PMI_SIZE", Integer.toString(applications.length));
        variables.put("PMI_RANK", Integer.toString(rank));
    }

    private static boolean stdinIsTerminal() throws IOException {
        String device = new File("/proc/self/fd/0").getCanonicalPath();
        return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
    }

    private void endRanks(Duration grace) throws InterruptedException {
        if (ranksExitWithin(Duration.ZERO)) {
            return;
        }
        // Listed before any more ranks exit: the children of a dead rank are no longer its descendants.
        List<ProcessHandle> family = ranks.stream().flatMap(RankProcess::family).toList();
        ranksExitWithin(grace);
        family.forEach(ProcessHandle::destroy);
        ranksExitWithin(TERM_GRACE);
        family.forEach(ProcessHandle::destroyForcibly);
        ranksExitWithin(TERM_GRACE);
    }

    private boolean ranksExitWithin(Duration limit) throws InterruptedException {
        long deadline = System.nanoTime() + limit.toNanos();
        for (RankProcess rank : ranks) {
            if (!rank.exitsBy(deadline)) {
                return false;
            }
        }
        return true;
    }

    /** Sees the job through, from the first start to the last line of output. */
    private final class Supervision extends Thread {
        private final PmiServer server;

        Supervision(PmiServer server) {
            super("rondo-launcher");
            this.server = server;
            setDaemon(true);
        }

        @Override
        public void run() {
            try (server) {
                Runtime.getRuntime().addShutdownHook(shutdownHook);
                startRanks(server);
                monitor.await();
                endRanks(monitor.grace());
                for (RankProcess rank : ranks) {
                    rank.drain();
                }
                if (owner != null) {
                    owner.accept(monitor.await());
                }
                Runtime.getRuntime().removeShutdownHook(shutdownHook);
            } catch (IllegalStateException | InterruptedException e) {
                monitor.decide(new JobOutcome(1, "the launcher is shutting down"));
            } finally {
                over.countDown();
            }
        }
    }

    private final class Waiter extends Thread {
        Waiter() {
            super("rondo-await-job");
            setDaemon(false);
        }

        @Override
        public void run() {
            awaitUnlessSignalled();
        }
    }

    /** Holds the JVM back, as after Ctrl-C or SIGTERM, until the ranks are gone. */
    private final class ShutdownHook extends Thread {
        @Override
        public void run() {
            try {
                if (owner == null || isSignalled()) {
                    stopAndWait();
                }
            } catch (InterruptedException e) {
                interrupt();
            }
        }
    }
}
