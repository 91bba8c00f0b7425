package mpi;

import io.rondo.comm.Communicator;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.progress.Operation;

/** The collectives of {@link Comm} in which all ranks are alike, and nothing is combined. */
final class ExchangeCalls {
    private ExchangeCalls() {}

    static Operation barrier(CollectiveCall call, Communicator on) {
        return on.team().barrier();
    }

    static Operation allGather(CollectiveCall call, Communicator on) {
        Payload send = isInPlace(call, on) ? null : call.send.whole();
        return on.team().allGather(send, call.receive.blocks(on.remote().size()));
    }

    static Operation allGatherv(CollectiveCall call, Communicator on) {
        int peers = on.remote().size();
        Payload send = isInPlace(call, on) ? null : call.send.whole();
        Payload receive = call.receive.variedBlocks(peers);
        return on.team().allGatherv(send, receive, call.receive.counts, call.receive.displacements);
    }

    static Operation allToAll(CollectiveCall call, Communicator on) {
        int peers = on.remote().size();
        Payload send = isInPlace(call, on) ? null : call.send.blocks(peers);
        return on.team().allToAll(send, call.receive.blocks(peers));
    }

    static Operation allToAllv(CollectiveCall call, Communicator on) {
        int peers = on.remote().size();
        boolean inPlace = isInPlace(call, on) && call.send.counts == null;
        Payload send = inPlace ? null : call.send.variedBlocks(peers);
        Payload receive = call.receive.variedBlocks(peers);
        return on.team()
                .allToAllv(
                        send,
                        call.send.counts,
                        call.send.displacements,
                        receive,
                        call.receive.counts,
                        call.receive.displacements);
    }

    static Operation allToAllw(CollectiveCall call, Communicator on) {
        Layout[] sent = call.send.layouts(on.remote().size());
        Layout[] received = call.receive.layouts(on.remote().size());
        Payload send = call.send.typedBlocks(sent);
        Payload receive = call.receive.typedBlocks(received);
        return on.team()
                .allToAllw(
                        send,
                        call.send.counts,
                        call.send.displacements,
                        sent,
                        receive,
                        call.receive.counts,
                        call.receive.displacements,
                        received);
    }

    /** A null send buffer means in place, except on an intercommunicator, where it can only be an empty one. */
    private static boolean isInPlace(CollectiveCall call, Communicator on) {
        return call.send.buffer == null && !on.isInter();
    }
}
