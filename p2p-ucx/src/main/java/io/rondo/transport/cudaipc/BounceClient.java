package io.rondo.transport.cudaipc;

import io.rondo.cuda.GpuFlags;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Completion;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.transport.JobContext;
import io.rondo.transport.ZeroCopyPath;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Copies between this rank's pageable memory and what another rank of the node has exposed on its GPU, through a bounce
 * buffer in shared memory. This rank fills and empties the buffer's slots, and the other has its GPU do the rest. So the
 * processor copies each byte once, where staging takes two copies, and this rank loads no CUDA.
 *
 * <p>It serves one context at a time and waits for no stream, so that nothing queues behind a rank that computes.
 */
final class BounceClient implements ZeroCopyPath {
    static final int SLOTS = 64;
    private static final int SLOT_BYTES = 64 << 10;

    /** A piece is aligned as its bytes on the device are, so that the kernel moves whole words. */
    private static final int ALIGNMENT = 64;

    /** What one poll copies each way. The server runs that as one launch, which less would not be worth. */
    private static final int BYTES_PER_POLL = 512 << 10;

    private final JobContext job;
    private final NodePeers peers;
    private final SharedSegment buffer = SharedSegment.create((long) SLOTS * SLOT_BYTES);
    private final OffloadQueue queue = new OffloadQueue(null);
    private final IpcKey slot = new IpcKey();

    /** The copies with pieces yet to be posted. */
    private final ArrayDeque<Copy> unposted = new ArrayDeque<>();

    /** The copies with pieces yet to end. */
    private final ArrayDeque<Copy> unfinished = new ArrayDeque<>();

    // Pieces are numbered from 0, and take turns at the slots.
    private long postedPieces;
    private long copiedPieces;
    private long endedPieces;

    private static final class Copy {
        final Memory host = new Memory();
        final IpcKey device;
        final long start;
        final GpuFlags flags;
        final boolean toDevice;
        final Completion done;
        long posted;
        long ended;

        Copy(Memory host, IpcKey device, GpuFlags flags, boolean toDevice, Completion done) {
            this.host.wrap(host);
            this.device = device;
            this.start = device.address;
            this.flags = flags;
            this.toDevice = toDevice;
            this.done = done;
        }

        int pieceAt(long position) {
            return (int) Math.min(host.size() - position, SLOT_BYTES - (start + position) % ALIGNMENT);
        }

        long placeOf(long piece, long position) {
            return piece % SLOTS * SLOT_BYTES + (start + position) % ALIGNMENT;
        }
    }

    BounceClient(JobContext job) {
        this.job = job;
        this.peers = new NodePeers(job);
        peers.own.post(NodePeers.BOUNCE_QUEUE, queue.handle());
    }

    @Override
    public @Nullable Registration expose(Memory local, boolean writable) {
        return null;
    }

    @Override
    public boolean copy(byte[] key, Memory host, boolean toDevice, Completion done) {
        IpcKey device = new IpcKey();
        device.decode(key);
        if ((!unfinished.isEmpty() && unfinished.getFirst().device.inode != device.inode) || !peers.isReady(device)) {
            return false;
        }
        Copy copy = new Copy(host, device, peers.flagsOf(device.file()), toDevice, done);
        unposted.addLast(copy);
        unfinished.addLast(copy);
        return true;
    }

    boolean poll() {
        if (unfinished.isEmpty()) {
            return false;
        }
        long before = postedPieces + endedPieces;
        while (!queue.isEmpty() && hasEnded(unfinished.getFirst())) {
            copiedPieces += queue.remove();
        }
        for (int bytes = 0; bytes < BYTES_PER_POLL && endedPieces < copiedPieces; ) {
            bytes += endPiece(unfinished.getFirst());
        }
        if (canPost()) {
            IpcKey owner = unposted.getFirst().device;
            for (int bytes = 0; bytes < BYTES_PER_POLL && canPost(); ) {
                bytes += postPiece(unposted.getFirst());
            }
            int server = job.processes().localIndex(owner.rank);
            queue.post(server, owner.context);
            peers.get(server).call(NodePeers.BOUNCE_QUEUE);
        }
        return postedPieces + endedPieces > before;
    }

    boolean isPending() {
        return !unfinished.isEmpty();
    }

    /** The server rings when it has launched, but nobody does when the launch has ended. */
    boolean needsPolls() {
        return canPost() || endedPieces < copiedPieces || (!queue.isEmpty() && queue.phase() != OffloadQueue.POSTED);
    }

    void close() {
        peers.close();
        queue.close();
        buffer.close();
    }

    private boolean canPost() {
        return !unposted.isEmpty() && postedPieces - endedPieces < SLOTS && queue.hasRoom();
    }

    private int postPiece(Copy copy) {
        int bytes = copy.pieceAt(copy.posted);
        slot.describeHost(job.processes().rank, buffer, copy.placeOf(postedPieces++, copy.posted));
        copy.device.address = copy.start + copy.posted;
        if (copy.toDevice) {
            HostCopy.copy(copy.host, copy.posted, buffer.memory, slot.address, bytes);
        }
        queue.add(copy.toDevice ? slot : copy.device, copy.toDevice ? copy.device : slot, bytes);
        copy.posted += bytes;
        if (copy.posted == copy.host.size()) {
            unposted.removeFirst();
        }
        return bytes;
    }

    /** Whether the GPU has finished the oldest batch. */
    private boolean hasEnded(Copy any) {
        int phase = queue.phase();
        if (phase == OffloadQueue.RETURNED) {
            throw ErrorClass.OTHER.error(
                    "rank %d destroyed a CUDA context while a message was using it", any.device.rank);
        }
        return phase == OffloadQueue.ACCEPTED && queue.hasEnded(any.flags);
    }

    private int endPiece(Copy copy) {
        int bytes = copy.pieceAt(copy.ended);
        if (!copy.toDevice) {
            HostCopy.copy(buffer.memory, copy.placeOf(endedPieces, copy.ended), copy.host, copy.ended, bytes);
        }
        endedPieces++;
        copy.ended += bytes;
        if (copy.ended == copy.host.size()) {
            unfinished.removeFirst().done.complete();
        }
        return bytes;
    }
}
