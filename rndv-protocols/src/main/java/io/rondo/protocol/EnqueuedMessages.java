package io.rondo.protocol;

import io.rondo.cuda.StreamResources;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.datatype.ValueOrder;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.progress.Operation;
import io.rondo.selection.Protocol;
import io.rondo.transport.TransportKind;
import io.rondo.transport.cudaipc.EnqueuedCall;
import io.rondo.transport.cudaipc.PeerAccess;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sends and receives that are enqueued together. They are posted at once, in their order, so they match as nonblocking ones
 * would. A send is staged on the GPU for a rank that can be expected to map it, and on the host for any other.
 */
public final class EnqueuedMessages extends EnqueuedOperation {
    /** Their control block must fit into the segment. */
    private static final int MOST_MESSAGES = 16_000;

    private final PointToPoint p2p;
    private final List<EnqueuedMessage> messages = new ArrayList<>(4);
    private int unmatchedReceives;

    public EnqueuedMessages(PointToPoint p2p) {
        this.p2p = p2p;
    }

    /** Adds a send, or else a receive. */
    public void add(Context context, boolean outward, int peer, int tag, Payload buffer) {
        checkReachable(buffer);
        if (messages.size() == MOST_MESSAGES) {
            throw ErrorClass.ARG.error("a batch can hold at most %d messages", MOST_MESSAGES);
        }
        messages.add(new EnqueuedMessage(context, outward, outward ? readers++ : sources++, peer, tag, buffer));
        unmatchedReceives = sources;
    }

    public boolean isEmpty() {
        return messages.isEmpty();
    }

    @Override
    public boolean awaitsMatch() {
        return unmatchedReceives > 0;
    }

    @Override
    protected boolean isLeftToPeers() {
        return sources > 0 && unmatchedReceives == sources;
    }

    @Override
    protected void plan() {
        for (EnqueuedMessage message : messages) {
            if (message.outward) {
                PeerAccess access = message.access();
                message.onGpu = access == PeerAccess.MAPS || access == PeerAccess.UNKNOWN;
                long room = EnqueuedCall.roomFor(message.payload.bytes());
                gpuBytes += message.onGpu ? room : 0;
                hostBytes += message.onGpu ? 0 : room;
            }
        }
    }

    @Override
    protected boolean mayNeedLaunches() {
        for (EnqueuedMessage message : messages) {
            if (!message.ended && message.mayNeedLaunches()) {
                return true;
            }
        }
        return false;
    }

    @Override
    protected void start() {
        for (EnqueuedMessage message : messages) {
            if (message.outward) {
                message.stage();
            }
        }
        for (EnqueuedMessage message : messages) {
            if (!message.outward) {
                call.deliver(message.index, message.payload);
                call.tie(message.payload.memory);
                message.expectSenders();
            }
        }
        for (EnqueuedMessage message : messages) {
            startPart(message::post);
        }
    }

    @Override
    protected void onEnd(int part, boolean arrived) {
        EnqueuedMessage message = messages.get(part);
        message.ended = true;
        if (message.holdsStream) {
            call.letGo();
        } else if (!message.outward && !call.isConnected(message.index)) {
            message.noteMatched();
            call.open(message.index, arrived ? message.landing : null);
        }
    }

    @Override
    protected String nameOf(int part) {
        EnqueuedMessage message = messages.get(part);
        String peer = message.peer == PointToPoint.ANY ? "any rank" : message.context.describe(message.peer);
        String tag = message.tag == PointToPoint.ANY ? "any tag" : "tag " + message.tag;
        return (message.outward ? " to " : " from ") + peer + " with " + tag;
    }

    final class EnqueuedMessage {
        private final Context context;
        private final boolean outward;

        /** Among the call's readers, or else its sources. */
        private final int index;

        private final int peer;
        private final int tag;
        private final Payload payload = new Payload();
        private boolean ended;

        // A send.
        private boolean onGpu;
        private boolean holdsStream;
        private long readerEntry = EnqueuedCall.NO_ENTRY;

        // A receive.
        private boolean matched;
        private @Nullable Memory landing;
        private boolean foundNoLanding;

        private EnqueuedMessage(Context context, boolean outward, int index, int peer, int tag, Payload data) {
            this.context = context;
            this.outward = outward;
            this.index = index;
            this.peer = peer;
            this.tag = tag;
            payload.set(data);
        }

        /**
         * Decides where the stream finds a message that a receive has matched. Returns true if that is the sender's memory;
         * otherwise the receive goes on as usual, into staging memory if there is room.
         */
        boolean onMatch(ReceiveRequest receive, IncomingMessage message) {
            noteMatched();
            long bytes = receive.bytes();
            if (bytes == 0) {
                return false;
            }
            RemoteKey key = message.key;
            boolean enqueued = message.call != EnqueuedCall.NO_ENTRY;
            boolean staged = enqueued && message.call != EnqueuedCall.UNSTAGED;
            // A sender that waits for its end must not be made to wait for our other receives too.
            boolean mayRead =
                    message.isRts && key.present && key.transport == TransportKind.CUDA_IPC && (staged || sources == 1);
            if (mayRead && enqueued && tryReadInPlace(receive, message)) {
                return true;
            }
            // Only the host's memory can be filled without a launch of ours if the sender does not write the message
            // itself.
            boolean senderWrites = message.isRts
                    && message.senderMemory() == MemoryKind.DEVICE
                    && !staged
                    && bytes == message.size
                    && !message.hasGaps()
                    && stream.accessOf(message.peer.rank) == PeerAccess.MAPS;
            landing = senderWrites ? call.takeLanding(index, bytes, true) : null;
            landing = landing != null ? landing : call.takeLanding(index, bytes, false);
            // An ordinary buffer comes last, since CUDA may not map it now.
            if (landing == null && mayRead && tryReadInPlace(receive, message)) {
                return true;
            }
            foundNoLanding = landing == null;
            if (landing != null) {
                moveTo(receive.payload, landing);
            }
            if (landing != null && landing.onDevice()) {
                message.peer.decline(key); // So that the sender's GPU copies, not ours.
            }
            return false;
        }

        private void expectSenders() {
            if (peer != PointToPoint.ANY) {
                call.expect(context.peer(peer));
            }
            for (int local = 0; peer == PointToPoint.ANY && local < p2p.processes.localSize(); local++) {
                call.expect(p2p.processes.localRank(local));
            }
        }

        private PeerAccess access() {
            return peer == PointToPoint.ANY ? PeerAccess.UNKNOWN : stream.accessOf(context.peer(peer));
        }

        private boolean mayNeedLaunches() {
            if (outward) {
                return holdsStream || (readerEntry != EnqueuedCall.NO_ENTRY && access() != PeerAccess.MAPS);
            }
            return matched
                    ? foundNoLanding
                    : payload.bytes() > StreamResources.HOST_STAGING_BYTES && access() != PeerAccess.MAPS;
        }

        private void stage() {
            long bytes = payload.bytes();
            Memory staging = bytes == 0 ? null : call.takeStaging(bytes, onGpu);
            if (staging != null) {
                call.stage(payload, staging);
                moveTo(payload, staging);
                readerEntry = onGpu ? call.addReader(index, context.peer(peer)) : EnqueuedCall.NO_ENTRY;
                return;
            }
            call.tie(payload.memory);
            holdsStream = bytes > 0;
            if (holdsStream) {
                call.hold();
                readerEntry = EnqueuedCall.UNSTAGED;
            }
        }

        private Operation post() {
            if (outward) {
                SendRequest send = p2p.newSend();
                send.call = readerEntry;
                return send.start(p2p.peer(context.peer(peer)), context, peer, tag, payload, SendMode.ENQUEUED);
            }
            ReceiveRequest receive = p2p.matching.newReceive(context, peer, tag, payload);
            receive.enqueued = this;
            return p2p.matching.post(receive);
        }

        private boolean tryReadInPlace(ReceiveRequest receive, IncomingMessage message) {
            if (!call.map(index, message.key.bytes)) {
                return false;
            }
            Peer sender = message.peer;
            int sendId = message.sendId;
            call.connect(index, message.call, 0, receive.bytes(), () -> {
                sender.queue.sendControl(Frames.FIN, sendId, 1);
                sender.count(false, receive.tag(), TransportKind.CUDA_IPC, Protocol.GET, receive.bytes());
                receive.settle(1);
            });
            return true;
        }

        private void noteMatched() {
            unmatchedReceives -= matched ? 0 : 1;
            matched = true;
        }

        private static void moveTo(Payload described, Memory staging) {
            ValueOrder order = described.order();
            described.set(staging, 0, Layout.BYTE, staging.size()).inOrder(order);
        }
    }
}
