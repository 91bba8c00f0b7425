package io.rondo.transport.cudaipc;

import io.rondo.cuda.ControlBlock;
import io.rondo.cuda.GpuContext;
import io.rondo.cuda.GpuFlags;
import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
import io.rondo.transport.Doorbell;
import io.rondo.transport.JobContext;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The ranks of this node, by their index on it, and what each has posted beside its doorbell about its GPU. */
final class NodePeers {
    // On a rank's noticeboard.
    private static final int STATE = 0;
    private static final int CONTEXT = 8;
    private static final int UUID_HIGH = 16;
    private static final int UUID_LOW = 24;
    private static final int HANDLES = 32;

    /** A bit for each queue, modulo 64, on which a batch was posted. It has cache lines of its own. */
    private static final int CALLERS = 128;

    /** Not 0 while a client gathers a batch that it is about to post. */
    private static final int GATHERING = CALLERS + 8;

    /** The rest is for a {@link JointLaunch}. */
    private static final int OFFER = 256;

    // Its state as an offload server.
    private static final long NOT_SERVING = 0;
    private static final long SERVING = 1;

    /** It let a batch wait, and has not polled since. */
    private static final long AWAY = 2;

    // The shared memory whose handles a rank may post. The first two are queues, which are numbered through the node.
    static final int OFFLOAD_QUEUE = 0;
    static final int BOUNCE_QUEUE = 1;
    static final int QUEUES = 2;
    static final int FLAGS = 2;
    static final int EXPORTS = 3;
    static final int CONTROL = 4;

    final Peer own;
    private final JobContext job;
    private final @Nullable Peer[] peers;

    /** By inode. */
    private final Map<Long, GpuFlags> flags = new HashMap<>();

    NodePeers(JobContext job) {
        this.job = job;
        this.peers = new Peer[job.processes().localSize()];
        this.own = new Peer(job.processes().localIndex(job.processes().rank));
    }

    int size() {
        return peers.length;
    }

    Peer get(int index) {
        Peer peer = peers[index];
        if (peer == null) {
            peer = new Peer(index);
            peers[index] = peer;
        }
        return peer;
    }

    Peer ofRank(int worldRank) {
        return get(job.processes().localIndex(worldRank));
    }

    GpuFlags flagsOf(FileHandle handle) {
        GpuFlags opened = flags.get(handle.inode());
        if (opened == null) {
            opened = new GpuFlags(handle);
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
            if (peer != null && peer.control != null) {
                peer.control.close();
            }
        }
    }

    final class Peer {
        final int index;
        final int rank;
        final Doorbell doorbell;
        final Memory offer;
        private final Memory posted;
        private @Nullable ExportTable exports;
        private @Nullable SharedSegment control;
        private @Nullable IpcKey staging;

        // Of the context that it serves in, once that is known. It never changes.
        private @Nullable GpuFlags servingFlags;
        private boolean sharesGpu;
        long servingContext;
        private @Nullable UUID gpu;

        private Peer(int index) {
            this.index = index;
            this.rank = job.processes().localRank(index);
            this.doorbell = job.doorbells().of(rank);
            this.posted = doorbell.spareRoom();
            this.offer = posted.slice(OFFER, posted.size() - OFFER);
        }

        void post(int what, FileHandle handle) {
            int at = HANDLES + what * FileHandle.BYTES;
            posted.putLong(at, (long) handle.pid() << Integer.SIZE | handle.fd());
            posted.putLong(at + Long.BYTES, handle.inode());
        }

        /** Null until it is posted. */
        @Nullable
        FileHandle handleOf(int what) {
            int at = HANDLES + what * FileHandle.BYTES;
            long inode = posted.getLong(at + Long.BYTES);
            long owner = posted.getLong(at);
            return inode == 0 ? null : new FileHandle((int) (owner >>> Integer.SIZE), (int) owner, inode);
        }

        /** For a rank whose key we hold. */
        ExportTable exports() {
            if (exports == null) {
                exports = new ExportTable(Objects.requireNonNull(handleOf(EXPORTS)), size());
            }
            return exports;
        }

        /** For a rank that has named a place in it. */
        Memory controlSegment() {
            if (control == null) {
                control = SharedSegment.open(Objects.requireNonNull(handleOf(CONTROL)), ControlBlock.SEGMENT_BYTES);
            }
            return control.memory;
        }

        /** The key of its staging memory for enqueued calls; null until it has a {@link ControlSegment}. */
        @Nullable
        IpcKey staging() {
            if (staging == null && handleOf(CONTROL) != null) {
                staging = ControlSegment.stagingIn(controlSegment());
            }
            return staging;
        }

        void postGpu(UUID used) {
            posted.putLong(UUID_LOW, used.getLeastSignificantBits());
            posted.putLong(UUID_HIGH, used.getMostSignificantBits());
        }

        /** The GPU that it uses; null while it has used none. */
        @Nullable
        UUID gpu() {
            long high = gpu == null ? posted.getLong(UUID_HIGH) : 0;
            if (high != 0) {
                gpu = new UUID(high, posted.getLong(UUID_LOW));
            }
            return gpu;
        }

        void startServing(GpuContext in) {
            posted.putLong(CONTEXT, in.context);
            postGpu(in.device.uuid());
            post(FLAGS, in.flags.handle());
            posted.putLong(STATE, SERVING);
        }

        void leave() {
            posted.putLong(STATE, NOT_SERVING);
        }

        /** Whether it runs batches for the GPU that this rank serves on. */
        boolean serves() {
            if (posted.getLong(STATE) != SERVING) {
                return false;
            }
            if (servingFlags == null) {
                servingFlags = flagsOf(Objects.requireNonNull(handleOf(FLAGS)));
                servingContext = posted.getLong(CONTEXT);
                sharesGpu = posted.getLong(UUID_HIGH) == own.posted.getLong(UUID_HIGH)
                        && posted.getLong(UUID_LOW) == own.posted.getLong(UUID_LOW);
            }
            return sharesGpu;
        }

        GpuFlags servingFlags() {
            return Objects.requireNonNull(servingFlags);
        }

        /** Spares everybody the wait for this rank until it polls again. */
        void markAway() {
            posted.compareAndSetLong(STATE, SERVING, AWAY);
            call(OFFLOAD_QUEUE);
        }

        void setAwaitsBatch(boolean awaits) {
            posted.putLong(GATHERING, awaits ? 1 : 0);
        }

        boolean awaitsBatch() {
            return posted.getLong(GATHERING) != 0;
        }

        /** Tells it that this rank has posted a batch on one of its queues. */
        void call(int queue) {
            long bit = 1L << (own.index * QUEUES + queue);
            long callers = 0;
            while (!posted.compareAndSetLong(CALLERS, callers, callers | bit)) {
                callers = posted.getLong(CALLERS);
            }
            doorbell.ring();
        }

        /** Has bit {@code 1L << number} set for each queue that has called since the last time. The rank is back, too. */
        long takeCallers() {
            long callers;
            do {
                callers = posted.getLong(CALLERS);
            } while (callers != 0 && !posted.compareAndSetLong(CALLERS, callers, 0));
            if (callers != 0) {
                posted.compareAndSetLong(STATE, AWAY, SERVING);
            }
            return callers;
        }
    }
}
