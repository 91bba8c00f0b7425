package io.rondo.transport.cudaipc;

import io.rondo.cuda.GpuFlags;
import io.rondo.memory.Completion;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.transport.JobContext;
import io.rondo.transport.Pollable;
import io.rondo.transport.Registration;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ZeroCopyPath;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Copies between this rank's pageable memory and what other ranks of the node have exposed on their GPUs, through its
 * {@link BounceBuffer}. The processor copies each byte once, where staging takes two copies. It loads no CUDA.
 *
 * <p>It serves one peer at a time and waits for no stream, so that nothing queues behind a rank that computes.
 */
public final class BounceClient implements Pollable, AutoCloseable {
    /** What one poll copies each way. The server runs that as one launch, which less would not be worth. */
    private static final int BYTES_PER_POLL = 512 << 10;

    private final NodePeers members;
    private final BounceBuffer bounce = BounceBuffer.create();
    private final PeerFlags signals = new PeerFlags();
    private final IpcKey key = new IpcKey();
    private final ZeroCopyPath path = new Path();

    /** The copies with pieces yet to be posted, and those with pieces yet to end. */
    private final ArrayDeque<Copy> unposted = new ArrayDeque<>();

    private final ArrayDeque<Copy> unfinished = new ArrayDeque<>();
    private int server;
    private long postedPieces;
    private long endedPieces;

    private static final class Copy {
        final Memory host;
        final long context;
        final long address;
        final boolean toDevice;
        final GpuFlags signals;
        final Completion done;
        long posted;
        long ended;

        Copy(Memory host, IpcKey device, boolean toDevice, GpuFlags signals, Completion done) {
            this.host = new Memory().wrap(host);
            this.context = device.context();
            this.address = device.address();
            this.toDevice = toDevice;
            this.signals = signals;
            this.done = done;
        }

        int pieceAt(long position) {
            return (int) Math.min(host.size() - position, BounceBuffer.roomAt(address + position));
        }
    }

    public BounceClient(JobContext job) {
        members = new NodePeers(job);
        members.own().announce(bounce.handle());
    }

    /** The path to any other rank of the node. */
    public ZeroCopyPath path() {
        return path;
    }

    @Override
    public boolean poll() {
        if (unfinished.isEmpty()) {
            return false;
        }
        long before = postedPieces + endedPieces;
        for (int bytes = 0; bytes < BYTES_PER_POLL && canEnd(); ) {
            bytes += endPiece(unfinished.getFirst());
        }
        if (canPost()) {
            for (int bytes = 0; bytes < BYTES_PER_POLL && canPost(); ) {
                bytes += postPiece(unposted.getFirst());
            }
            bounce.post(postedPieces, server);
            members.get(server).call(NodePeer.Errand.BOUNCE, members.ownIndex());
        }
        return postedPieces + endedPieces > before;
    }

    /** The server rings when it has launched, but nobody does when the launch has ended. */
    @Override
    public int prepareToSleep() {
        return canPost() || endedPieces < bounce.launched() ? STAY_AWAKE : NO_DESCRIPTOR;
    }

    @Override
    public void close() {
        members.own().withdrawBounce();
        signals.close();
        bounce.close();
    }

    private boolean start(byte[] theirs, long offset, Memory host, boolean toDevice, Completion done) {
        key.copy(theirs, offset);
        int owner = members.indexOf(key.rank());
        if ((owner != server && !unfinished.isEmpty()) || !signals.isReady(key)) {
            return false;
        }
        server = owner;
        Copy copy = new Copy(host, key, toDevice, signals.of(key.signals()), done);
        unposted.addLast(copy);
        unfinished.addLast(copy);
        return true;
    }

    private boolean canPost() {
        return !unposted.isEmpty() && postedPieces - endedPieces < BounceBuffer.SLOTS;
    }

    private int postPiece(Copy copy) {
        long address = copy.address + copy.posted;
        int bytes = copy.pieceAt(copy.posted);
        if (copy.toDevice) {
            HostCopy.copy(copy.host, copy.posted, bounce.memory(), BounceBuffer.dataOf(postedPieces, address), bytes);
        }
        bounce.order(postedPieces++, copy.context, address, bytes, copy.toDevice);
        copy.posted += bytes;
        if (copy.posted == copy.host.size()) {
            unposted.removeFirst();
        }
        return bytes;
    }

    private boolean canEnd() {
        return endedPieces < bounce.launched()
                && unfinished.getFirst().signals.finishedTicket() >= bounce.ticket(endedPieces);
    }

    private int endPiece(Copy copy) {
        int bytes = copy.pieceAt(copy.ended);
        if (!copy.toDevice) {
            long data = BounceBuffer.dataOf(endedPieces, copy.address + copy.ended);
            HostCopy.copy(bounce.memory(), data, copy.host, copy.ended, bytes);
        }
        endedPieces++;
        copy.ended += bytes;
        if (copy.ended == copy.host.size()) {
            unfinished.removeFirst().done.complete();
        }
        return bytes;
    }

    private final class Path implements ZeroCopyPath {
        @Override
        public TransportKind kind() {
            return TransportKind.CUDA_IPC;
        }

        @Override
        public boolean copiesParts() {
            return true;
        }

        @Override
        public @Nullable Registration expose(Memory local, boolean writable) {
            return null;
        }

        @Override
        public boolean get(byte[] theirs, long offset, Memory into, Completion done) {
            return start(theirs, offset, into, false, done);
        }

        @Override
        public boolean put(byte[] theirs, long offset, Memory from, Completion done) {
            return start(theirs, offset, from, true, done);
        }
    }
}
