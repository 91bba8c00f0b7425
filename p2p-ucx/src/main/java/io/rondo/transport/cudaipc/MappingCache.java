package io.rondo.transport.cudaipc;

import io.rondo.cuda.ControlBlock;
import io.rondo.cuda.CopyStream;
import io.rondo.cuda.Driver;
import io.rondo.cuda.GpuContext;
import io.rondo.diagnostics.Notices;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
import io.rondo.transport.JobContext;
import io.rondo.transport.ProcessTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The memory of other ranks that one context has mapped. A mapping stays until its owner's {@link ExportCache} revokes it,
 * and is then closed by the cleanup thread.
 */
final class MappingCache {
    /** A GPU that could not be reached is tried again after this long, in case the cause has passed. */
    private static final long RETRY_NANOS = 1_000_000_000;

    final GpuContext gpu;
    final CopyStream stream;
    private final Notices notices;
    private final ProcessTable processes;
    private final int rank;
    private final NodePeers peers;
    private final ExportCache exports;
    private final LongSupplier nanoClock;

    /** By the inode of a context's flags: when mapping its memory last failed. */
    private final Map<Long, Long> failures = new HashMap<>();

    /** By inode. CUDA pins an address only once, so each context maps a host segment for itself. */
    private final Map<Long, Pinned> hostSegments = new HashMap<>();

    /** By a rank's index on the node. */
    private final long[] controlSegments;

    /** Likewise: whether its access is known to be {@link PeerAccess#MAPS}. */
    private final boolean[] mapsOurs;

    /** By the owner's index on the node and the slot in its table. Changed only under the monitor. */
    private final @Nullable Mapping[][] mappings;

    /** Those that no key can acquire any more, but that a launch may still touch. */
    private final Set<Mapping> closing = new HashSet<>();

    private record Pinned(SharedSegment segment, long address) {}

    /** Another rank's allocation as it appears here. */
    static final class Mapping {
        private final NodePeers.Peer owner;
        private final ExportTable table;
        private final int slot;
        private final long allocationId;
        private final long base;
        private final long address;

        /** How many keys have acquired it; negative once it is to be closed, which can begin only at 0. */
        private final AtomicInteger users = new AtomicInteger(1);

        /** The last launch that may touch it. */
        private long launch;

        private Mapping(NodePeers.Peer owner, IpcKey key, long address) {
            this.owner = owner;
            this.table = owner.exports();
            this.slot = key.slot;
            this.allocationId = key.id;
            this.base = table.base(slot);
            this.address = address;
        }
    }

    MappingCache(JobContext job, GpuContext gpu, NodePeers peers, ExportCache exports, LongSupplier nanoClock) {
        this.gpu = gpu;
        this.stream = gpu.copyStream;
        this.notices = job.notices();
        this.processes = job.processes();
        this.rank = processes.rank;
        this.peers = peers;
        this.exports = exports;
        this.nanoClock = nanoClock;

        this.controlSegments = new long[peers.size()];
        this.mapsOurs = new boolean[peers.size()];
        this.mappings = new Mapping[peers.size()][0];
    }

    /** Sets a key's address in this context, which holds until {@link #release}; false if there is none. */
    boolean acquire(IpcKey key) {
        if (key.slot == IpcKey.HOST) {
            key.mappedAddress = pinned(key.file(), key.id).address + key.address;
            return true;
        }
        if (key.rank == rank) {
            key.mappedAddress = key.address;
            return key.context == gpu.context;
        }
        return key.slot != IpcKey.NOT_EXPORTED && acquireMapping(key, processes.localIndex(key.rank));
    }

    /** Where this context's kernels reach a rank's {@link ControlSegment}; 0 while it has none. */
    long controlSegmentOf(NodePeers.Peer peer) {
        FileHandle file = controlSegments[peer.index] == 0 ? peer.handleOf(NodePeers.CONTROL) : null;
        if (file != null) {
            controlSegments[peer.index] = pinned(file, ControlBlock.SEGMENT_BYTES).address;
        }
        return controlSegments[peer.index];
    }

    /** What is known of a rank's means to map this context's memory. */
    PeerAccess accessOf(int worldRank) {
        NodePeers.Peer peer = peers.ofRank(worldRank);
        if (!mapsOurs[peer.index]) {
            UUID other = peer.gpu();
            if (other == null) {
                return PeerAccess.NO_GPU;
            } else if (peer.staging() != null && ControlSegment.isBlindTo(peer.controlSegment(), peers.own.index)) {
                return PeerAccess.BLIND;
            } else if (!gpu.reaches(other) && !exports.table.isEnrolled(peer.index)) {
                return exports.table.isUnmappable() ? PeerAccess.CANNOT_MAP : PeerAccess.UNKNOWN;
            }
            mapsOurs[peer.index] = true;
        }
        return PeerAccess.MAPS;
    }

    /** The mapping stays open until the copies that were queued so far have ended. */
    void release(IpcKey key) {
        Mapping mapping = key.mapping;
        if (mapping != null) {
            key.mapping = null;
            mapping.launch = stream.launchNumber();
            mapping.users.lazySet(mapping.users.get() - 1);
        }
    }

    void close() {
        gpu.drain();
        List<Runnable> all = new ArrayList<>();
        collectRevoked(all, true);
        all.forEach(Runnable::run);
        for (Pinned pinned : hostSegments.values()) {
            gpu.unpin(pinned.segment.memory);
            pinned.segment.close();
        }
    }

    private boolean acquireMapping(IpcKey key, int owner) {
        Mapping mapping = key.slot < mappings[owner].length ? mappings[owner][key.slot] : null;
        if (mapping == null || mapping.allocationId != key.id || mapping.users.incrementAndGet() <= 0) {
            mapping = open(key, peers.get(owner));
            if (mapping == null) {
                return false;
            }
            remember(mapping);
        }
        key.mapping = mapping;
        key.mappedAddress = mapping.address + key.address - mapping.base;
        return true;
    }

    private synchronized void remember(Mapping mapping) {
        int owner = mapping.owner.index;
        if (mapping.slot >= mappings[owner].length) {
            mappings[owner] = Arrays.copyOf(mappings[owner], 2 * mapping.slot + 1);
        }
        mappings[owner][mapping.slot] = mapping;
        if (!mapping.table.isKept(mapping.slot)) {
            exports.wakeCleanupThread();
        }
    }

    private @Nullable Mapping open(IpcKey key, NodePeers.Peer owner) {
        ExportTable table = owner.exports();
        Long failure = failures.get(key.inode);
        if (table.allocationId(key.slot) != key.id
                || (failure != null && nanoClock.getAsLong() - failure < RETRY_NANOS)) {
            return null;
        }
        long address = gpu.driver.open(gpu.context, table.ipcHandle(key.slot));
        if (address > 0) {
            exports.enrolIn(table);
            table.countMappings(key.slot, 1);
            return new Mapping(owner, key, address);
        }
        if (address == Driver.DESCRIPTOR_REFUSED) {
            table.refuseDescriptors(); // Its owner stages such memory from now on.
        } else if (address != Driver.ALREADY_MAPPED) {
            table.markUnmappable();
            failures.put(key.inode, nanoClock.getAsLong());
            notices.sayOnce(
                    "cuda_ipc.open",
                    "cannot map the GPU memory of rank " + key.rank + ": "
                            + gpu.driver.explain(address)
                            + "; such messages go through host memory, which is slower. Is its GPU hidden by"
                            + " CUDA_VISIBLE_DEVICES or without peer access, or does a rank use several contexts?");
        }
        return null;
    }

    private Pinned pinned(FileHandle file, long bytes) {
        Pinned pinned = hostSegments.get(file.inode());
        if (pinned == null) {
            SharedSegment segment = SharedSegment.open(file, bytes);
            pinned = new Pinned(segment, gpu.driver.register(gpu.context, segment.memory));
            hostSegments.put(file.inode(), pinned);
        }
        return pinned;
    }

    /** Adds what unmaps each revoked mapping, or else all. Returns whether one is left because a copy still uses it. */
    synchronized boolean collectRevoked(Collection<Runnable> due, boolean all) {
        boolean left = false;
        for (@Nullable Mapping[] ofOwner : mappings) {
            for (Mapping mapping : ofOwner) {
                boolean revoked = mapping != null && (all || !mapping.table.isKept(mapping.slot));
                if (mapping != null && revoked && (mapping.users.compareAndSet(0, Integer.MIN_VALUE) || all)) {
                    ofOwner[mapping.slot] = null;
                    closing.add(mapping);
                } else {
                    left |= revoked;
                }
            }
        }
        for (Mapping mapping : List.copyOf(closing)) {
            if (all || stream.isDone(mapping.launch) || !gpu.isAlive()) {
                closing.remove(mapping);
                due.add(() -> unmap(mapping));
            }
        }
        return left || !closing.isEmpty();
    }

    private void unmap(Mapping mapping) {
        try {
            if (gpu.isAlive()) {
                gpu.driver.close(gpu.context, mapping.address);
            }
        } finally {
            mapping.table.countMappings(mapping.slot, -1);
            mapping.table.wake(mapping.owner.index);
        }
    }
}
