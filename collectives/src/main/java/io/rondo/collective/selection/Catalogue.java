package io.rondo.collective.selection;

import io.rondo.collective.allgather.BruckAllgather;
import io.rondo.collective.allgather.RingAllgather;
import io.rondo.collective.allgather.SharedAllgather;
import io.rondo.collective.allreduce.RecursiveDoublingAllreduce;
import io.rondo.collective.allreduce.ReduceScatterAllgatherAllreduce;
import io.rondo.collective.allreduce.RingAllreduce;
import io.rondo.collective.allreduce.StreamingAllreduce;
import io.rondo.collective.allreduce.TwoLevelAllreduce;
import io.rondo.collective.alltoall.BruckAlltoall;
import io.rondo.collective.alltoall.PairwiseAlltoall;
import io.rondo.collective.alltoall.ScatteredAlltoall;
import io.rondo.collective.alltoall.SharedAlltoall;
import io.rondo.collective.barrier.DisseminationBarrier;
import io.rondo.collective.barrier.SharedBarrier;
import io.rondo.collective.barrier.TwoLevelBarrier;
import io.rondo.collective.bcast.BinomialBcast;
import io.rondo.collective.bcast.ChainBcast;
import io.rondo.collective.bcast.ScatterAllgatherBcast;
import io.rondo.collective.bcast.SharedBcast;
import io.rondo.collective.bcast.TwoLevelBcast;
import io.rondo.collective.device.MappedExchange;
import io.rondo.collective.device.MappedReduction;
import io.rondo.collective.gather.BinomialGather;
import io.rondo.collective.gather.LinearGather;
import io.rondo.collective.reducescatter.AllreduceReduceScatter;
import io.rondo.collective.reducescatter.RecursiveHalvingReduceScatter;
import io.rondo.collective.reducescatter.RingReduceScatter;
import io.rondo.collective.rootedreduce.BinomialReduce;
import io.rondo.collective.rootedreduce.ReduceScatterGatherReduce;
import io.rondo.collective.rootedreduce.TwoLevelReduce;
import io.rondo.collective.scan.RecursiveDoublingScan;
import io.rondo.collective.scatter.BinomialScatter;
import io.rondo.collective.scatter.LinearScatter;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Kind;
import io.rondo.collective.sharedreduce.SharedFlatReduction;
import io.rondo.collective.sharedreduce.SharedRingReduction;
import io.rondo.collective.sharedreduce.SharedSplitReduction;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Every algorithm that the table can choose. The first of each operation can serve any call. */
public final class Catalogue {
    private static final Map<Kind, List<Algorithm>> ALGORITHMS = new EnumMap<>(Kind.class);

    static {
        add(Kind.BARRIER, new DisseminationBarrier(), new SharedBarrier(), new TwoLevelBarrier());
        add(
                Kind.BCAST,
                new BinomialBcast(),
                new ScatterAllgatherBcast(),
                new ChainBcast(),
                new SharedBcast(),
                new TwoLevelBcast(),
                new MappedExchange());
        add(Kind.GATHER, new LinearGather(), new BinomialGather());
        add(Kind.GATHERV, new LinearGather());
        add(Kind.SCATTER, new LinearScatter(), new BinomialScatter());
        add(Kind.SCATTERV, new LinearScatter());
        add(Kind.ALLGATHER, new BruckAllgather(), new RingAllgather(), new SharedAllgather(), new MappedExchange());
        add(Kind.ALLGATHERV, new BruckAllgather(), new RingAllgather());
        add(
                Kind.ALLTOALL,
                new ScatteredAlltoall(),
                new PairwiseAlltoall(),
                new BruckAlltoall(),
                new SharedAlltoall(),
                new MappedExchange());
        add(Kind.ALLTOALLV, new ScatteredAlltoall(), new PairwiseAlltoall());
        add(
                Kind.REDUCE,
                new BinomialReduce(),
                new ReduceScatterGatherReduce(),
                new SharedFlatReduction(),
                new SharedSplitReduction(),
                new SharedRingReduction(),
                new TwoLevelReduce(),
                new MappedReduction());
        add(
                Kind.ALLREDUCE,
                new RecursiveDoublingAllreduce(),
                new ReduceScatterAllgatherAllreduce(),
                new RingAllreduce(),
                new StreamingAllreduce(),
                new SharedFlatReduction(),
                new SharedSplitReduction(),
                new SharedRingReduction(),
                new TwoLevelAllreduce(),
                new MappedReduction());
        add(
                Kind.REDUCE_SCATTER,
                new AllreduceReduceScatter(),
                new RecursiveHalvingReduceScatter(),
                new RingReduceScatter(),
                new MappedReduction());
        add(Kind.SCAN, new RecursiveDoublingScan());
        add(Kind.EXSCAN, new RecursiveDoublingScan());
    }

    private Catalogue() {}

    /** The operations that have algorithms here: all but those of neighbourhoods. */
    public static List<Kind> kinds() {
        return List.copyOf(ALGORITHMS.keySet());
    }

    public static List<Algorithm> of(Kind kind) {
        return ALGORITHMS.getOrDefault(kind, List.of());
    }

    /** The names of an operation's algorithms. */
    public static List<String> names(Kind kind) {
        List<String> names = new ArrayList<>();
        for (Algorithm algorithm : of(kind)) {
            names.add(algorithm.name());
        }
        return names;
    }

    private static void add(Kind kind, Algorithm... algorithms) {
        ALGORITHMS.put(kind, List.of(algorithms));
    }
}
