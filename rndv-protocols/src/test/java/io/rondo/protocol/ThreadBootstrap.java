package io.rondo.protocol;

import io.rondo.bootstrap.Bootstrap;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.LockSupport;

/** A launcher for ranks that are threads of this JVM. */
class ThreadBootstrap extends Bootstrap {
    private final Phaser phaser;
    private final byte[][] posted;

    ThreadBootstrap(int rank, Phaser phaser, byte[][] posted) {
        super(rank, posted.length);
        this.phaser = phaser;
        this.posted = posted;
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

    private static void requireAlive(int phase) {
        if (phase < 0) {
            throw new IllegalStateException("another rank failed");
        }
    }
}
