package io.rondo.protocol;

import io.rondo.cuda.GpuContext;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.selection.MemoryPair;
import io.rondo.selection.PeerClass;
import io.rondo.selection.Protocol;
import io.rondo.transport.TransportKind;
import io.rondo.transport.cudaipc.JointLaunch;
import org.jspecify.annotations.Nullable;

/** A blocking exchange of device buffers with one rank, as a {@link JointLaunch}; afterwards, the receive's status. */
public final class JointExchange extends Operation implements JointLaunch.Party {
    // The terms.
    private static final int TAGS = 0;
    private static final int BYTES = 1;
    private static final int ROOM = 2;
    private static final int ORDER = 3;

    private final PointToPoint p2p;
    private final @Nullable JointLaunch joint;
    private final int[] ranks = new int[2];
    private final Memory input = new Memory();
    private final Memory output = new Memory();
    private long[] own = {};

    public JointExchange(PointToPoint p2p) {
        this.p2p = p2p;
        joint = p2p.devices.jointLaunch();
    }

    /** Sends to a rank and receives from it, or else returns false with nothing done. Both buffers are on a device. */
    public boolean run(Context context, int partner, int sendTag, Payload data, int receiveTag, Payload into) {
        Peer peer = p2p.peer(context.peers[partner]);
        long size = data.bytes();
        if (joint == null
                || peer.peerClass != PeerClass.SHM
                || !p2p.processes.isLocal(peer.rank)
                || !data.isContiguous()
                || !into.isContiguous()
                || (data.stamp | into.stamp) != 0
                || data.order() != into.order()
                || peer.route(MemoryPair.DD).protocolAt(size) != Protocol.GET
                || !p2p.isAtRest()) {
            return false;
        }
        boolean isWorker = p2p.processes.rank < peer.rank;
        ranks[0] = isWorker ? p2p.processes.rank : peer.rank;
        ranks[1] = isWorker ? peer.rank : p2p.processes.rank;
        own = joint.own;
        own[TAGS] = Frames.pair(sendTag, receiveTag);
        own[BYTES] = size;
        own[ROOM] = into.bytes();
        own[ORDER] = data.order().ordinal();
        data.view(0, size, input);
        into.view(0, own[ROOM], output);
        if (!joint.run(this, ranks, isWorker, isWorker ? context.id() : context.idAt(partner), input, output)) {
            return false;
        }
        source = partner;
        peer.count(true, sendTag, TransportKind.CUDA_IPC, Protocol.GET, size);
        peer.count(false, tag, TransportKind.CUDA_IPC, Protocol.GET, bytes);
        return true;
    }

    /** Any frame may be a message that this one must not overtake. */
    @Override
    public boolean isCalledOff() {
        return p2p.progress.pollOnly(p2p);
    }

    @Override
    public boolean mayCommit() {
        return !isCalledOff();
    }

    @Override
    public boolean accepts(long[] terms) {
        tag = Frames.first(terms[TAGS]);
        bytes = terms[BYTES];
        return matches(terms, own) && matches(own, terms) && terms[ORDER] == own[ORDER];
    }

    @Override
    public void launch(GpuContext gpu, long[] addresses) {
        gpu.copyStream.copy(addresses[0], addresses[3], own[BYTES]);
        gpu.copyStream.copy(addresses[2], addresses[1], bytes);
    }

    @Override
    public String describe() {
        return "an exchange on the GPU";
    }

    private static boolean matches(long[] sender, long[] receiver) {
        int wanted = Frames.second(receiver[TAGS]);
        return sender[BYTES] <= receiver[ROOM] && (wanted == PointToPoint.ANY || wanted == Frames.first(sender[TAGS]));
    }
}
