package io.rondo.launch;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** One started rank. Its thread tells the job's monitor of its exit. */
final class RankProcess extends Thread {
    private final int rank;
    private final Process process;
    private final JobMonitor monitor;
    private final List<LineForwarder> forwarders = new ArrayList<>();

    RankProcess(int rank, Process process, JobMonitor monitor) {
        super("rondo-launcher-rank");
        this.rank = rank;
        this.process = process;
        this.monitor = monitor;
        setDaemon(true);
    }

    void watch(SharedOutput out, SharedOutput err, String tag, boolean prompts) {
        forwarders.add(new LineForwarder(process.getInputStream(), out, tag, prompts));
        forwarders.add(new LineForwarder(process.getErrorStream(), err, tag, prompts));
        for (LineForwarder forwarder : forwarders) {
            forwarder.start();
        }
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
        for (LineForwarder forwarder : forwarders) {
            forwarder.drain();
        }
    }

    /** The rank and its descendants, if it is alive. */
    Stream<ProcessHandle> family() {
        return process.isAlive() ? Stream.concat(Stream.of(process.toHandle()), process.descendants()) : Stream.of();
    }
}
