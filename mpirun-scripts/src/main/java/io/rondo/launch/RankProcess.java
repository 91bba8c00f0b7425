package io.rondo.launch;

import java.util.concurrent.TimeUnit;

/** One started rank. Its thread tells the job's monitor of its exit. */
final class RankProcess extends Thread {
    private final int rank;
    private final Process process;
    private final JobMonitor monitor;
    private final LineForwarder stdout;
    private final LineForwarder stderr;

    RankProcess(int rank, Process process, JobMonitor monitor, SharedOutput out, SharedOutput err, boolean prompts) {
        this.rank = rank;
        this.process = process;
        this.monitor = monitor;
        stdout = new LineForwarder(process.getInputStream(), out, prompts);
        stderr = new LineForwarder(process.getErrorStream(), err, prompts);
        setDaemon(true);
    }

    void watch() {
        stdout.start();
        stderr.start();
        start();
    }

    @Override
    public void run() {
        try {
            monitor.exited(rank, process.waitFor());
        } catch (InterruptedException e) {
            interrupt();
        }
    }

    /** Waits until this value of {@link System#nanoTime} at the latest, and returns whether the rank has exited. */
    boolean exitsBy(long deadline) throws InterruptedException {
        return process.waitFor(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
    }

    void drain() throws InterruptedException {
        stdout.drain();
        stderr.drain();
    }
}
