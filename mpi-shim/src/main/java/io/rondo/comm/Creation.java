package io.rondo.comm;

import io.rondo.comm.Communicator.GroupWithIds;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import java.util.Comparator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a communicator from another. Each member takes a context id of its own and tells the others, so there is
 * nothing to agree on, and threads can create at the same time. A rank that is left out gets null.
 */
public final class Creation {

    // Offsets from a communicator's own context. Its collectives use 1, and on an intercommunicator also 2.
    private static final int GROUP_CONTEXT = 2;
    private static final int LEADER_CONTEXT = 3;

    /** In a split each rank contributes its colour, its key and its id. */
    private static final int SPLIT_WIDTH = 3;

    private Creation() {}

    /** Joins the ranks of each colour, ordered by key and then by rank. A negative colour stays out. */
    public static @Nullable Communicator split(Communicator parent, int colour, int key, @Nullable Topology topology) {
        int id = colour < 0 ? 0 : parent.newContextId();
        int[] table = new IntExchange(parent, "the creation of a communicator").allGather(colour, key, id);
        if (colour < 0) {
            return null;
        }
        int[] chosen = IntStream.range(0, parent.size)
                .filter(rank -> table[SPLIT_WIDTH * rank] == colour)
                .boxed()
                .sorted(Comparator.comparingInt(rank -> table[SPLIT_WIDTH * rank + 1]))
                .mapToInt(rank -> rank)
                .toArray();
        GroupWithIds all = new GroupWithIds(parent.local(), IntExchange.column(table, SPLIT_WIDTH, 2));
        return parent.newIntra(all.part(parent.local().include(chosen)), topology);
    }

    /** The lowest rank of those that can share memory with this one, whichever job they are of. */
    public static int lowestOnNode(Communicator parent) {
        PointToPoint p2p = parent.p2p;
        return parent.local().firstRank(member -> p2p.processes.isLocal(member) || p2p.sharesMemoryWith(member));
    }

    /** Joins the ranks of a grid that differ only in the kept dimensions. */
    public static @Nullable Communicator subgrid(Communicator parent, Grid grid, boolean[] kept) {
        Grid remaining = grid.keep(kept);
        return split(parent, grid.cornerOf(parent.rank, kept), 0, remaining);
    }

    /** Joins the members of a group, with the help of all ranks of the parent. Its first member is its colour. */
    public static @Nullable Communicator create(Communicator parent, ProcessGroup members) {
        int[] ranks = parent.local().ranksOf(members);
        int place = members.rankOf(parent.p2p.processes.rank);
        return split(parent, place < 0 ? -1 : ranks[0], place, null);
    }

    /** Gives the first {@code size} ranks a topology. */
    public static @Nullable Communicator arrange(Communicator parent, int size, Topology topology) {
        return split(parent, parent.rank < size ? 0 : -1, 0, topology);
    }

    /** Joins the members of a group among themselves: the first of them collects the ids and hands them out. */
    public static @Nullable Communicator createAmong(Communicator parent, ProcessGroup members, int tag) {
        int[] ranks = parent.local().ranksOf(members);
        if (!members.contains(parent.p2p.processes.rank)) {
            return null;
        }
        IntExchange exchange = new IntExchange(parent, "createGroup");
        Context context = parent.context.withOffset(GROUP_CONTEXT);
        int id = parent.newContextId();
        if (parent.rank != ranks[0]) {
            exchange.finish(exchange.startSend(context, ranks[0], tag, id));
            return parent.newIntra(new GroupWithIds(members, exchange.receive(context, ranks[0], tag)), null);
        }
        int[] ids = new int[ranks.length];
        ids[0] = id;
        for (int member = 1; member < ranks.length; member++) {
            ids[member] = exchange.receive(context, ranks[member], tag)[0];
        }
        for (int member = 1; member < ranks.length; member++) {
            exchange.finish(exchange.startSend(context, ranks[member], tag, ids));
        }
        return parent.newIntra(new GroupWithIds(members, ids), null);
    }

    /**
     * Makes an intercommunicator. The leaders talk by messages.
     *
     * @param peer the communicator that holds both leaders; only the leader asks for it
     */
    public static Communicator join(
            Communicator group, int leader, Supplier<Communicator> peer, int remoteLeader, int tag) {
        if (group.isInter()) {
            throw ErrorClass.COMM.error("the local communicator is an intercommunicator");
        }
        group.local().checkRank(leader);
        String call = "createIntercomm";
        IntExchange exchange = new IntExchange(group, call);
        return Join.groups(
                group, leader, ours -> swap(exchange, peer.get(), remoteLeader, tag, ours), call, ErrorClass.ARG);
    }

    /** Joins both groups, the high one last. If they say the same, they stay in the order of the hidden whole. */
    public static @Nullable Communicator merge(Communicator inter, boolean high) {
        return split(inter.whole(), 0, high ? 1 : 0, null);
    }

    private static int[] swap(IntExchange exchange, Communicator peer, int remoteLeader, int tag, int[] ours) {
        peer.remote().checkRank(remoteLeader);
        if (tag < 0) {
            throw ErrorClass.TAG.error("the tag %d is negative", tag);
        }
        Context context = peer.context.withOffset(LEADER_CONTEXT);
        Operation send = exchange.startSend(context, remoteLeader, tag, ours);
        int[] theirs = exchange.receive(context, remoteLeader, tag);
        exchange.finish(send);
        return theirs;
    }
}
