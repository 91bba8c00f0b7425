package io.rondo.launch;

import java.util.concurrent.TimeUnit;

/** One started rank. Its thread tells the referee of its exit. */
final class RankProcess extends Thread {
    private final int rank;
    private final Process process;
    private final Referee referee;
    private final LineForwarder stdout;
    private final LineForwarder stderr;

    RankProcess(int rank, Process process, Referee referee, Outlet out, Outlet err, boolean prompts) {
        this.rank = rank;
        this.process = process;
        this.referee = referee;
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
            referee.exited(rank, process.waitFor());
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
