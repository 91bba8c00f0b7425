package io.rondo.collective.schedule;

import java.util.List;

/**
 * One rank's arguments to a collective. A side that has a block for each rank lists them in rank order; any other side
 * is one region. In-place forms need no case of their own: the input is then the same region as its place in the
 * output. The two sides of an all-to-all never overlap.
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

    /** A call with one region on each side. */
    public static Call of(CollectiveKind kind, Region input, Region output, int root) {
        return new Call(kind, List.of(input), List.of(output), root);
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
            case SCATTER -> output().bytes();
            case ALLGATHERV -> (total(outputs) + outputs.size() - 1) / outputs.size();
            case REDUCE_SCATTER -> total(inputs);
            default -> kind.hasSize() ? input().bytes() : 0;
        };
    }

    /** The packed size of several regions together. */
    static long total(List<Region> regions) {
        long bytes = 0;
        for (Region region : regions) {
            bytes += region.bytes();
        }
        return bytes;
    }
}
