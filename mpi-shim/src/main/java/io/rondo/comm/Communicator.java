package io.rondo.comm;

import io.rondo.collective.Collectives;
import io.rondo.collective.CommCollectives;
import io.rondo.collective.Neighbors;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import org.jspecify.annotations.Nullable;

/**
 * A communicator as one rank sees it: its members, its contexts and its topology. What describes it never changes; the
 * rest is used only under the progress engine's lock.
 */
public final class Communicator {
    /** For creation among some members. An intercommunicator has none, and lends the plane to its local collectives. */
    private static final int GROUP_PLANE = 2;

    private static final int LEADER_PLANE = 3;

    private final PointToPoint p2p;
    private final Collectives collectives;
    private final Side local;
    private final Side remote;
    private final Context context;
    private final @Nullable Topology topology;

    /** For an intercommunicator, a hidden intracommunicator of both groups, on which it is duplicated and merged. */
    private final @Nullable Communicator whole;

    private @Nullable CommCollectives team;
    private @Nullable Neighbors neighbors;

    private Communicator(
            PointToPoint p2p,
            Collectives collectives,
            Side local,
            Side remote,
            @Nullable Topology topology,
            @Nullable Communicator whole) {
        this.p2p = p2p;
        this.collectives = collectives;
        this.local = local;
        this.remote = remote;
        this.topology = topology;
        this.whole = whole;
        context = contextTo(remote);
    }

    /** The communicator of one of the messenger's own contexts. */
    public static Communicator predefined(PointToPoint p2p, Collectives collectives, Context context) {
        int[] worldRanks = new int[context.size()];
        int[] ids = new int[context.size()];
        for (int rank = 0; rank < context.size(); rank++) {
            worldRanks[rank] = context.peer(rank);
            ids[rank] = context.idAt(rank);
        }
        Side all = new Side(new Members(worldRanks), ids);
        return new Communicator(p2p, collectives, all, all, null, null);
    }

    /** The space of the program's own messages. */
    public Context context() {
        return context;
    }

    public int rank() {
        return context.rank();
    }

    public Members local() {
        return local.members();
    }

    /** Those whom ranks in calls refer to: the other group of an intercommunicator, and otherwise our own. */
    public Members remote() {
        return remote.members();
    }

    public boolean isInter() {
        return whole != null;
    }

    public @Nullable Topology topology() {
        return topology;
    }

    public CommCollectives team() {
        if (team == null) {
            // A team works one plane above the contexts that it is given.
            team = isInter()
                    ? collectives.team(context, contextTo(local).withOffset(GROUP_PLANE - 1))
                    : collectives.team(context);
        }
        return team;
    }

    /** This rank's neighbours in the topology, which there must be. */
    public Neighbors neighbors() {
        if (topology == null) {
            throw ErrorClass.TOPOLOGY.error("the communicator has no topology");
        }
        if (neighbors == null) {
            neighbors = topology instanceof Grid
                    ? Neighbors.ofGrid(topology.sources(rank()))
                    : Neighbors.ofGraph(topology.sources(rank()), topology.destinations(rank()));
        }
        return neighbors;
    }

    public GroupComparison compare(Communicator other) {
        if (equals(other)) {
            return GroupComparison.IDENTICAL;
        }
        return local().compare(other.local())
                .atBest(remote().compare(other.remote()))
                .atBest(GroupComparison.CONGRUENT);
    }

    /** Gives the contexts up. Pending operations still finish, since their ids are the last to be used again. */
    public void free() {
        if (whole != null) {
            whole.free();
        }
        Runnable freeId = () -> p2p.freeContextId(context.id());
        if (team == null) {
            freeId.run();
        } else {
            team.free(freeId);
        }
    }

    /** Another intracommunicator of this rank. */
    Communicator newIntra(Side members, @Nullable Topology arrangement) {
        return new Communicator(p2p, collectives, members, members, arrangement, null);
    }

    /** Another intercommunicator of this rank. */
    Communicator newInter(Side ours, Side theirs, Side both) {
        return new Communicator(p2p, collectives, ours, theirs, null, newIntra(both, null));
    }

    /** An intracommunicator of everyone who takes part in this one. */
    Communicator whole() {
        return whole == null ? this : whole;
    }

    PointToPoint p2p() {
        return p2p;
    }

    Context groupContext() {
        return context.withOffset(GROUP_PLANE);
    }

    Context leaderContext() {
        return context.withOffset(LEADER_PLANE);
    }

    private Context contextTo(Side targets) {
        int rank = local().rankOf(p2p.processes().rank());
        return new Context(local.ids()[rank], rank, targets.members().worldRanks(), targets.ids());
    }
}
