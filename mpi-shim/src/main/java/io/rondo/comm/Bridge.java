package io.rondo.comm;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import java.util.function.Supplier;

/** Makes an intercommunicator of two groups, and an intracommunicator of an intercommunicator. */
public final class Bridge {
    /** Each rank contributes its world rank, its id for the intercommunicator, and its id for the hidden whole. */
    private static final int WIDTH = 3;

    private Bridge() {}

    /**
     * Each group gathers its rows, the leaders swap them, and each tells its own group.
     *
     * @param peer the communicator that holds both leaders; only the leader asks for it
     */
    public static Communicator join(
            Communicator group, int leader, Supplier<Communicator> peer, int remoteLeader, int tag) {
        if (group.isInter()) {
            throw ErrorClass.COMM.error("the local communicator is an intercommunicator");
        }
        group.local().checkRank(leader);
        PointToPoint p2p = group.p2p();
        Ints ints = new Ints(group, "createIntercomm");
        int[] ours = ints.allGather(group, p2p.processes().rank(), p2p.newContextId(), p2p.newContextId());
        int[] theirs = {};
        try {
            if (group.rank() == leader) {
                theirs = swap(ints, peer.get(), remoteLeader, tag, ours);
            }
        } catch (RondoException e) {
            ints.bcast(group, leader, theirs);
            throw e;
        }
        theirs = ints.bcast(group, leader, theirs);
        if (theirs.length == 0) {
            throw ErrorClass.ARG.error("the leader, rank %d, failed to reach the other group", leader);
        }
        Side remote = side(theirs, 1);
        if (group.local().intersection(remote.members()).size() > 0) {
            throw ErrorClass.COMM.error("the two groups overlap");
        }
        int[] both = ours[0] < theirs[0] ? Tables.concat(ours, theirs) : Tables.concat(theirs, ours);
        return group.newInter(side(ours, 1), remote, side(both, 2));
    }

    /** Joins both groups, the high one last. If they say the same, they stay in the order of the hidden whole. */
    public static Communicator merge(Communicator bridge, boolean high) {
        return Creation.split(bridge.whole(), "merge", 0, high ? 1 : 0, null);
    }

    private static int[] swap(Ints ints, Communicator peer, int remoteLeader, int tag, int[] ours) {
        peer.remote().checkRank(remoteLeader);
        if (tag < 0) {
            throw ErrorClass.TAG.error("the tag %d is negative", tag);
        }
        Context context = peer.leaderContext();
        Operation send = ints.startSend(context, remoteLeader, tag, ours);
        int[] theirs = ints.receive(context, remoteLeader, tag);
        ints.finish(send);
        return theirs;
    }

    private static Side side(int[] table, int idColumn) {
        return new Side(new Members(Tables.column(table, WIDTH, 0)), Tables.column(table, WIDTH, idColumn));
    }
}
