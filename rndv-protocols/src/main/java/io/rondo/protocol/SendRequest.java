package io.rondo.protocol;

import io.rondo.cuda.Download;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.datatype.ValueOrder;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Completion;
import io.rondo.memory.DeviceContext;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.progress.Operation;
import io.rondo.selection.MemoryPair;
import io.rondo.selection.Protocol;
import io.rondo.selection.Route;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ZeroCopyPath;
import io.rondo.transport.ZeroCopyPath.Registration;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A message that could not leave in one frame at once: all the state of one send, eager or rendezvous. {@link Frames} shows
 * the conversations that it can have.
 *
 * <p>The operation is done when the program's buffer is free. After a cancel, that is before the conversation has ended.
 */
@SuppressWarnings("NullAway.Init") // A pooled request is set up by start.
final class SendRequest extends Operation implements Peer.Abandonable {
    /** Messages that are read ahead stay eager even if the peer pauses us, so there must not be many. */
    private static final int MOST_READ_AHEAD = 64;
    /** Keeps a long message from holding up what arrives meanwhile. */
    private static final int FRAMES_PER_TURN = 16;

    private enum State {
        /** In the queue, with no protocol yet. */
        QUEUED,
        /** Leaving in frames, without waiting for a receive. */
        EAGER,
        /** Has an id and perhaps a key, but the endpoint has had no room for the RTS. */
        RTS_READY,
        RTS_SENT,
        /** The receiver has answered. */
        MATCHED,
        ENDED
    }

    private final PointToPoint p2p;
    final Payload payload = new Payload();
    private State state = State.ENDED;
    /** Whether the program has released the operation while the conversation was going on. */
    private boolean orphaned;

    // The envelope.
    private Peer peer;
    private Route route;
    private Context context;
    private int target;
    private int messageTag;
    private SendMode mode = SendMode.STANDARD;
    // Set before the start: the two words of PointToPoint.sendSigned, or an enqueued send's entry; otherwise 0.
    long call;
    long callSize;

    /** Memory of the library's own that holds the data, in place of the program's buffer. */
    private @Nullable Memory copy;

    // The bytes that are leaving in frames, and a second range if both halves of a split end as pipelines.
    private long position;
    private long end;
    private long nextPosition;
    private long nextEnd;
    private @Nullable Download download;

    // A rendezvous.
    private int id;
    private int receiveId;
    /** Numbers the send for its {@link SendOutcome}; 0 if it has none. */
    private long serial;

    private final Memory exposed = new Memory();
    private @Nullable Registration registration;
    private final Memory putRange = new Memory();
    private final RemoteKey putKey = new RemoteKey();
    private final Completion onPut = this::onPut;
    private final Completion settleOne = this::settle;
    /** The FIN that ends every rendezvous, and the puts and pipelines that are under way. */
    private int unsettled;

    // How the bytes went, as far as is known.
    private Protocol protocol = Protocol.EAGER;
    private TransportKind transport = TransportKind.SELF;
    private TransportKind keyTransport = TransportKind.SELF;

    SendRequest(PointToPoint p2p) {
        this.p2p = p2p;
    }

    SendRequest start(Peer to, Context in, int targetRank, int newTag, Payload data, SendMode newMode) {
        restart();
        payload.set(data);
        p2p.immediate.usesDevices |= data.memory.onDevice();
        peer = to;
        context = in;
        target = targetRank;
        messageTag = newTag;
        mode = newMode;
        state = State.QUEUED;
        p2p.activeSends++;
        if (to.transfers != null && !to.enlist(this)) {
            return this;
        }
        if (mode == SendMode.BUFFERED) {
            useCopy(p2p.copyToHost(payload));
            complete();
        }
        route = to.route(MemoryPair.of(payload.memory.kind(), to.receivesOnDevice));
        // Eager messages from a device that each waited for their turn would each cost a launch, one after the other.
        if (payload.memory.onDevice() && isEager() && to.queue.messages.size() < MOST_READ_AHEAD) {
            beginEager();
        }
        to.queue.add(this);
        return this;
    }

    /**
     * Writes what it can of the frames that announce this message, and returns whether the next message may follow. The
     * protocol is chosen only now, since the peer may have paused us while this one was queued.
     */
    boolean sendEnvelope() {
        if (state == State.QUEUED && !cancelled) {
            if (isEager()) {
                beginEager();
            } else {
                beginRendezvous();
            }
        }
        if (state == State.RTS_READY) {
            return sendRts();
        }
        if (state == State.EAGER && !sendFrames()) {
            return false;
        }
        end();
        return true;
    }

    /** Sends as much as it can of what a CTS asked for, and returns whether that was all. */
    boolean sendAskedData() {
        while (sendFrames()) {
            if (nextEnd == 0) {
                return true;
            }
            position = nextPosition;
            end = nextEnd;
            nextEnd = 0;
        }
        return false;
    }

    /** The receiver wants a range: put through its key if there is one that we can use, and else in frames. */
    void onCts(Peer from, long[] header, Memory frame) {
        long first = header[Frames.CTS_POSITION];
        long size = header[Frames.SIZE];
        requireAnswerFrom(from);
        Frames.require(
                first >= 0 && (size > 0 || payload.bytes() == 0) && size >= 0 && size <= payload.bytes() - first,
                "it asks for too much");
        state = State.MATCHED;
        receiveId = Frames.first(header[Frames.VALUE]);
        if (frame.size() != (long) Frames.CTS_WORDS * Long.BYTES && put(header, frame, first, size)) {
            return;
        }
        protocol = Protocol.PIPELINE;
        if (position < end) {
            Frames.require(nextEnd == 0 && download == null, "it asks once too often");
            nextPosition = first;
            nextEnd = first + size;
        } else {
            unsettled++;
            beginFrames(first, size);
            peer.queue.addPipeline(this);
        }
    }

    void onFin(Peer from, boolean keyUsed) {
        requireAnswerFrom(from);
        p2p.sendIds.remove(id);
        state = State.MATCHED;
        if (keyUsed) {
            protocol = protocol == Protocol.PUT ? Protocol.SPLIT : Protocol.GET;
            transport = keyTransport;
        }
        if (registration == null) {
            settle();
        } else {
            registration.close(keyUsed, settleOne);
        }
    }

    /** One of the things that a rendezvous waits for is over. After the last, the request may be reused at once. */
    void settle() {
        if (--unsettled == 0) {
            end();
        }
    }

    @Override
    public void cancel() {
        if (isDone()) {
            return;
        }
        if (state == State.QUEUED || (isUnanswered() && propose(SendOutcome.CANCELLED))) {
            cancelled = true;
            if (state == State.RTS_SENT) {
                peer.queue.sendControl(Frames.CANCEL, id, 0);
            }
            complete();
        } else {
            // Only the peer could undo it now, and it may be computing.
            giveBackBuffers();
        }
    }

    /** Cancels it if it is unmatched, for when no receive can be posted any more. */
    void withdraw() {
        if (state == State.RTS_SENT && !isDone() && (serial == 0 || propose(SendOutcome.CANCELLED))) {
            cancelled = true;
            complete();
        }
    }

    /** Goes on from a copy, unless the receiver is fetching the message already and so will soon have it. */
    @Override
    public void giveBackBuffers() {
        if (isDone() || state == State.MATCHED) {
            return;
        }
        Memory block = p2p.copyToHost(payload); // This polls, if the data is on a device.
        if (isDone() || state == State.MATCHED || (registration != null && !propose(SendOutcome.KEY_REVOKED))) {
            p2p.blocks.give(block);
            return;
        }
        if (download != null) {
            download.abandon();
            download = null;
        }
        useCopy(block);
        complete();
    }

    @Override
    public void abandon(RondoException cause) {
        p2p.sendIds.removeIf(id, this);
        if (download != null) {
            download.abandon();
        }
        unsettled = Integer.MAX_VALUE; // A copy may yet report its end, so the request is never reused.
        fail(p2p.connections().report(cause, context));
        end();
    }

    @Override
    public @Nullable RondoException deadEnd() {
        return state == State.RTS_SENT ? p2p.finalization.deadEnd(context, target) : null;
    }

    @Override
    public boolean isHeldUpBy(BitSet worldRanks) {
        return state == State.RTS_SENT && context.isAmong(target, worldRanks);
    }

    @Override
    public String describe() {
        String waitsFor = switch (state) {
            case RTS_SENT -> "which has posted no matching receive";
            case MATCHED, ENDED -> "which is receiving it";
            default -> "which is not taking messages";
        };
        String kind = mode == SendMode.SYNCHRONOUS ? "synchronous " : isBuffered() ? "buffered " : "";
        return "a " + kind + "send of " + payload.bytes() + " bytes with tag " + messageTag + " to "
                + context.describe(target) + p2p.contexts.describe(context.id()) + ", " + waitsFor;
    }

    /** Whether it is one of the program's that is still to be delivered. */
    boolean isReported() {
        return !cancelled && !p2p.contexts.isInternal(context.id());
    }

    boolean isBuffered() {
        return mode == SendMode.BUFFERED;
    }

    @Override
    protected void recycle() {
        orphaned = state != State.ENDED;
        if (!orphaned && unsettled == 0) {
            p2p.sends.give(this);
        }
    }

    /** Whether earlier work on the GPU still uses the buffer. Later messages must be able to pass this one meanwhile. */
    boolean awaitsStream() {
        return DeviceContext.isBusy(payload.memory);
    }

    private boolean isEager() {
        return mode == SendMode.ACTIVE
                || (!awaitsReceive() && payload.bytes() < route.threshold() && !peer.pausedUs && !awaitsStream());
    }

    private boolean awaitsReceive() {
        return mode == SendMode.SYNCHRONOUS || mode == SendMode.ENQUEUED;
    }

    /** Whether a zero-copy path can take the payload. Only those for device memory wait for a stream. */
    private boolean suitsZeroCopy() {
        return payload.isContiguous() && (payload.memory.onDevice() || !awaitsStream());
    }

    private boolean isUnanswered() {
        return state == State.RTS_READY || state == State.RTS_SENT;
    }

    private boolean propose(SendOutcome outcome) {
        return serial != 0 && outcome.propose(p2p.sendOutcomes, id, serial) == outcome;
    }

    private void useCopy(Memory block) {
        ValueOrder order = payload.order();
        copy = block;
        payload.set(block, 0, Layout.BYTE, payload.bytes()).inOrder(order);
    }

    private void beginEager() {
        state = State.EAGER;
        protocol = Protocol.EAGER;
        transport = peer.peerClass.transport();
        beginFrames(0, payload.bytes());
    }

    /** Exposes the buffer if the receiver will probably want to get it, and a {@link SendOutcome} can revoke the key. */
    private void beginRendezvous() {
        state = State.RTS_READY;
        protocol = Protocol.PIPELINE;
        transport = peer.peerClass.transport();
        keyTransport = transport;
        unsettled = 1;
        id = p2p.sendIds.add(this);
        serial = peer.peerClass.isLocal() && SendOutcome.fits(p2p.sendOutcomes, id) ? ++p2p.lastSerial : 0;
        long size = payload.bytes();
        Protocol scheme = route.schemes().at(size);
        boolean gets = scheme == Protocol.GET || scheme == Protocol.SPLIT;
        boolean wanted = gets || (scheme == Protocol.PUT && payload.memory.onDevice());
        ZeroCopyPath path =
                wanted && serial != 0 && size > 0 && suitsZeroCopy() ? peer.pathToExpose(payload.memory) : null;
        if (path != null) {
            registration = path.expose(payload.view(0, size, exposed), false);
            keyTransport = peer.transportOf(path);
        }
    }

    private boolean sendRts() {
        MemoryKind memory = payload.memory.kind();
        boolean bufferable = !awaitsReceive()
                && payload.bytes() < Math.max(route.bufferedBelow(), route.threshold())
                && (!peer.pausedUs || peer.rank == p2p.processes.rank);
        int flags = (memory == MemoryKind.DEVICE ? Frames.FROM_DEVICE : 0)
                | (memory == MemoryKind.HEAP ? Frames.FROM_HEAP : 0)
                | (bufferable ? Frames.BUFFERABLE : 0)
                | (payload.isContiguous() ? 0 : Frames.HAS_GAPS)
                | (payload.bytes() == 0 && awaitsStream() ? Frames.AWAITS_STREAM : 0)
                | keyTransport.ordinal() << Frames.FLAG_BITS;
        long[] header = envelope(Frames.RTS);
        header[Frames.RTS_ID] = Frames.pair(id, flags);
        header[Frames.RTS_SERIAL] = serial;
        byte[] key = registration == null ? SendQueue.NO_KEY : registration.key();
        if (!peer.queue.trySend(header, Frames.RTS_WORDS, key)) {
            return false;
        }
        state = State.RTS_SENT;
        if (cancelled) {
            // Only the peer can answer the key, so the RTS had to leave all the same.
            peer.queue.sendControl(Frames.CANCEL, id, 0);
        }
        return true;
    }

    /** Starts to copy through the key of a CTS. If that is of no use to us, it says so and returns false. */
    private boolean put(long[] header, Memory frame, long first, long size) {
        Frames.require(putRange.size() == 0, "it asks for two puts at once");
        putKey.read(frame, header, Frames.CTS_WORDS, Frames.second(header[Frames.VALUE]));
        ZeroCopyPath path = suitsZeroCopy() ? peer.pathFor(putKey, payload.memory) : null;
        unsettled++;
        if (path != null && path.copy(putKey.bytes, payload.view(first, size, putRange), true, onPut)) {
            return true;
        }
        unsettled--;
        putRange.clear();
        peer.decline(putKey);
        peer.queue.sendControl(Frames.PUT_DONE, receiveId, 0);
        return false;
    }

    private void onPut() {
        putRange.clear();
        peer.queue.sendControl(Frames.PUT_DONE, receiveId, 1);
        protocol = protocol == Protocol.GET ? Protocol.SPLIT : Protocol.PUT;
        transport = putKey.transport;
        settle();
    }

    private void beginFrames(long first, long size) {
        position = first;
        end = first + size;
        if (payload.memory.onDevice() && size > 0) {
            Frames.require(first == 0, "it asks for the middle of a device buffer");
            download = p2p.devices.read(payload, size);
        }
    }

    /** Sends as many frames as there is room and data for, and returns whether that was all. There is one at least. */
    private boolean sendFrames() {
        int most = Math.min(route.fragmentBytes(), peer.endpoint.maxFrameBytes() - Frames.FIRST_WORDS * Long.BYTES);
        for (int frames = 0; frames < FRAMES_PER_TURN; frames++) {
            int size = (int) Math.min(most, download != null ? download.available() : end - position);
            if ((size == 0 && position < end) || !sendFrame(size)) {
                return false;
            }
            position += size;
            if (position == end) {
                download = null;
                return true;
            }
        }
        return false;
    }

    private boolean sendFrame(int size) {
        long[] header = p2p.outgoing;
        int words = Frames.SHORT_WORDS;
        if (state != State.EAGER || position > 0) {
            header[Frames.HEAD] = Frames.pair(state == State.EAGER ? Frames.EAGER_MORE : Frames.DATA, receiveId);
            header[Frames.VALUE] = position;
        } else if (mode == SendMode.ACTIVE) {
            header[Frames.HEAD] = Frames.pair(Frames.ACTIVE, messageTag);
        } else if (size == end && (call | callSize) == 0) {
            envelope(Frames.EAGER_ONLY);
        } else {
            envelope(Frames.EAGER_FIRST);
            words = Frames.FIRST_WORDS;
        }
        return p2p.sendFrame(peer, words, payload, position, size, download);
    }

    private long[] envelope(int type) {
        long[] header = p2p.outgoing;
        header[Frames.HEAD] = Frames.head(type, payload, context.idAt(target));
        header[Frames.VALUE] = Frames.pair(context.rank, messageTag);
        header[Frames.SIZE] = payload.bytes();
        header[Frames.CALL] = call;
        header[Frames.CALL_SIZE] = callSize;
        return header;
    }

    private void end() {
        long size = payload.bytes();
        if (!cancelled && mode != SendMode.ACTIVE) {
            peer.count(true, messageTag, transport, protocol, size);
        }
        state = State.ENDED;
        p2p.activeSends--;
        if (peer.transfers != null) {
            peer.transfers.remove(this);
        }
        serial = 0;
        call = 0;
        callSize = 0;
        registration = null;
        exposed.clear();
        payload.clear();
        if (copy != null) {
            p2p.blocks.give(copy);
            copy = null;
        }
        if (isBuffered()) {
            p2p.buffered.retire(size);
        }
        if (!isDone()) {
            complete();
        } else if (orphaned) {
            recycle();
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void requireAnswerFrom(Peer from) {
        Frames.require(from == peer && state != State.RTS_READY, "it answers an RTS that it was not sent");
    }
}
