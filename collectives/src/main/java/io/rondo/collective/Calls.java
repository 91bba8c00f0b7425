package io.rondo.collective;

import io.rondo.collective.inter.DirectBetweenGroups;
import io.rondo.collective.inter.ThroughLeaders;
import io.rondo.collective.neighbor.DirectNeighborExchange;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.CommState;
import io.rondo.collective.schedule.Planner;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.Schedule;
import io.rondo.protocol.Context;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns a communicator's arguments into the regions that algorithms work on. All in-place forms end here. */
final class Calls {
    private static final Algorithm DIRECT = new DirectBetweenGroups();
    private static final Algorithm THROUGH_LEADERS = new ThroughLeaders();

    private final int rank;
    private final int size;

    /** The size of the other group; 0 on an intracommunicator. */
    private final int remoteSize;

    Calls(Context local, @Nullable Context remote) {
        this.rank = local.rank();
        this.size = local.size();
        this.remoteSize = remote == null ? 0 : remote.size();
    }

    /** Writes the schedule for a call. */
    Schedule plan(CommState venue, Arguments arguments) {
        Call call;
        Algorithm fixed = null;
        Neighbors neighbors = arguments.neighbors;
        if (neighbors != null) {
            call = amongNeighbors(arguments, neighbors);
            fixed = new DirectNeighborExchange(neighbors.sources(), neighbors.destinations(), neighbors.cartesian());
        } else if (remoteSize == 0) {
            call = withinGroup(arguments);
        } else if (arguments.kind == CollectiveKind.BARRIER
                || arguments.kind == CollectiveKind.BCAST
                || arguments.kind.reduces()) {
            call = throughLeaders(arguments);
            fixed = THROUGH_LEADERS;
        } else {
            call = betweenGroups(arguments);
            fixed = DIRECT;
        }
        return new Planner(venue, arguments.isCommutative(), arguments.onDevice())
                .write(call, fixed, needsSnapshot(arguments));
    }

    private Call withinGroup(Arguments arguments) {
        CollectiveKind kind = arguments.kind;
        int root = arguments.root;
        Side send = arguments.send;
        Side receive = arguments.receive;
        Side source = isInPlace(arguments) ? receive : send;
        boolean takesPart = !kind.hasRoot() || rank == root;
        return switch (kind) {
            case GATHER, GATHERV, ALLGATHER, ALLGATHERV -> {
                List<Region> blocks = takesPart ? receive.blocks(size) : List.of(Region.NONE);
                yield new Call(kind, List.of(ownBlock(send, blocks, takesPart)), blocks, root);
            }
            case SCATTER, SCATTERV -> {
                List<Region> blocks = takesPart ? send.blocks(size) : List.of(Region.NONE);
                yield new Call(kind, blocks, List.of(ownBlock(receive, blocks, takesPart)), root);
            }
            case ALLTOALL, ALLTOALLV -> new Call(kind, source.blocks(size), receive.blocks(size), root);
            case REDUCE_SCATTER -> reduceScatter(source, receive);
            case REDUCE -> Call.reduce(source.whole(), takesPart ? receive.whole() : Region.NONE, root);
            default -> Call.of(kind, source.whole(), receive.whole(), root);
        };
    }

    private Region ownBlock(Side side, List<Region> blocks, boolean hasBlocks) {
        return side.isAbsent() && hasBlocks ? blocks.get(rank) : side.whole();
    }

    private Call reduceScatter(Side source, Side receive) {
        List<Region> parts = new ArrayList<>();
        Region rest = source.whole().resized(Long.MAX_VALUE);
        long first = 0;
        for (int peer = 0; peer < size; peer++) {
            long count = receive.counts == null ? receive.whole().count() : receive.counts[peer];
            parts.add(rest.slice(first, count));
            first += count;
        }
        Region result = receive.whole().resized(parts.get(rank).count());
        return new Call(CollectiveKind.REDUCE_SCATTER, parts, List.of(result), 0);
    }

    private Call throughLeaders(Arguments arguments) {
        Side source = isInPlace(arguments) ? arguments.receive : arguments.send;
        if (arguments.root == CommCollectives.PROC_NULL) {
            return Call.of(arguments.kind, Region.NONE, Region.NONE, arguments.root);
        }
        return arguments.kind == CollectiveKind.REDUCE_SCATTER
                ? reduceScatter(source, arguments.receive)
                : Call.of(arguments.kind, source.whole(), arguments.receive.whole(), arguments.root);
    }

    private Call betweenGroups(Arguments arguments) {
        CollectiveKind kind = arguments.kind;
        int root = arguments.root;
        Side send = arguments.send;
        Side receive = arguments.receive;
        boolean isRoot = root == CommCollectives.ROOT;
        return switch (kind) {
            case GATHER, GATHERV ->
                new Call(kind, onlyFor(root, send), isRoot ? receive.blocks(remoteSize) : List.of(), root);
            case SCATTER, SCATTERV ->
                new Call(kind, isRoot ? send.blocks(remoteSize) : List.of(), onlyFor(root, receive), root);
            case ALLGATHER, ALLGATHERV ->
                new Call(kind, Collections.nCopies(remoteSize, send.whole()), receive.blocks(remoteSize), root);
            default -> new Call(kind, send.blocks(remoteSize), receive.blocks(remoteSize), root);
        };
    }

    /** A block for each remote rank, all empty but the root's. */
    private List<Region> onlyFor(int root, Side side) {
        return IntStream.range(0, remoteSize)
                .mapToObj(peer -> peer == root ? side.whole() : Region.NONE)
                .toList();
    }

    private static Call amongNeighbors(Arguments arguments, Neighbors neighbors) {
        int destinations = neighbors.destinations().size();
        List<Region> inputs = arguments.kind == CollectiveKind.NEIGHBOR_ALLGATHER
                ? Collections.nCopies(destinations, arguments.send.whole())
                : arguments.send.blocks(destinations);
        return new Call(
                arguments.kind,
                inputs,
                arguments.receive.blocks(neighbors.sources().size()),
                0);
    }

    private static boolean isInPlace(Arguments arguments) {
        return arguments.send.isAbsent()
                || (arguments.kind.reduces() && arguments.overlap() == Arguments.Overlap.SAME_START);
    }

    private static boolean needsSnapshot(Arguments arguments) {
        if (isInPlace(arguments)) {
            return arguments.kind == CollectiveKind.ALLTOALL || arguments.kind == CollectiveKind.ALLTOALLV;
        }
        return arguments.overlap() != Arguments.Overlap.NONE;
    }
}
