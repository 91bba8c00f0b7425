package io.rondo.comm;

import io.rondo.diagnostics.ErrorClass;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sends each edge of a distributed graph, from whichever rank named it, to the two ranks that it joins. */
public final class GraphAssembly {
    /** A rank learns of an edge as its direction, its far end and its weight. */
    private static final int WIDTH = 3;

    private static final int IN = 0;
    private static final int OUT = 1;

    private GraphAssembly() {}

    /** Collective. {@code degrees[i]} edges start at {@code sources[i]}, and end at the next destinations. */
    public static DistributedGraph assemble(
            Communicator among, int[] sources, int[] degrees, int[] destinations, int @Nullable [] weights) {
        int size = among.local().size();
        Edges ends = new Edges(Arrays.copyOf(destinations, countEdges(sources, degrees, destinations)), weights, size);
        List<IntStream.Builder> byRank = new ArrayList<>();
        for (int rank = 0; rank < size; rank++) {
            byRank.add(IntStream.builder());
        }
        int edge = 0;
        for (int i = 0; i < sources.length; i++) {
            Edges.checkNode(sources[i], size);
            for (int end = edge + degrees[i]; edge < end; edge++) {
                byRank.get(sources[i]).add(OUT).add(ends.rank(edge)).add(ends.weight(edge));
                byRank.get(ends.rank(edge)).add(IN).add(sources[i]).add(ends.weight(edge));
            }
        }
        int[] table = exchange(
                among, byRank.stream().map(rows -> rows.build().toArray()).toList());
        return new DistributedGraph(select(table, IN, size), select(table, OUT, size), weights != null);
    }

    private static int countEdges(int[] sources, int[] degrees, int[] destinations) {
        if (degrees.length < sources.length) {
            throw ErrorClass.ARG.error("%d sources have only %d degrees", sources.length, degrees.length);
        }
        long edges = 0;
        for (int i = 0; i < sources.length; i++) {
            edges += degrees[i];
            if (degrees[i] < 0 || edges > destinations.length) {
                throw ErrorClass.ARG.error(
                        "the degrees %s do not fit %d destinations", Arrays.toString(degrees), destinations.length);
            }
        }
        return (int) edges;
    }

    private static int[] exchange(Communicator among, List<int[]> byRank) {
        Ints ints = new Ints(among, "createDistGraph");
        int[] sent = byRank.stream().mapToInt(rows -> rows.length).toArray();
        int[] received = new int[sent.length];
        ints.finish(among.team().allToAll(Ints.payload(sent, 1), Ints.payload(received, 1)));
        int[] outgoing = byRank.stream().flatMapToInt(Arrays::stream).toArray();
        int[] incoming = new int[Arrays.stream(received).sum()];
        ints.finish(among.team()
                .allToAllv(
                        Ints.payload(outgoing, 0),
                        sent,
                        starts(sent),
                        Ints.payload(incoming, 0),
                        received,
                        starts(received)));
        return incoming;
    }

    private static int[] starts(int[] counts) {
        int[] starts = new int[counts.length];
        for (int i = 1; i < counts.length; i++) {
            starts[i] = starts[i - 1] + counts[i - 1];
        }
        return starts;
    }

    private static Edges select(int[] table, int direction, int size) {
        int[] rows = IntStream.range(0, table.length / WIDTH)
                .filter(row -> table[row * WIDTH] == direction)
                .toArray();
        return new Edges(
                Tables.pick(Tables.column(table, WIDTH, 1), rows),
                Tables.pick(Tables.column(table, WIDTH, 2), rows),
                size);
    }
}
