package io.rondo.bootstrap;

import io.rondo.diagnostics.ErrorClass;
import java.util.AbstractList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A rank's connection to its launcher: who it is, a slow way to reach the other ranks, and a way to end the job. */
public abstract class Bootstrap implements AutoCloseable {
    static final String LAUNCHER_LOST = "the launcher has gone";

    /** Which of the launcher's command lines started this rank; 0 if it does not say. */
    public int applicationNumber;

    /** The process id of the built-in launcher; 0 under any other. */
    public int builtInLauncher;

    public final int rank;
    public final int size;

    protected Bootstrap(int rank, int size) {
        this.rank = rank;
        this.size = size;
    }

    /**
     * Gives every rank each rank's bytes, in rank order. All ranks call it, equally often. An element costs a request to
     * the launcher when it is first read, so only one rank of a large job should read them all.
     */
    public abstract List<byte[]> exchange(byte[] own);

    /** Waits for all ranks, calling {@code progress} meanwhile, since one of them may still need a reply from us. */
    public abstract void barrier(Runnable progress);

    /**
     * Why the job cannot go on although the launcher has not ended it, or null if nothing is wrong. One other thread
     * may ask, a few times a second, until {@link #close}.
     */
    public @Nullable String trouble() {
        return null;
    }

    /** A sign that the first {@link #exchange} waits in vain, in words, or null. Unlike {@link #trouble} it is no proof. */
    public @Nullable String suspicion() {
        return null;
    }

    /** How many processes the launcher has slots for; not positive if it does not say. */
    public int universeSize() {
        return 0;
    }

    /** The name of the port at which the ranks that spawned this job wait for it; null if none did. */
    public @Nullable String parentPort() {
        return null;
    }

    /** Whether {@link #spawn} can be expected to start so many more processes, and not only on this host. */
    public boolean hasRoomOnOtherHosts(long count, boolean jobSpansHosts) {
        return false;
    }

    /** Has the launcher start another job, whose {@link #parentPort} is this one. */
    public void spawn(List<Application> applications, String port) {
        throw ErrorClass.SPAWN.error(
                "only a job under mpirun or Hydra can spawn on other hosts; leave out the info keys host and hostfile");
    }

    /** Asks the launcher to end the whole job with this status. It may return; the caller then halts. */
    public void abort(int status, String reason) {}

    /** Tells the launcher that this rank ended in good order. */
    @Override
    public void close() {}

    /** What the ranks have published in one exchange. */
    abstract class Published extends AbstractList<byte[]> {
        private final byte[] @Nullable [] known = new byte[size][];

        Published(byte[] own) {
            known[rank] = own;
        }

        abstract byte[] fetch(int peer);

        @Override
        public byte[] get(int peer) {
            synchronized (Bootstrap.this) {
                byte[] bytes = known[peer];
                if (bytes == null) {
                    bytes = fetch(peer);
                    known[peer] = bytes;
                }
                return bytes;
            }
        }

        @Override
        public int size() {
            return size;
        }
    }
}
