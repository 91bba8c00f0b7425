package io.rondo.collective.selection;

import static io.rondo.collective.schedule.CollectiveKind.ALLGATHER;
import static io.rondo.collective.schedule.CollectiveKind.ALLGATHERV;
import static io.rondo.collective.schedule.CollectiveKind.ALLREDUCE;
import static io.rondo.collective.schedule.CollectiveKind.ALLTOALL;
import static io.rondo.collective.schedule.CollectiveKind.ALLTOALLV;
import static io.rondo.collective.schedule.CollectiveKind.BARRIER;
import static io.rondo.collective.schedule.CollectiveKind.BCAST;
import static io.rondo.collective.schedule.CollectiveKind.EXSCAN;
import static io.rondo.collective.schedule.CollectiveKind.GATHER;
import static io.rondo.collective.schedule.CollectiveKind.GATHERV;
import static io.rondo.collective.schedule.CollectiveKind.REDUCE;
import static io.rondo.collective.schedule.CollectiveKind.REDUCE_SCATTER;
import static io.rondo.collective.schedule.CollectiveKind.SCAN;
import static io.rondo.collective.schedule.CollectiveKind.SCATTER;
import static io.rondo.collective.schedule.CollectiveKind.SCATTERV;

import io.rondo.collective.allgather.BruckAllgather;
import io.rondo.collective.allgather.RingAllgather;
import io.rondo.collective.allreduce.RecursiveDoublingAllreduce;
import io.rondo.collective.allreduce.RingAllreduce;
import io.rondo.collective.allreduce.StreamingAllreduce;
import io.rondo.collective.alltoall.BruckAlltoall;
import io.rondo.collective.alltoall.PairwiseAlltoall;
import io.rondo.collective.alltoall.ScatteredAlltoall;
import io.rondo.collective.alltoall.SharedExchange;
import io.rondo.collective.barrier.DisseminationBarrier;
import io.rondo.collective.barrier.SharedBarrier;
import io.rondo.collective.bcast.BinomialBcast;
import io.rondo.collective.bcast.ChainBcast;
import io.rondo.collective.bcast.ScatterAllgatherBcast;
import io.rondo.collective.bcast.SharedBcast;
import io.rondo.collective.device.MappedExchange;
import io.rondo.collective.device.MappedReduction;
import io.rondo.collective.device.NcclCollective;
import io.rondo.collective.gather.BinomialGather;
import io.rondo.collective.gather.LinearGather;
import io.rondo.collective.pattern.TwoLevel;
import io.rondo.collective.reduce.BinomialReduce;
import io.rondo.collective.reduce.RabenseifnerReduction;
import io.rondo.collective.reduce.SharedFlatReduction;
import io.rondo.collective.reduce.SharedRingReduction;
import io.rondo.collective.reduce.SharedSplitReduction;
import io.rondo.collective.reducescatter.AllreduceReduceScatter;
import io.rondo.collective.reducescatter.RecursiveHalvingReduceScatter;
import io.rondo.collective.reducescatter.RingReduceScatter;
import io.rondo.collective.scan.RecursiveDoublingScan;
import io.rondo.collective.scan.TwoLevelScan;
import io.rondo.collective.scatter.BinomialScatter;
import io.rondo.collective.scatter.LinearScatter;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Situation;
import io.rondo.cuda.ReduceKernel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Every algorithm that the rules can choose, with its name in settings, what it needs, and the operations that it serves.
 * The first for each operation can serve any call. An algorithm's class is loaded only once it is chosen.
 */
public enum Catalogue {
    DISSEMINATION_BARRIER("dissemination", serving(BARRIER)),
    SHARED_BARRIER("shared", serving(BARRIER), Need.SHARED_MEMORY),

    BINOMIAL_BCAST("binomial", serving(BCAST)),
    SCATTER_ALLGATHER_BCAST("scatter_allgather", serving(BCAST)),
    CHAIN_BCAST("chain", serving(BCAST)),
    SHARED_BCAST("shared", serving(BCAST), Need.SHARED_MEMORY),

    LINEAR_GATHER("linear", serving(GATHER, GATHERV)),
    BINOMIAL_GATHER("binomial", serving(GATHER)),
    LINEAR_SCATTER("linear", serving(SCATTER, SCATTERV)),
    BINOMIAL_SCATTER("binomial", serving(SCATTER)),

    BRUCK_ALLGATHER("bruck", serving(ALLGATHER, ALLGATHERV)),
    RING_ALLGATHER("ring", serving(ALLGATHER, ALLGATHERV)),
    SCATTERED_ALLTOALL("scattered", serving(ALLTOALL, ALLTOALLV)),
    PAIRWISE_ALLTOALL("pairwise", serving(ALLTOALL, ALLTOALLV)),
    BRUCK_ALLTOALL("bruck", serving(ALLTOALL)),
    SHARED_EXCHANGE("shared", serving(ALLGATHER, ALLTOALL), Need.SHARED_MEMORY),

    BINOMIAL_REDUCE("binomial", serving(REDUCE)),
    REDUCE_SCATTER_GATHER_REDUCE("reduce_scatter_gather", serving(REDUCE)),
    RECURSIVE_DOUBLING_ALLREDUCE("recursive_doubling", serving(ALLREDUCE)),
    REDUCE_SCATTER_ALLGATHER_ALLREDUCE("reduce_scatter_allgather", serving(ALLREDUCE)),
    RING_ALLREDUCE("ring", serving(ALLREDUCE), Need.COMMUTATIVE),
    STREAMING_ALLREDUCE("streaming", serving(ALLREDUCE)),
    SHARED_FLAT_REDUCTION("shared_flat", serving(REDUCE, ALLREDUCE), Need.SHARED_MEMORY),
    SHARED_SPLIT_REDUCTION("shared_split", serving(REDUCE, ALLREDUCE), Need.SHARED_MEMORY),
    SHARED_RING_REDUCTION("shared_ring", serving(REDUCE, ALLREDUCE), Need.SHARED_MEMORY, Need.COMMUTATIVE),
    TWO_LEVEL(
            "two_level",
            serving(BARRIER, BCAST, ALLGATHER, ALLGATHERV, REDUCE, ALLREDUCE),
            Need.TWO_LEVELS,
            Need.COMMUTATIVE),

    ALLREDUCE_REDUCE_SCATTER("allreduce", serving(REDUCE_SCATTER)),
    RECURSIVE_HALVING_REDUCE_SCATTER("recursive_halving", serving(REDUCE_SCATTER), Need.COMMUTATIVE),
    RING_REDUCE_SCATTER("ring", serving(REDUCE_SCATTER), Need.COMMUTATIVE),
    MAPPED_EXCHANGE("cuda_ipc", serving(BCAST, ALLGATHER, ALLTOALL), Need.SHARED_MEMORY, Need.DEVICE_MEMORY),
    MAPPED_REDUCTION("cuda_ipc", serving(REDUCE, ALLREDUCE, REDUCE_SCATTER), Need.SHARED_MEMORY, Need.DEVICE_MEMORY),

    NCCL(NcclCollective.NAME, serving(BCAST, ALLGATHER, ALLTOALL, REDUCE, ALLREDUCE, REDUCE_SCATTER), Need.NCCL),
    RECURSIVE_DOUBLING_SCAN("recursive_doubling", serving(SCAN, EXSCAN)),
    TWO_LEVEL_SCAN("two_level", serving(SCAN, EXSCAN), Need.TWO_LEVELS);

    private static final Catalogue[] ALL = values();

    /** Its name in settings and reports. */
    public final String label;
    /** A bit for the ordinal of each operation that it serves. */
    private final int operations;

    @SuppressWarnings("ImmutableEnumChecker") // List.of makes it unmodifiable.
    private final List<Need> needs;

    Catalogue(String label, int operations, Need... needs) {
        this.label = label;
        this.operations = operations;
        this.needs = List.of(needs);
    }

    /** The operations that have algorithms here: all but those of neighbourhoods. */
    public static List<CollectiveKind> kinds() {
        return Arrays.asList(CollectiveKind.values()).subList(0, CollectiveKind.NEIGHBOR_ALLGATHER.ordinal());
    }

    public static List<Catalogue> of(CollectiveKind kind) {
        int operation = serving(kind);
        List<Catalogue> found = new ArrayList<>();
        for (Catalogue algorithm : ALL) {
            if ((algorithm.operations & operation) != 0) {
                found.add(algorithm);
            }
        }
        return found;
    }

    /** The names of an operation's algorithms. */
    public static List<String> names(CollectiveKind kind) {
        List<String> names = new ArrayList<>();
        for (Catalogue algorithm : of(kind)) {
            names.add(algorithm.label);
        }
        return names;
    }

    /** What it needs and does not find in a situation; null if it can serve. */
    public @Nullable Need unmetNeed(Situation situation) {
        for (Need need : needs) {
            if (!need.isMetIn(situation)) {
                return need;
            }
        }
        return null;
    }

    boolean usesSharedMemory() {
        return needs.contains(Need.SHARED_MEMORY);
    }

    Algorithm create() {
        return switch (this) {
            case DISSEMINATION_BARRIER -> new DisseminationBarrier();
            case SHARED_BARRIER -> new SharedBarrier();
            case BINOMIAL_BCAST -> new BinomialBcast();
            case SCATTER_ALLGATHER_BCAST -> new ScatterAllgatherBcast();
            case CHAIN_BCAST -> new ChainBcast();
            case SHARED_BCAST -> new SharedBcast();
            case LINEAR_GATHER -> new LinearGather();
            case BINOMIAL_GATHER -> new BinomialGather();
            case LINEAR_SCATTER -> new LinearScatter();
            case BINOMIAL_SCATTER -> new BinomialScatter();
            case BRUCK_ALLGATHER -> new BruckAllgather();
            case RING_ALLGATHER -> new RingAllgather();
            case SCATTERED_ALLTOALL -> new ScatteredAlltoall();
            case PAIRWISE_ALLTOALL -> new PairwiseAlltoall();
            case BRUCK_ALLTOALL -> new BruckAlltoall();
            case SHARED_EXCHANGE -> new SharedExchange();
            case MAPPED_EXCHANGE -> new MappedExchange();
            case BINOMIAL_REDUCE -> new BinomialReduce();
            case RECURSIVE_DOUBLING_ALLREDUCE -> new RecursiveDoublingAllreduce();
            case REDUCE_SCATTER_GATHER_REDUCE, REDUCE_SCATTER_ALLGATHER_ALLREDUCE -> new RabenseifnerReduction();
            case RING_ALLREDUCE -> new RingAllreduce();
            case STREAMING_ALLREDUCE -> new StreamingAllreduce();
            case SHARED_FLAT_REDUCTION -> new SharedFlatReduction();
            case SHARED_SPLIT_REDUCTION -> new SharedSplitReduction();
            case SHARED_RING_REDUCTION -> new SharedRingReduction();
            case TWO_LEVEL -> new TwoLevel();
            case ALLREDUCE_REDUCE_SCATTER -> new AllreduceReduceScatter();
            case RECURSIVE_HALVING_REDUCE_SCATTER -> new RecursiveHalvingReduceScatter();
            case RING_REDUCE_SCATTER -> new RingReduceScatter();
            case MAPPED_REDUCTION -> new MappedReduction();
            case NCCL -> new NcclCollective();
            case RECURSIVE_DOUBLING_SCAN -> new RecursiveDoublingScan();
            case TWO_LEVEL_SCAN -> new TwoLevelScan();
        };
    }

    private static int serving(CollectiveKind... kinds) {
        int bits = 0;
        for (CollectiveKind kind : kinds) {
            bits |= 1 << kind.ordinal();
        }
        return bits;
    }

    /** A restriction on the calls that an algorithm can serve. */
    public enum Need {
        COMMUTATIVE("a commutative operation"),
        SHARED_MEMORY("ranks that all share memory, and in a reduction small elements"),
        DEVICE_MEMORY("device buffers on all ranks, of which there are at most " + ReduceKernel.CAPACITY),
        NCCL("device buffers on all of several ranks, and an NCCL that they can use, as rondo info tells"),
        TWO_LEVELS("several nodes, one of them with several ranks");

        /** Completes the sentence "it needs ...". */
        final String description;

        Need(String description) {
            this.description = description;
        }

        private boolean isMetIn(Situation situation) {
            if (this == DEVICE_MEMORY) {
                return situation.onDevice() && situation.ranks() <= ReduceKernel.CAPACITY;
            } else if (this == NCCL) {
                return situation.nccl() && situation.ranks() > 1;
            } else if (this == TWO_LEVELS) {
                return situation.nodes() > 1 && situation.nodes() < situation.ranks();
            }
            return this == COMMUTATIVE ? situation.commutative() : situation.sharedMemory();
        }
    }
}
