package io.rondo.algorithms;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;

/** Calls each collective with several counts, or those given, and roots, and checks the results against their definitions. */
public final class EveryCollective {
    private final Intracomm world = MPI.COMM_WORLD;
    private final int rank = world.getRank();
    private final int size = world.getSize();
    private final int count;
    private final int root;
    private final int[] counts;
    private final int[] starts;

    private EveryCollective(int count) {
        this.count = count;
        this.root = count % size;
        this.counts = ints(size, peer -> count);
        this.starts = ints(size, peer -> peer * count);
    }

    public static void main(String[] args) {
        MPI.Init(args);
        int[] counts = args.length > 0
                ? Arrays.stream(args).mapToInt(Integer::parseInt).toArray()
                : new int[] {0, 1, 38, 5003, 150_001};
        for (int count : counts) {
            EveryCollective calls = new EveryCollective(count);
            calls.world.barrier();
            calls.spread();
            calls.collect();
            calls.exchange();
            calls.reduce();
        }
        MPI.Finalize();
    }

    private void spread() {
        int[] data = block(rank, 0);
        world.bcast(data, count, MPI.INT, root);
        check("bcast", data, block(root, 0));

        int[] own = new int[count];
        world.scatter(forEveryone(), count, MPI.INT, own, count, MPI.INT, root);
        check("scatter", own, block(root, rank));
        world.scatterv(forEveryone(), counts, starts, MPI.INT, own, count, MPI.INT, root);
        check("scatterv", own, block(root, rank));
    }

    private void collect() {
        int[] all = new int[size * count];
        world.gather(block(rank, 0), count, MPI.INT, all, count, MPI.INT, root);
        check("gather", all, rank == root ? fromEveryone(0) : new int[all.length]);
        world.gatherv(block(rank, 1), count, MPI.INT, all, counts, starts, MPI.INT, root);
        check("gatherv", all, rank == root ? fromEveryone(1) : new int[all.length]);
        world.allGather(block(rank, 0), count, MPI.INT, all, count, MPI.INT);
        check("allGather", all, fromEveryone(0));
        world.allGatherv(block(rank, 1), count, MPI.INT, all, counts, starts, MPI.INT);
        check("allGatherv", all, fromEveryone(1));
    }

    private void exchange() {
        int[] all = new int[size * count];
        world.iAllToAll(forEveryone(), count, MPI.INT, all, count, MPI.INT).waitFor();
        check("allToAll", all, fromEveryone(rank));
        world.allToAllv(all, counts, starts, MPI.INT, all, counts, starts, MPI.INT);
        check("allToAllv", all, forEveryone());
    }

    private void reduce() {
        int[] sums = new int[count];
        world.reduce(block(rank, 0), sums, count, MPI.INT, MPI.SUM, root);
        check("reduce", sums, rank == root ? sum(size, 0) : new int[count]);
        world.allReduce(block(rank, 1), sums, count, MPI.INT, MPI.SUM);
        check("allReduce", sums, sum(size, 1));
        world.reduceScatterBlock(forEveryone(), sums, count, MPI.INT, MPI.SUM);
        check("reduceScatterBlock", sums, sum(size, rank));
        world.scan(block(rank, 0), sums, count, MPI.INT, MPI.SUM);
        check("scan", sums, sum(rank + 1, 0));
        world.exScan(block(rank, 0), sums, count, MPI.INT, MPI.SUM);
        check("exScan", sums, sum(Math.max(1, rank), 0));
    }

    private int[] block(int from, int to) {
        return ints(count, index -> value(from, to, index));
    }

    private int[] forEveryone() {
        return ints(size * count, index -> value(rank, index / count, index % count));
    }

    private int[] fromEveryone(int to) {
        return ints(size * count, index -> value(index / count, to, index % count));
    }

    private int[] sum(int ranks, int to) {
        int[] sums = new int[count];
        for (int from = 0; from < ranks; from++) {
            int[] operand = block(from, to);
            Arrays.setAll(sums, index -> sums[index] + operand[index]);
        }
        return sums;
    }

    private void check(String call, int[] actual, int[] expected) {
        int index = Arrays.mismatch(actual, expected);
        if (index >= 0) {
            throw new AssertionError(call + " of " + count + " is wrong at element " + index + " on rank " + rank);
        }
    }

    private static int value(int from, int to, int index) {
        return (from * 101 + to + 1) * (2 * index + 1_000_003);
    }

    private static int[] ints(int length, IntUnaryOperator values) {
        return IntStream.range(0, length).map(values).toArray();
    }
}
