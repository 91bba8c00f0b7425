package io.rondo.collective.schedule;

import java.util.List;

/**
 * A collective as an algorithm sees it. A buffer that has a block for each rank lists them in rank order; any other is
 * one region. In-place forms need no case of their own: the input is then the same region as its place in the output.
 * The inputs and outputs of an all-to-all never overlap.
 */
public record Call(CollectiveKind kind, List<Region> inputs, List<Region> outputs, int root) {
    public static Call barrier() {
        return of(CollectiveKind.BARRIER, Region.NONE, Region.NONE, 0);
    }

    public static Call bcast(Region data, int root) {
        return of(CollectiveKind.BCAST, data, data, root);
    }

    public static Call reduce(Region input, Region output, int root) {
        return of(CollectiveKind.REDUCE, input, output, root);
    }

    public static Call allreduce(Region input, Region output) {
        return of(CollectiveKind.ALLREDUCE, input, output, 0);
    }

    /** A call with one input and one output. */
    public static Call of(CollectiveKind kind, Region input, Region output, int root) {
        return new Call(kind, List.of(input), List.of(output), root);
    }

    /** The regions of a rank's arguments. All in-place forms end here. */
    static Call of(CollectiveArguments arguments, int rank, boolean intercomm) {
        CollectiveKind kind = arguments.kind;
        List<Region> inputs = arguments.send.regions();
        List<Region> outputs = arguments.receive.regions();
        boolean withinGroup = !intercomm && !kind.isAmongNeighbors();
        boolean sameStart = arguments.overlap == CollectiveArguments.Overlap.SAME_START;
        if (sameStart && kind == CollectiveKind.REDUCE_SCATTER) {
            inputs = inputs.stream()
                    .map(part -> part.in(Region.Place.RECEIVE, part.blocks()))
                    .toList();
            outputs = rank == 0 ? List.of(inputs.get(0)) : outputs;
        } else if (sameStart && kind.reduces()) {
            inputs = outputs;
        } else if (arguments.send.blocks == 0 && (withinGroup || kind == CollectiveKind.BCAST)) {
            inputs = kind.gathers() && !kind.isAllToAll() ? List.of(outputs.get(rank)) : outputs;
        } else if (arguments.receive.blocks == 0 && withinGroup && kind.scatters()) {
            outputs = List.of(inputs.get(rank));
        }
        return new Call(kind, inputs, outputs, arguments.root);
    }

    public Region input() {
        return inputs.get(0);
    }

    public Region output() {
        return outputs.get(0);
    }

    /** The size on which all ranks agree: of the vector, or of one rank's block; 0 if there is no such size. */
    public long bytes() {
        return switch (kind) {
            case ALLGATHERV -> (Region.totalBytes(outputs) + outputs.size() - 1) / outputs.size();
            case REDUCE_SCATTER -> Region.totalBytes(inputs);
            default -> kind.hasSize() ? input().bytes() : 0;
        };
    }
}
