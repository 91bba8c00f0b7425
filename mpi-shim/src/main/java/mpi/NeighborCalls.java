package mpi;

import io.rondo.collective.Neighbors;
import io.rondo.comm.Communicator;
import io.rondo.datatype.Payload;
import io.rondo.progress.Operation;

/** The collectives of {@link Comm} among the neighbours in a topology. */
final class NeighborCalls {
    private NeighborCalls() {}

    static Operation neighborAllGather(CollectiveCall call, Communicator on) {
        Neighbors neighbors = on.neighbors();
        Payload send = call.send.whole();
        Payload receive = call.receive.blocks(neighbors.sources().size());
        return on.team().neighborAllGather(neighbors, send, receive);
    }

    static Operation neighborAllGatherv(CollectiveCall call, Communicator on) {
        Neighbors neighbors = on.neighbors();
        Payload send = call.send.whole();
        Payload receive = call.receive.variedBlocks(neighbors.sources().size());
        return on.team().neighborAllGatherv(neighbors, send, receive, call.receive.counts, call.receive.displacements);
    }

    static Operation neighborAllToAll(CollectiveCall call, Communicator on) {
        Neighbors neighbors = on.neighbors();
        Payload send = call.send.blocks(neighbors.destinations().size());
        Payload receive = call.receive.blocks(neighbors.sources().size());
        return on.team().neighborAllToAll(neighbors, send, receive);
    }

    static Operation neighborAllToAllv(CollectiveCall call, Communicator on) {
        Neighbors neighbors = on.neighbors();
        Payload send = call.send.variedBlocks(neighbors.destinations().size());
        Payload receive = call.receive.variedBlocks(neighbors.sources().size());
        return on.team()
                .neighborAllToAllv(
                        neighbors,
                        send,
                        call.send.counts,
                        call.send.displacements,
                        receive,
                        call.receive.counts,
                        call.receive.displacements);
    }
}
