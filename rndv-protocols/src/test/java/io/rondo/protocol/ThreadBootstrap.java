package io.rondo.protocol;

import io.rondo.bootstrap.Bootstrap;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.LockSupport;

/** A launcher for ranks that are threads of this JVM. */
class ThreadBootstrap implements Bootstrap {
    private final int rank;
    private final Phaser phaser;
    private final byte[][] posted;

    ThreadBootstrap(int rank, Phaser phaser, byte[][] posted) {
        this.rank = rank;
        this.phaser = phaser;
        this.posted = posted;
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public String name() {
        return "threads";
    }

    @Override
    public int size() {
        return posted.length;
    }

    @Override
    public int applicationNumber() {
        return 0;
    }

    @Override
    public List<byte[]> exchange(byte[] own) {
        posted[rank] = own;
        requireAlive(phaser.arriveAndAwaitAdvance());
        List<byte[]> all = List.of(posted.clone());
        requireAlive(phaser.arriveAndAwaitAdvance());
        return all;
    }

    @Override
    public void barrier(Runnable progress) {
        int phase = phaser.arrive();
        while (phaser.getPhase() == phase && phase >= 0) {
            progress.run();
            LockSupport.parkNanos(200_000);
        }
    }

    @Override
    public void abort(int status, String reason) {
        phaser.forceTermination();
    }

    @Override
    public void close() {}

    private static void requireAlive(int phase) {
        if (phase < 0) {
            throw new IllegalStateException("another rank failed");
        }
    }
}
