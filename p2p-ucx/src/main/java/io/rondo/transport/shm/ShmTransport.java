package io.rondo.transport.shm;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
import io.rondo.os.Linux;
import io.rondo.os.ProcessTree;
import io.rondo.transport.Doorbell;
import io.rondo.transport.Endpoint;
import io.rondo.transport.FrameHandler;
import io.rondo.transport.JobContext;
import io.rondo.transport.Pollable;
import io.rondo.transport.ProcessTable;
import io.rondo.transport.Transport;
import io.rondo.transport.ZeroCopyPath;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Carries frames between the ranks of a node, and from a rank to itself. Each reads the rings in a shared segment of its
 * own, its mailbox, and writes into those of the others.
 */
public final class ShmTransport implements Transport {
    /** Keeps busy peers from holding up our own sending. */
    static final int FRAMES_PER_POLL = 16;

    /** A mailbox's handle, and the size of its rings. */
    private static final int ADDRESS_BYTES = FileHandle.BYTES + Integer.BYTES;

    private final JobContext job;
    private final ProcessTable processes;
    private final boolean singleCopy;
    private final int bulkBytes;
    private final SharedSegment mailbox;
    private final long firstRing;
    private final long ringBytes;
    private final long node;
    private final @Nullable Endpoint[] endpoints;
    private final List<SharedSegment> peerMailboxes = new ArrayList<>();
    private final Memory frame = new Memory();
    private @Nullable HugePages hugePages;
    private boolean lastPollFoundFrames;
    /** Where Yama restricts tracing, this process and its descendants may copy from and to our memory. */
    private int tracer = Linux.parentPid();

    /**
     * Opens the transport.
     *
     * @param withPeers whether it reaches the node's other ranks too, in which case all ranks of the job open it together
     */
    public ShmTransport(JobContext job, boolean withPeers) {
        this.job = job;
        processes = job.processes();
        singleCopy = withPeers && job.settings().get(ShmSettings.SINGLE_COPY);
        if (singleCopy) {
            // Our siblings descend from the launcher. Without Yama this fails, and is not needed.
            Linux.allowTracer(tracer);
        }
        int ranks = processes.localSize();
        bulkBytes = ShmSettings.ringBytes(job.settings(), ranks);
        firstRing = Rings.ringOffset(ranks, bulkBytes, 0);
        ringBytes = Rings.ringOffset(ranks, bulkBytes, 1) - firstRing;
        mailbox = SharedSegment.create(firstRing + ranks * ringBytes);
        node = Rings.open(mailbox.memory.address(), ranks, processes.localIndex(processes.rank), bulkBytes);
        if (node == 0) {
            throw ErrorClass.NO_MEM.error("cannot allocate the rings' state for %d ranks", ranks);
        }
        endpoints = new Endpoint[ranks];
        ByteBuffer address = mailbox.handle.write(ByteBuffer.allocate(ADDRESS_BYTES));
        job.doorbells()
                .own
                .mailboxAddress()
                .putBytes(0, address.putInt(bulkBytes).array());
        if (withPeers) {
            var unused = job.exchange().apply(new byte[0]); // Afterwards every rank has posted its own.
        }
    }

    @Override
    public Endpoint connect(int peer) {
        Endpoint known = endpoints[processes.localIndex(peer)];
        if (known != null) {
            return known;
        }
        if (peer == processes.rank) {
            return connect(peer, mailbox, bulkBytes, null);
        }
        ByteBuffer address = ByteBuffer.allocate(ADDRESS_BYTES);
        job.doorbells().of(peer).mailboxAddress().getBytes(0, address.array());
        FileHandle handle = FileHandle.read(address);
        int peerBulkBytes = address.getInt();
        SharedSegment theirs =
                SharedSegment.open(handle, Rings.ringOffset(endpoints.length, peerBulkBytes, endpoints.length));
        peerMailboxes.add(theirs);
        return connect(peer, theirs, peerBulkBytes, singleCopy ? new CmaPath(this, handle.pid()) : null);
    }

    /**
     * After a lull it takes one frame only. We were waiting for that one, and a look at the next cell would delay it: the
     * writer's processor has usually fetched that cache line ahead.
     */
    @Override
    public boolean poll(FrameHandler handler) {
        int most = lastPollFoundFrames ? FRAMES_PER_POLL : 1;
        int handled = 0;
        for (long next; handled < most && (next = Rings.next(node)) != 0; ) {
            if (next < 0) {
                connect(processes.localRank((int) (-1 - next)));
                continue;
            }
            long offset = (next >>> Rings.LENGTH_BITS) * Long.BYTES;
            frame.wrap(mailbox.memory, offset, next & ((1 << Rings.LENGTH_BITS) - 1));
            handler.onFrame(processes.localRank((int) ((offset - firstRing) / ringBytes)), frame);
            handled++;
        }
        lastPollFoundFrames = handled > 0;
        return lastPollFoundFrames;
    }

    @Override
    public int prepareToSleep() {
        return Rings.prepareToSleep(node) ? Pollable.NO_DESCRIPTOR : Pollable.STAY_AWAKE;
    }

    @Override
    public long nativeHandle() {
        return node;
    }

    @Override
    public void close() {
        Rings.close(node);
        mailbox.close();
        for (SharedSegment peerMailbox : peerMailboxes) {
            peerMailbox.close();
        }
    }

    HugePages hugePages() {
        if (hugePages == null) {
            hugePages = HugePages.of(job.settings());
        }
        return hugePages;
    }

    /** Lets a peer copy although it is not our parent's descendant, as behind a wrapper that does not {@code exec}. */
    void admit(int pid) {
        int common = ProcessTree.commonAncestor(tracer, pid);
        if (common > 0 && common != tracer) {
            tracer = common;
            Linux.allowTracer(tracer);
        }
    }

    void reportRefusal(int error) {
        if (job.doorbells().of(processes.localRank(0)).isFirstToAsk()) {
            job.notices()
                    .say("this host refuses single-copy transfers (" + Linux.describe(error)
                            + "), so large messages go through shared memory; "
                            + ShmSettings.SINGLE_COPY.variable() + "=0 silences this");
        }
    }

    private Endpoint connect(int peer, SharedSegment theirs, int peerBulkBytes, @Nullable ZeroCopyPath path) {
        int index = processes.localIndex(peer);
        Doorbell doorbell = job.doorbells().of(peer);
        long channel = Rings.connect(
                node, index, theirs.memory.address(), peerBulkBytes, doorbell.wordAddress(), doorbell.pipe);
        Endpoint endpoint = new ShmEndpoint(channel, peerBulkBytes, path);
        endpoints[index] = endpoint;
        return endpoint;
    }
}
