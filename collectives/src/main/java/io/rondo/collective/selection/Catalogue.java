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
import io.rondo.collective.reduce.BinomialReduce;
import io.rondo.collective.reduce.ReduceScatterGatherReduce;
import io.rondo.collective.reduce.TwoLevelReduce;
import io.rondo.collective.reducescatter.AllreduceReduceScatter;
import io.rondo.collective.reducescatter.RecursiveHalvingReduceScatter;
import io.rondo.collective.reducescatter.RingReduceScatter;
import io.rondo.collective.scan.RecursiveDoublingScan;
import io.rondo.collective.scatter.BinomialScatter;
import io.rondo.collective.scatter.LinearScatter;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.sharedreduce.SharedFlatReduction;
import io.rondo.collective.sharedreduce.SharedRingReduction;
import io.rondo.collective.sharedreduce.SharedSplitReduction;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Every algorithm that the table can choose. The first of each operation can serve any call. */
public final class Catalogue {
    private static final Map<CollectiveKind, List<Algorithm>> ALGORITHMS = new EnumMap<>(CollectiveKind.class);

    static {
        add(CollectiveKind.BARRIER, new DisseminationBarrier(), new SharedBarrier(), new TwoLevelBarrier());
        add(
                CollectiveKind.BCAST,
                new BinomialBcast(),
                new ScatterAllgatherBcast(),
                new ChainBcast(),
                new SharedBcast(),
                new TwoLevelBcast(),
                new MappedExchange());
        add(CollectiveKind.GATHER, new LinearGather(), new BinomialGather());
        add(CollectiveKind.GATHERV, new LinearGather());
        add(CollectiveKind.SCATTER, new LinearScatter(), new BinomialScatter());
        add(CollectiveKind.SCATTERV, new LinearScatter());
        add(
                CollectiveKind.ALLGATHER,
                new BruckAllgather(),
                new RingAllgather(),
                new SharedAllgather(),
                new MappedExchange());
        add(CollectiveKind.ALLGATHERV, new BruckAllgather(), new RingAllgather());
        add(
                CollectiveKind.ALLTOALL,
                new ScatteredAlltoall(),
                new PairwiseAlltoall(),
                new BruckAlltoall(),
                new SharedAlltoall(),
                new MappedExchange());
        add(CollectiveKind.ALLTOALLV, new ScatteredAlltoall(), new PairwiseAlltoall());
        add(
                CollectiveKind.REDUCE,
                new BinomialReduce(),
                new ReduceScatterGatherReduce(),
                new SharedFlatReduction(),
                new SharedSplitReduction(),
                new SharedRingReduction(),
                new TwoLevelReduce(),
                new MappedReduction());
        add(
                CollectiveKind.ALLREDUCE,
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
                CollectiveKind.REDUCE_SCATTER,
                new AllreduceReduceScatter(),
                new RecursiveHalvingReduceScatter(),
                new RingReduceScatter(),
                new MappedReduction());
        add(CollectiveKind.SCAN, new RecursiveDoublingScan());
        add(CollectiveKind.EXSCAN, new RecursiveDoublingScan());
    }

    private Catalogue() {}

    /** The operations that have algorithms here: all but those of neighbourhoods. */
    public static List<CollectiveKind> kinds() {
        return List.copyOf(ALGORITHMS.keySet());
    }

    public static List<Algorithm> of(CollectiveKind kind) {
        return ALGORITHMS.getOrDefault(kind, List.of());
    }

    /** The names of an operation's algorithms. */
    public static List<String> names(CollectiveKind kind) {
        List<String> names = new ArrayList<>();
        for (Algorithm algorithm : of(kind)) {
            names.add(algorithm.name());
        }
        return names;
    }

    private static void add(CollectiveKind kind, Algorithm... algorithms) {
        ALGORITHMS.put(kind, List.of(algorithms));
    }
}
