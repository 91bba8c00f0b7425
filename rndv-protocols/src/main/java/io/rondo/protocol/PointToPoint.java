package io.rondo.protocol;

import io.rondo.config.Settings;
import io.rondo.cuda.Download;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.RondoException;
import io.rondo.match.Wildcards;
import io.rondo.memory.BlockPool;
import io.rondo.memory.Memory;
import io.rondo.network.Network;
import io.rondo.progress.Operation;
import io.rondo.progress.ProgressEngine;
import io.rondo.selection.MemoryPair;
import io.rondo.selection.PeerClass;
import io.rondo.selection.Protocol;
import io.rondo.selection.ProtocolTable;
import io.rondo.transport.Doorbells;
import io.rondo.transport.FrameHandler;
import io.rondo.transport.Pollable;
import io.rondo.transport.ProcessTable;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ZeroCopyPath;
import io.rondo.transport.cudaipc.Devices;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rank's point-to-point messages. Calls start {@link Operation}s and never wait; the {@link ProgressEngine} polls this
 * object, which takes the frames that arrive and sends what was waiting for room.
 *
 * <p>Payloads are copied, so the caller may point theirs elsewhere at once. Operations are pooled: the caller releases each
 * one once, and then forgets it. Arguments are not checked again here.
 */
public final class PointToPoint implements Pollable, AutoCloseable {
    /** Stands for any source or any tag. */
    public static final int ANY = Wildcards.ANY;

    /** The most that an active message may hold: it must fit the smallest frame that a user can ask for. */
    public static final int MAX_ACTIVE_BYTES = 256;

    /** A rank that only sends must still poll now and then, to hear that it is paused. */
    private static final int SENDS_PER_POLL = 256;

    /** On a node with up to this many ranks all are connected at the start, so that even first messages are immediate. */
    private static final int CONNECTED_AT_START = 8;

    private static final long KEPT_BLOCK_BYTES = 64 << 20;
    private static final int COPY_CHUNK_BYTES = 64 << 10;

    public final Network network;
    public final ProcessTable processes;
    public final Doorbells doorbells;
    public final ProgressEngine progress;
    public final Devices devices;
    public final ProtocolTable table;
    public final ContextTable contexts;
    public final BufferedSends buffered = new BufferedSends(this);
    public final Finalization finalization;

    /** Native memory for temporary use. */
    public final BlockPool blocks = new BlockPool(KEPT_BLOCK_BYTES);

    /** Null until the program enqueues calls on a CUDA stream. */
    public @Nullable StreamQueues streams;

    /** Null until this rank first meets another job; see {@link #connections()}. */
    public @Nullable Connections connections;

    /** Whether any communicator has been given ERRORS_RETURN, without which this job cannot outlive a connected one. */
    public volatile boolean programHandlesErrors;

    // What the requests share.
    final MatchingEngine matching;
    final ImmediatePath immediate;
    final Pool<SendRequest> sends = new Pool<>();
    final RequestIds<SendRequest> sendIds = new RequestIds<>();
    final RequestIds<RendezvousReceive> receiveIds = new RequestIds<>();
    final Memory sendOutcomes;
    /** The send queues in which something waits. */
    final List<SendQueue> backlog = new ArrayList<>();
    /** Where the header of a frame is put together, just before it is sent. */
    final long[] outgoing = new long[Frames.RTS_WORDS];
    /** Likewise what follows the first two words of a frame without data. */
    final ByteBuffer afterShortHeader = ByteBuffer.allocate(Frames.RTS_WORDS * Long.BYTES + ZeroCopyPath.MAX_KEY_BYTES)
            .order(ByteOrder.nativeOrder());

    long lastSerial;
    long framesSent;
    int activeSends;
    /** The receives that have matched and are not done. */
    int activeReceives;

    boolean inPoll;

    private final FrameDispatcher dispatcher = new FrameDispatcher(this);

    /** By world rank. It grows with the process table. */
    private @Nullable Peer[] peers;

    /** The sum of the counters of the peers that have been forgotten. */
    private long @Nullable [] formerCounters;

    private int sendsSincePoll;

    /** Takes over a network and devices, and has the progress engine poll them. */
    public PointToPoint(Network network, ProgressEngine progress, Devices devices) {
        this.network = network;
        this.progress = progress;
        this.devices = devices;
        processes = network.job.processes();
        doorbells = network.job.doorbells();
        Settings settings = network.job.settings();
        table = new ProtocolTable(settings);
        matching = new MatchingEngine(this, new FlowControl(MessageSettings.eagerLimit(settings), blocks));
        immediate = new ImmediatePath(this, network, settings.get(MessageSettings.IMMEDIATE));
        sendOutcomes = doorbells.own.sendOutcomes();

        peers = new Peer[processes.size()];
        contexts = new ContextTable(immediate, processes);
        finalization = new Finalization(this, contexts.finalization);
        register(ActiveMessageId.FINALIZE, finalization);
        progress.add(this);
        for (int index = 0; processes.localSize() <= CONNECTED_AT_START && index < processes.localSize(); index++) {
            if (sharesMemoryWith(processes.localRank(index))) {
                connect(processes.localRank(index));
            }
        }
        progress.setBypass(immediate);
        immediate.admit();
    }

    public Operation send(Context context, int target, int tag, Payload data, SendMode mode) {
        Peer peer = peer(context.peer(target));
        if (mode == SendMode.BUFFERED) {
            buffered.reserve(data.bytes());
        }
        Operation send = mode == SendMode.STANDARD && sendAtOnce(peer, context, target, tag, data)
                ? Operation.DONE
                : newSend().start(peer, context, target, tag, data, mode);
        pollNowAndThen();
        return send;
    }

    /** A standard send with a collective's signature beside its envelope, which the {@link ReceiveRequest} reports. */
    public Operation sendSigned(Context context, int target, int tag, Payload data, long call, long size) {
        Peer peer = peer(context.peer(target));
        SendRequest send = newSend();
        send.call = call;
        send.callSize = size;
        send.start(peer, context, target, tag, data, SendMode.STANDARD);
        pollNowAndThen();
        return send;
    }

    public ReceiveRequest receive(Context context, int source, int tag, Payload into) {
        return matching.post(context, source, tag, into);
    }

    /** Looks for a message. With {@code claim}, no other receive or probe can have the one that is found. */
    public ProbeRequest probe(Context context, int source, int tag, boolean claim) {
        return matching.probe(context, source, tag, claim);
    }

    public Connections connections() {
        if (connections == null) {
            connections = new Connections(this, network);
        }
        return connections;
    }

    /** The error for an operation that needs a rank of a context, or any; null unless that one's job has failed or left. */
    public @Nullable RondoException lossIn(Context context, int rank) {
        return connections == null ? null : connections.lossIn(context, rank);
    }

    /** Notes that the program is about to be given this error, so that no later call must tell it of another job's failure. */
    public RondoException report(RondoException error) {
        return connections == null ? error : connections.report(error);
    }

    /** Whether there are links to other jobs, which only Java polls. */
    boolean hasLinks() {
        return connections != null && !connections.isEmpty();
    }

    /** Has a feature's active messages go to a handler, which may send but must not poll. */
    public void register(ActiveMessageId id, FrameHandler handler) {
        dispatcher.activeHandlers[id.ordinal()] = handler;
    }

    /** Sends up to {@link #MAX_ACTIVE_BYTES}, behind all earlier messages to that rank. The array must not change. */
    public void sendActive(int worldRank, ActiveMessageId id, byte[] message) {
        if (message.length > MAX_ACTIVE_BYTES) {
            throw new IllegalArgumentException("an active message of " + message.length + " bytes");
        }
        long before = framesSent;
        newSend()
                .start(
                        peer(worldRank),
                        contexts.copies,
                        0,
                        id.ordinal(),
                        Payload.of(Memory.of(message)),
                        SendMode.ACTIVE)
                .release();
        framesSent = before; // The library's own queries must not hide a stall; see activity.
    }

    /** Copies all of {@code from} to the start of {@code to}, as a message from this rank to itself would. */
    public Operation copy(Payload from, Payload to) {
        long bytes = from.bytes();
        if (bytes > to.bytes() || (bytes > 0 && (from.memory.onDevice() || to.memory.onDevice()))) {
            ReceiveRequest receive = receive(contexts.copies, 0, 0, to);
            send(contexts.copies, 0, 0, from, SendMode.STANDARD).release();
            return receive;
        }
        if (from.isContiguous()) {
            to.unpack(0, from.memory, from.start(), bytes);
        } else if (to.isContiguous()) {
            from.pack(0, to.memory, to.start(), bytes);
        } else {
            Memory chunk = blocks.take(COPY_CHUNK_BYTES);
            for (long position = 0; position < bytes; position += COPY_CHUNK_BYTES) {
                long length = Math.min(COPY_CHUNK_BYTES, bytes - position);
                from.pack(position, chunk, 0, length);
                to.unpack(position, chunk, 0, length);
            }
            blocks.give(chunk);
        }
        return Operation.DONE;
    }

    /** The pending sends and receives and the unmatched messages, as indented lines that each start with a newline. */
    public String describePending() {
        return PendingReport.of(this);
    }

    /** Closes the immediate path, which does not ask whether the rank still runs. */
    public void refuseCalls() {
        immediate.open = false;
    }

    /** Chooses protocols by other settings from now on. */
    public void reconfigure(Settings settings) {
        table.reconfigure(settings);
        for (Peer peer : peers) {
            if (peer != null) {
                peer.updateRoutes();
            }
        }
    }

    /** A number that changes whenever a message gets any further. */
    public long activity() {
        long sum = framesSent + dispatcher.framesReceived;
        for (Peer peer : peers) {
            if (peer != null) {
                immediate.collectCounters(peer);
                sum += peer.counters[peer.eagerSent] + peer.counters[peer.eagerReceived];
            }
        }
        return sum;
    }

    /** Whether a rank of the world is this one or is reached through shared memory. */
    public boolean sharesMemoryWith(int worldRank) {
        return network.transportTo(worldRank) != TransportKind.UCX;
    }

    public PeerClass classOf(int worldRank) {
        return PeerClass.of(network.transportTo(worldRank), processes.isLocal(worldRank));
    }

    /** Whether immediate calls are allowed, and there is no work, no unmatched receive or message, and no other thread. */
    public boolean isAtRest() {
        return immediate.open
                && matching.posted.size() + matching.unexpected.size() + matching.probes.size() == 0
                && progress.hasOneTask()
                && progress.hasOneUser()
                && onlyAwaitsFrames();
    }

    /** Whether only the arrival of a frame can bring work, so that native code may wait for one without polls. */
    boolean onlyAwaitsFrames() {
        return activeSends + activeReceives + matching.bufferableRts.size() == 0 && !devices.isPending() && isFlushed();
    }

    /** Every flow that has carried a message so far, by peer. Takes the lock. */
    public List<Flow> flows() {
        progress.enter();
        try {
            List<Flow> flows = new ArrayList<>();
            for (Peer peer : peers) {
                if (peer != null) {
                    immediate.collectCounters(peer);
                    Peer.addFlowsTo(flows, peer.rank, peer.counters);
                }
            }
            if (formerCounters != null) {
                Peer.addFlowsTo(flows, Flow.FORMER_PEERS, formerCounters);
            }
            return flows;
        } finally {
            progress.exit();
        }
    }

    @Override
    public boolean poll() {
        inPoll = true;
        boolean worked = network.poll(dispatcher);
        // After the frames, so that all copies that they started go to the device together.
        worked |= devices.poll();
        long before = framesSent;
        for (int i = backlog.size() - 1; i >= 0; i--) {
            if (backlog.get(i).flush()) {
                backlog.remove(i);
                worked = true;
            }
        }
        worked |= connections != null && connections.poll(dispatcher);
        worked |= framesSent != before;
        worked |= matching.pollBuffering(worked);
        inPoll = false;
        return worked;
    }

    @Override
    public boolean isPending() {
        return activeSends + activeReceives + matching.posted.size() > 0
                || matching.isBuffering()
                || devices.isPending()
                || network.keepsDeviceMemory()
                || (connections != null && connections.isPending())
                || !isFlushed();
    }

    @Override
    public int prepareToSleep() {
        return matching.startBuffering()
                        || devices.prepareToSleep() == STAY_AWAKE
                        || (connections != null && !connections.prepareToSleep())
                ? STAY_AWAKE
                : network.prepareToSleep();
    }

    /** Frees the devices and the network, once no rank needs them any more. */
    @Override
    public void close() {
        progress.evictOtherThreads();
        progress.remove(this);
        immediate.close();
        devices.close();
        network.close();
        blocks.close();
    }

    Peer peer(int rank) {
        Peer peer = rank < peers.length ? peers[rank] : null;
        return peer != null ? peer : connect(rank);
    }

    /** Makes the number of a process of another job ready for the next. */
    void forget(int rank) {
        finalization.forget(rank);
        Peer peer = rank < peers.length ? peers[rank] : null;
        if (peer != null) {
            peers[rank] = null;
            immediate.collectCounters(peer);
            for (int i = 0; formerCounters != null && i < formerCounters.length; i++) {
                peer.counters[i] += formerCounters[i];
            }
            formerCounters = peer.counters;
        }
    }

    /** Sends the header in {@link #outgoing} and part of a payload as one frame. Returns false if there is no room. */
    boolean sendFrame(Peer peer, int words, Payload data, long position, int bytes, @Nullable Download download) {
        Memory memory = data.memory;
        if (words == Frames.SHORT_WORDS && download == null && data.isContiguous()) {
            long offset = bytes == 0 ? 0 : memory.locate(data.start() + position, bytes);
            if (!peer.endpoint.send(outgoing[Frames.HEAD], outgoing[Frames.VALUE], memory.array(), offset, bytes)) {
                return false;
            }
        } else {
            int header = words * Long.BYTES;
            Memory frame = peer.endpoint.claim(header + bytes);
            if (frame == null) {
                return false;
            } else if (download != null) {
                download.take(frame, header, bytes);
            } else {
                data.pack(position, frame, header, bytes);
            }
            frame.putLongs(0, outgoing, words);
            peer.endpoint.publish();
        }
        framesSent++;
        return true;
    }

    /** The packed form of a payload, in one of the {@link #blocks}. */
    Memory copyToHost(Payload data) {
        Memory block = blocks.take(data.bytes());
        Operation copying = copy(data, new Payload().set(block, 0, Layout.BYTE, data.bytes()));
        while (!copying.isDone()) {
            progress.poll(); // Only a device takes time, and keeping the lock keeps the order of sends.
        }
        copying.release();
        return block;
    }

    /** Whether all that was sent has left this process. */
    boolean isFlushed() {
        return backlog.isEmpty() && network.isFlushed();
    }

    private void pollNowAndThen() {
        if (++sendsSincePoll >= SENDS_PER_POLL && !inPoll) {
            sendsSincePoll = 0;
            progress.pollOnly(this);
        }
    }

    private boolean sendAtOnce(Peer peer, Context context, int target, int tag, Payload data) {
        long bytes = data.bytes();
        if (data.memory.onDevice()) {
            return false;
        }
        MemoryPair pair = MemoryPair.of(data.memory.kind(), peer.receivesOnDevice);
        outgoing[Frames.HEAD] = Frames.head(Frames.EAGER_ONLY, data, context.idAt(target));
        outgoing[Frames.VALUE] = Frames.pair(context.rank, tag);
        boolean sent = bytes <= peer.mostInOneFrame(peer.route(pair))
                && !peer.pausedUs
                && peer.queue.messages.isEmpty()
                && sendFrame(peer, Frames.SHORT_WORDS, data, 0, (int) bytes, null);
        if (sent) {
            peer.count(true, tag, peer.peerClass.transport(), Protocol.EAGER, bytes);
        }
        return sent;
    }

    SendRequest newSend() {
        SendRequest pooled = sends.pollLast();
        return pooled != null ? pooled : new SendRequest(this);
    }

    private Peer connect(int rank) {
        peers = rank < peers.length ? peers : Arrays.copyOf(peers, 2 * rank);
        Peer peer = new Peer(this, rank, network.connect(rank));
        peers[rank] = peer;
        return peer;
    }
}
