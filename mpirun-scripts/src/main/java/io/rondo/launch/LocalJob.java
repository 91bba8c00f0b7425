package io.rondo.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rondo.bootstrap.Bootstraps;
import io.rondo.launch.JobMonitor.Outcome;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A job whose ranks are children of this process, which runs one such job and then exits. */
public final class LocalJob {
    /** How long shutdown hooks get between SIGTERM and SIGKILL. */
    private static final Duration TERM_GRACE = Duration.ofMillis(1500);

    private final int size;
    private final List<Map<String, String>> variablesByRank;
    private final ProcessBuilder builder;
    private final JobMonitor monitor;
    private final SharedOutput out;
    private final SharedOutput err;
    private final List<RankProcess> ranks = new ArrayList<>();
    private final CountDownLatch over = new CountDownLatch(1);

    /** Each rank runs {@code command}, with its own values of the same variables added to this environment. */
    public LocalJob(List<String> command, List<Map<String, String>> variablesByRank) {
        this.size = variablesByRank.size();
        this.variablesByRank = variablesByRank;
        builder = new ProcessBuilder(command);
        monitor = new JobMonitor(size);
        out = new SharedOutput(new FileOutputStream(FileDescriptor.out), monitor);
        err = new SharedOutput(new FileOutputStream(FileDescriptor.err), monitor);
    }

    /** Runs the job until no rank is left, and returns its exit status. */
    public int run() throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new OnSignal());
        try (PmiServer server = new PmiServer(size, monitor)) {
            server.start();
            startRanks(server);
            Outcome outcome = monitor.await();
            endRanks(outcome.grace());
            for (RankProcess rank : ranks) {
                rank.drain();
            }
            if (!outcome.cause().isEmpty()) {
                byte[] line = ("rondo: " + outcome.cause() + "\n").getBytes(UTF_8);
                err.write(this, line, line.length);
            }
            return outcome.status();
        } finally {
            over.countDown();
        }
    }

    private void startRanks(PmiServer server) {
        for (int rank = 0; rank < size && !monitor.hasDecided(); rank++) {
            setVariables(rank, server);
            builder.redirectInput(rank == 0 ? Redirect.INHERIT : Redirect.from(new File("/dev/null")));
            try {
                boolean prompts = size == 1 || (rank == 0 && stdinIsTerminal());
                RankProcess process = new RankProcess(rank, builder.start(), monitor, out, err, prompts);
                ranks.add(process);
                process.watch();
            } catch (IOException e) {
                monitor.decide(new Outcome(1, "cannot start rank " + rank + ": " + e.getMessage()));
            }
        }
    }

    private void setVariables(int rank, PmiServer server) {
        Map<String, String> variables = builder.environment();
        variables.putAll(variablesByRank.get(rank));
        // These would lead a rank's children to a launcher that this one was itself started by.
        variables.keySet().removeAll(List.of("PMIX_NAMESPACE", "PMI_FD", "PMI_PORT"));
        variables.put(Bootstraps.SOCKET_VARIABLE, server.path().toString());
        variables.put(
                Bootstraps.OWNER_VARIABLE, Long.toString(ProcessHandle.current().pid()));
        variables.put("PMI_SIZE", Integer.toString(size));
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
        // Listed before any more ranks exit: the children of a dead rank are no longer our descendants.
        List<ProcessHandle> family = ProcessHandle.current().descendants().toList();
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

    /** Holds the JVM back, after Ctrl-C or SIGTERM, until the ranks are gone. Its status is then the signal's. */
    private final class OnSignal extends Thread {
        @Override
        public void run() {
            monitor.decide(Outcome.SILENT);
            try {
                // Bounded, as the job's last output may be stuck behind a reader that has stopped.
                over.await(TERM_GRACE.multipliedBy(3).toMillis(), TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                interrupt();
            }
        }
    }
}
