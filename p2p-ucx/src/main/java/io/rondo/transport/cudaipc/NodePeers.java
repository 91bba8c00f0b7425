package io.rondo.transport.cudaipc;

import io.rondo.cuda.GpuContext;
import io.rondo.cuda.GpuFlags;
import io.rondo.memory.Memory;
import io.rondo.os.FileHandle;
import io.rondo.transport.Doorbell;
import io.rondo.transport.JobContext;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The ranks of this node, by their index on it, and what each has posted beside its doorbell about its GPU. */
final class NodePeers {
    // On a rank's noticeboard.
    private static final int STATE = 0;
    private static final int CONTEXT = 8;
    private static final int UUID_HIGH = 16;
    private static final int UUID_LOW = 24;
    private static final int HANDLES = 32;

    /** A bit for each rank, modulo 64, that has posted a batch. It has cache lines of its own. */
    private static final int CALLERS = 128;

    // Its state as an offload server.
    private static final long NOT_SERVING = 0;
    private static final long SERVING = 1;

    /** It let a batch wait, and has not polled since. */
    private static final long AWAY = 2;

    /** The shared memory whose handle a rank may post. */
    enum Shared {
        FLAGS,
        EXPORTS,
        OFFLOAD_QUEUE,
        BOUNCE_QUEUE
    }

    private final JobContext job;
    private final @Nullable Peer[] peers;
    private final Peer own;

    /** By inode. */
    private final Map<Long, GpuFlags> flags = new HashMap<>();

    NodePeers(JobContext job) {
        this.job = job;
        this.peers = new Peer[job.processes().localSize()];
        this.own = new Peer(job.processes().localIndex(job.processes().rank()));
    }

    int size() {
        return peers.length;
    }

    Peer own() {
        return own;
    }

    Peer get(int index) {
        Peer peer = peers[index];
        if (peer == null) {
            peer = new Peer(index);
            peers[index] = peer;
        }
        return peer;
    }

    GpuFlags flagsOf(FileHandle handle) {
        GpuFlags opened = flags.get(handle.inode());
        if (opened == null) {
            opened = GpuFlags.open(handle);
            flags.put(handle.inode(), opened);
        }
        return opened;
    }

    /** Whether its owner's earlier work has finished with the device memory of a key. */
    boolean isReady(IpcKey key) {
        if ((key.firstUseEvent | key.streamEvent) == GpuFlags.NO_EVENT) {
            return true;
        }
        GpuFlags owners = flagsOf(key.file());
        return owners.hasOccurred(key.firstUseEvent) && owners.hasOccurred(key.streamEvent);
    }

    void close() {
        flags.values().forEach(GpuFlags::close);
        for (Peer peer : peers) {
            if (peer != null && peer.exports != null) {
                peer.exports.close();
            }
        }
    }

    final class Peer {
        final int index;
        final int rank;
        private final Doorbell doorbell;
        private final Memory posted;
        private @Nullable ExportTable exports;

        // Of the context that it serves in, once that is known. It never changes.
        private @Nullable GpuFlags servingFlags;
        private boolean sharesGpu;

        private Peer(int index) {
            this.index = index;
            this.rank = job.processes().localRank(index);
            this.doorbell = job.doorbells().of(rank);
            this.posted = doorbell.noticeboard();
        }

        void post(Shared what, FileHandle handle) {
            int at = HANDLES + what.ordinal() * FileHandle.BYTES;
            posted.putLong(at, (long) handle.pid() << Integer.SIZE | handle.fd());
            posted.putLongRelease(at + Long.BYTES, handle.inode());
        }

        /** Null until it is posted. */
        @Nullable
        FileHandle handleOf(Shared what) {
            int at = HANDLES + what.ordinal() * FileHandle.BYTES;
            long inode = posted.getLongAcquire(at + Long.BYTES);
            long owner = posted.getLong(at);
            return inode == 0 ? null : new FileHandle((int) (owner >>> Integer.SIZE), (int) owner, inode);
        }

        /** For a rank whose key we hold. */
        ExportTable exports() {
            if (exports == null) {
                exports = new ExportTable(Objects.requireNonNull(handleOf(Shared.EXPORTS)), size());
            }
            return exports;
        }

        void startServing(GpuContext gpu) {
            posted.putLong(CONTEXT, gpu.context());
            posted.putLong(UUID_HIGH, gpu.device().uuid().getMostSignificantBits());
            posted.putLong(UUID_LOW, gpu.device().uuid().getLeastSignificantBits());
            post(Shared.FLAGS, gpu.flags().handle());
            posted.putLongRelease(STATE, SERVING);
        }

        void leave() {
            posted.putLongRelease(STATE, NOT_SERVING);
        }

        /** Whether it runs batches for the GPU that this rank serves on. */
        boolean serves() {
            if (posted.getLongAcquire(STATE) != SERVING) {
                return false;
            }
            if (servingFlags == null) {
                servingFlags = flagsOf(Objects.requireNonNull(handleOf(Shared.FLAGS)));
                sharesGpu = posted.getLong(UUID_HIGH) == own.posted.getLong(UUID_HIGH)
                        && posted.getLong(UUID_LOW) == own.posted.getLong(UUID_LOW);
            }
            return sharesGpu;
        }

        long servingContext() {
            return posted.getLong(CONTEXT);
        }

        GpuFlags servingFlags() {
            return Objects.requireNonNull(servingFlags);
        }

        /** Spares everybody the wait for this rank until it polls again. */
        void markAway() {
            posted.compareAndSetLong(STATE, SERVING, AWAY);
            doorbell.ring();
        }

        void markBack() {
            if (posted.getLongAcquire(STATE) == AWAY) {
                posted.putLongRelease(STATE, SERVING);
            }
        }

        /** Tells it that this rank has posted a batch. */
        void call() {
            long callers;
            do {
                callers = posted.getLongAcquire(CALLERS);
            } while (!posted.compareAndSetLong(CALLERS, callers, callers | 1L << own.index));
            doorbell.ring();
        }

        /** Has bit {@code 1L << index} set for each rank that has called since the last time. */
        long takeCallers() {
            long callers;
            do {
                callers = posted.getLongAcquire(CALLERS);
            } while (callers != 0 && !posted.compareAndSetLong(CALLERS, callers, 0));
            return callers;
        }

        void ring() {
            doorbell.ring();
        }
    }
}
