package io.rondo.comm;

import io.rondo.collective.Collectives;
import io.rondo.collective.CommCollectives;
import io.rondo.collective.schedule.Neighbors;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A communicator as one rank sees it: its members, its contexts and its topology. What describes it never changes; the
 * rest is used only under the progress engine's lock.
 */
public final class Communicator {
    /** This rank's place in its own group, and the size of that. */
    public final int rank;

    public final int size;
    public final CommCollectives collectives;

    final PointToPoint p2p;
    private final Collectives allCollectives;
    private final GroupWithIds local;
    private final GroupWithIds remote;
    /** The space of the program's own messages. */
    public final Context context;

    public final @Nullable Topology topology;

    /** For an intercommunicator, a hidden intracommunicator of both groups, on which they agree. */
    private final @Nullable Communicator whole;

    private @Nullable Neighbors neighbors;

    private Communicator(
            PointToPoint p2p,
            Collectives allCollectives,
            GroupWithIds local,
            GroupWithIds remote,
            @Nullable Topology topology,
            @Nullable Communicator whole) {
        this.p2p = p2p;
        this.allCollectives = allCollectives;
        this.local = local;
        this.remote = remote;
        this.topology = topology;
        this.whole = whole;
        rank = local.members().rankOf(p2p.processes.rank);
        size = local.members().size();
        context = contextTo(remote);
        collectives = whole == null ? allCollectives.of(context, null) : allCollectives.of(contextTo(local), context);
        if (p2p.connections != null) {
            p2p.connections.hold(whole == null ? List.of(context) : List.of(context, contextTo(local)));
        }
    }

    /** The communicator of the world's context, or this rank's own. */
    public static Communicator predefined(PointToPoint p2p, Collectives collectives, Context context) {
        int[] worldRanks = new int[context.size()];
        int[] ids = new int[context.size()];
        for (int rank = 0; rank < context.size(); rank++) {
            worldRanks[rank] = context.peer(rank);
            ids[rank] = context.idAt(rank);
        }
        GroupWithIds all = new GroupWithIds(new ProcessGroup(worldRanks, List.of()), ids);
        return new Communicator(p2p, collectives, all, all, null, null);
    }

    public ProcessGroup local() {
        return local.members();
    }

    /** Those whom ranks in calls refer to: the other group of an intercommunicator, and otherwise our own. */
    public ProcessGroup remote() {
        return remote.members();
    }

    public boolean isInter() {
        return whole != null;
    }

    /** An intracommunicator of everyone who takes part in this one. */
    public Communicator whole() {
        return whole == null ? this : whole;
    }

    /** This rank's neighbours in the topology, which there must be. */
    public Neighbors neighbors() {
        if (topology == null) {
            throw ErrorClass.TOPOLOGY.error("the communicator has no topology");
        }
        if (neighbors == null) {
            neighbors = new Neighbors(topology.sources(rank), topology.destinations(rank), topology instanceof Grid);
        }
        return neighbors;
    }

    public ProcessGroup.Comparison compare(Communicator other) {
        if (equals(other)) {
            return ProcessGroup.Comparison.IDENTICAL;
        }
        return local().compare(other.local())
                .atBest(remote().compare(other.remote()))
                .atBest(ProcessGroup.Comparison.CONGRUENT);
    }

    /** Gives the contexts up. Pending operations still finish, since their ids are the last to be used again. */
    public void free() {
        if (whole != null) {
            whole.free();
        }
        collectives.free(() -> {
            p2p.contexts.free(context.id());
            if (p2p.connections != null) {
                p2p.connections.release(context.id());
            }
        });
    }

    /** Whether it has members of other jobs. */
    public boolean spansJobs() {
        return p2p.connections != null && p2p.connections.spansJobs(context.id());
    }

    /** Frees one that {@link #spansJobs}, and waits for its foreign members to free it or to finalize. */
    public void disconnect() {
        p2p.connections().disconnect(context.id(), this::free, "disconnect");
    }

    @Override
    public String toString() {
        return "rank " + rank + " of " + size + (isInter() ? ", " + remote().size() + " remote" : "")
                + (topology instanceof Grid grid ? ", " + grid : "");
    }

    /** Another intracommunicator of this rank. */
    Communicator newIntra(GroupWithIds members, @Nullable Topology arrangement) {
        return new Communicator(p2p, allCollectives, members, members, arrangement, null);
    }

    /** Another intercommunicator of this rank. */
    Communicator newInter(GroupWithIds ours, GroupWithIds theirs, GroupWithIds both) {
        return new Communicator(p2p, allCollectives, ours, theirs, null, newIntra(both, null));
    }

    int newContextId() {
        return allCollectives.newContextId();
    }

    void freeContextId(int id) {
        allCollectives.freeContextId(id);
    }

    private Context contextTo(GroupWithIds targets) {

        return p2p.contexts
                .world
                .another(local.ids()[rank], rank, targets.members().worldRanks, targets.ids())
                .claiming(targets.members().claims);
    }

    /** A group of a communicator, with the context id that each member chose for it. */
    @SuppressWarnings("ArrayRecordComponent") // Contexts share the array, and instances are never compared.
    record GroupWithIds(ProcessGroup members, int[] ids) {
        /** Some of these members, with their ids. */
        GroupWithIds part(ProcessGroup chosen) {
            return new GroupWithIds(chosen, IntExchange.pick(ids, members.ranksOf(chosen)));
        }
    }
}
