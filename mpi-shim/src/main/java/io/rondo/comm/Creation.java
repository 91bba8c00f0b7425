package io.rondo.comm;

import io.rondo.protocol.Context;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes an intracommunicator from another. Each member takes a context id of its own and tells the others, so there is
 * nothing to agree on, and threads can create at the same time. A rank that is left out gets null.
 */
public final class Creation {
    private static final int NO_ID = -1;

    /** In a split each rank contributes its colour, its key and its id. */
    private static final int SPLIT_WIDTH = 3;

    private Creation() {}

    /** Joins the ranks of each colour, ordered by key and then by rank. A negative colour stays out. */
    public static @Nullable Communicator split(Communicator parent, int colour, int key) {
        return colour < 0 ? stayOut(parent, colour) : split(parent, "split", colour, key, null);
    }

    /** Joins the ranks of each node. */
    public static Communicator splitByNode(Communicator parent, int key) {
        int node = parent.p2p().processes().nodeOf(worldRank(parent));
        return split(parent, "splitType", node, key, null);
    }

    /** Joins the ranks of a grid that differ only in the kept dimensions. */
    public static Communicator subgrid(Communicator parent, Grid grid, boolean[] kept) {
        Grid remaining = grid.keep(kept);
        return split(parent, "sub", grid.cornerOf(parent.rank(), kept), 0, remaining);
    }

    /** Joins the members of a group, with the help of all ranks of the parent. */
    public static @Nullable Communicator create(Communicator parent, Members members) {
        return create(parent, "create", members, null);
    }

    /** Gives the first {@code size} ranks a topology. */
    public static @Nullable Communicator arrange(Communicator parent, int size, Topology topology) {
        Members first = parent.local().include(IntStream.range(0, size).toArray());
        return create(parent, "the creation of a topology", first, topology);
    }

    /** Joins the members of a group among themselves: the first of them collects the ids and hands them out. */
    public static @Nullable Communicator createAmong(Communicator parent, Members members, int tag) {
        int[] ranks = parent.local().ranksOf(members);
        if (!members.contains(worldRank(parent))) {
            return null;
        }
        Ints ints = new Ints(parent, "createGroup");
        Context context = parent.groupContext();
        int id = parent.p2p().newContextId();
        if (parent.rank() != ranks[0]) {
            ints.finish(ints.startSend(context, ranks[0], tag, id));
            return parent.newIntra(new Side(members, ints.receive(context, ranks[0], tag)), null);
        }
        int[] ids = new int[ranks.length];
        ids[0] = id;
        for (int member = 1; member < ranks.length; member++) {
            ids[member] = ints.receive(context, ranks[member], tag)[0];
        }
        for (int member = 1; member < ranks.length; member++) {
            ints.finish(ints.startSend(context, ranks[member], tag, ids));
        }
        return parent.newIntra(new Side(members, ids), null);
    }

    static Communicator split(Communicator parent, String call, int colour, int key, @Nullable Topology topology) {
        int[] table = new Ints(parent, call)
                .allGather(parent, colour, key, parent.p2p().newContextId());
        int[] colours = Tables.column(table, SPLIT_WIDTH, 0);
        int[] keys = Tables.column(table, SPLIT_WIDTH, 1);
        int[] chosen = IntStream.range(0, colours.length)
                .filter(rank -> colours[rank] == colour)
                .boxed()
                .sorted(Comparator.comparingInt(rank -> keys[rank]))
                .mapToInt(rank -> rank)
                .toArray();
        Side all = new Side(parent.local(), Tables.column(table, SPLIT_WIDTH, 2));
        return parent.newIntra(all.part(parent.local().include(chosen)), topology);
    }

    private static @Nullable Communicator stayOut(Communicator parent, int colour) {
        new Ints(parent, "split").allGather(parent, colour, 0, NO_ID);
        return null;
    }

    private static @Nullable Communicator create(
            Communicator parent, String call, Members members, @Nullable Topology topology) {
        int[] ranks = parent.local().ranksOf(members);
        boolean member = members.contains(worldRank(parent));
        int[] ids =
                new Ints(parent, call).allGather(parent, member ? parent.p2p().newContextId() : NO_ID);
        return member ? parent.newIntra(new Side(members, Tables.pick(ids, ranks)), topology) : null;
    }

    private static int worldRank(Communicator parent) {
        return parent.p2p().processes().rank();
    }
}
