package io.rondo.protocol;

import io.rondo.config.Settings;
import io.rondo.datatype.Payload;
import io.rondo.match.Wildcards;
import io.rondo.memory.BlockPool;
import io.rondo.memory.Memory;
import io.rondo.network.Network;
import io.rondo.progress.Operation;
import io.rondo.progress.ProgressEngine;
import io.rondo.selection.PeerClass;
import io.rondo.selection.ProtocolTable;
import io.rondo.transport.Doorbells;
import io.rondo.transport.ProcessTable;
import io.rondo.transport.TransportKind;
import io.rondo.transport.cudaipc.Devices;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * One rank's point-to-point messages. Calls start {@link Operation}s and never wait; {@link ProgressEngine} waits for them.
 *
 * <p>Payloads are copied, so the caller may point theirs elsewhere at once. Operations are pooled: the caller releases
 * each one once, and then forgets it. Arguments are not checked again here.
 */
public final class PointToPoint implements AutoCloseable {
    /** Stands for any source or any tag. */
    public static final int ANY = Wildcards.ANY;

    /** How many consecutive numbers a context id reserves; see {@link Context#plane}. */
    private static final int PLANES = 4;

    private static final int WORLD_ID = 0;
    private static final int SELF_ID = PLANES;
    private static final int PRIVATE_ID = 2 * PLANES;

    /** A rank that only sends must still poll now and then, to hear that it is paused. */
    private static final int SENDS_PER_POLL = 256;

    private static final long KEPT_BLOCK_BYTES = 64 << 20;
    private static final int COPY_CHUNK_BYTES = 64 << 10;

    private final Network network;
    private final ProgressEngine progress;
    private final Devices devices;
    private final ProtocolTable table;
    private final TrafficCounters traffic = new TrafficCounters();
    private final BlockPool blocks = new BlockPool(KEPT_BLOCK_BYTES);
    private final Peers peers;
    private final Sender sender;
    private final Inbox inbox;
    private final Dispatcher dispatcher;
    private final BufferedSends buffered;
    private final Context world;
    private final Context self;
    private final Context copies;
    private final Context parting;
    private final Set<Integer> contextIds = new HashSet<>(List.of(WORLD_ID, SELF_ID, PRIVATE_ID));
    private int lastContextId = PRIVATE_ID;
    private int sends;

    /** Takes over a network and devices, and has the progress engine poll them. */
    public PointToPoint(Network network, ProgressEngine progress, Devices devices) {
        this.network = network;
        this.progress = progress;
        this.devices = devices;
        Settings settings = network.job().settings();
        table = new ProtocolTable(settings, network.ucxCopiesLocally());
        peers = new Peers(network, devices, table, traffic);
        sender = new Sender(devices);
        inbox = new Inbox(peers, devices, new EagerBudget(MessageSettings.eagerLimit(settings), blocks));
        buffered = new BufferedSends(this);

        ProcessTable processes = network.job().processes();
        int[] everyone = new int[processes.size()];
        Arrays.setAll(everyone, rank -> rank);
        world = new Context(WORLD_ID, processes.rank(), everyone, new int[everyone.length]);
        self = new Context(SELF_ID, 0, new int[] {processes.rank()}, new int[] {SELF_ID});
        copies = self.plane(PRIVATE_ID - SELF_ID);
        parting = world.plane(PRIVATE_ID + 1);
        dispatcher = new Dispatcher(network, peers, sender, inbox, world);
        progress.add(dispatcher);
    }

    public Operation send(Context context, int target, int tag, Payload data, SendMode mode) {
        if (mode == SendMode.BUFFERED) {
            buffered.send(context, target, tag, data);
            return Finished.INSTANCE;
        }
        Operation send =
                sender.send(peers.get(context.peer(target)), context, target, tag, data, mode == SendMode.SYNCHRONOUS);
        if (++sends % SENDS_PER_POLL == 0) {
            progress.pollOnly(dispatcher);
        }
        return send;
    }

    public ReceiveRequest receive(Context context, int source, int tag, Payload into) {
        return inbox.receive(context, source, tag, into);
    }

    /** Receives the message that a probe claimed. */
    public ReceiveRequest receive(ProbeRequest claimed, Payload into) {
        return inbox.receive(claimed, into);
    }

    /** Looks for a message. With {@code claim}, no other receive or probe can have the one that is found. */
    public ProbeRequest probe(Context context, int source, int tag, boolean claim) {
        return inbox.probe(context, source, tag, claim);
    }

    /** Copies all of {@code from} to the start of {@code to}, as a message from this rank to itself would. */
    public Operation copy(Payload from, Payload to) {
        long bytes = from.bytes();
        if (bytes > to.bytes()
                || (bytes > 0 && (from.memory().onDevice() || to.memory().onDevice()))) {
            ReceiveRequest receive = receive(copies, 0, 0, to);
            send(copies, 0, 0, from, SendMode.STANDARD).release();
            return receive;
        }
        if (from.isContiguous()) {
            to.unpack(0, from.memory(), from.start(), bytes);
        } else if (to.isContiguous()) {
            from.pack(0, to.memory(), to.start(), bytes);
        } else {
            Memory chunk = blocks.take(COPY_CHUNK_BYTES);
            for (long position = 0; position < bytes; position += COPY_CHUNK_BYTES) {
                long length = Math.min(COPY_CHUNK_BYTES, bytes - position);
                from.pack(position, chunk, 0, length);
                to.unpack(position, chunk, 0, length);
            }
            blocks.give(chunk);
        }
        return Finished.INSTANCE;
    }

    /** Allows buffered sends of this many bytes to be in flight. */
    public void attachBuffer(long bytes) {
        buffered.attach(bytes);
    }

    /** Ends that allowance; the result completes once all buffered messages have left. */
    public Operation detachBuffer() {
        return buffered.detach();
    }

    public Context world() {
        return world;
    }

    public Context self() {
        return self;
    }

    /**
     * A number for a new context. A freed one comes round again only after all others, so that stragglers and pending
     * receives of a freed communicator do not meet those of a new one.
     */
    public int newContextId() {
        do {
            lastContextId = (lastContextId + PLANES) & Integer.MAX_VALUE;
        } while (!contextIds.add(lastContextId));
        return lastContextId;
    }

    public void freeContextId(int id) {
        contextIds.remove(id);
    }

    /** Whether a rank of the world is this one or is reached through shared memory. */
    public boolean sharesMemoryWith(int worldRank) {
        return peers.classOf(worldRank).transport() != TransportKind.UCX;
    }

    public PeerClass classOf(int worldRank) {
        return peers.classOf(worldRank);
    }

    /** The pending sends and receives and the unmatched messages, as indented lines that each start with a newline. */
    public String describePending() {
        return PendingReport.of(peers, sender, inbox);
    }

    /**
     * Waits until every rank has called this, and until all that we sent has left. No rank needs anything from us after
     * that, even for sends that were freed or buffered.
     */
    public void quiesce(String call) {
        Payload nothing = new Payload();
        int size = parting.size();
        for (int distance = 1; distance < size; distance *= 2) {
            send(parting, (parting.rank() + distance) % size, 0, nothing, SendMode.STANDARD)
                    .release();
            ReceiveRequest receive = receive(parting, (parting.rank() + size - distance) % size, 0, nothing);
            progress.await(receive, call);
            receive.release();
        }
        while (peers.hasBacklog() || !network.isFlushed()) {
            progress.pollOrYield();
        }
    }

    public ProcessTable processes() {
        return network.job().processes();
    }

    public Doorbells doorbells() {
        return network.job().doorbells();
    }

    public ProgressEngine progress() {
        return progress;
    }

    public Devices devices() {
        return devices;
    }

    public ProtocolTable table() {
        return table;
    }

    public TrafficCounters traffic() {
        return traffic;
    }

    /** Native memory for temporary use. */
    public BlockPool blocks() {
        return blocks;
    }

    /** Frees the devices and the network, once no rank needs them any more. */
    @Override
    public void close() {
        progress.close();
        progress.remove(dispatcher);
        devices.close();
        network.close();
        blocks.close();
    }
}
