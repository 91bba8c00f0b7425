package io.rondo.collective.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.collective.op.NumberType;
import io.rondo.collective.op.Operator;
import io.rondo.collective.op.PredefinedReduction;
import io.rondo.collective.selection.AlgorithmTable;
import io.rondo.collective.selection.CollectiveSettings;
import io.rondo.datatype.Dense;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.protocol.SimulatedRank;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Writes the default schedules of a job of 32 nodes with 128 ranks each, and counts their messages. What the counts would
 * take on a network of 2 µs, 100 Gbit/s and 50 million messages a second must be near what any algorithm needs.
 */
class LargeJobCostTest {
    private static final int NODES = 32;
    private static final int PER_NODE = 128;
    private static final int RANKS = NODES * PER_NODE;

    private static final double ROUND_MICROS = 2;
    private static final double MESSAGE_MICROS = 0.02;
    private static final double BYTES_PER_MICRO = 12_500;
    private static final double TOLERATED = 5;

    /** The root, a rank that stands for all in the middle of its node, and the last one there. */
    private static final int[] SAMPLED = {0, PER_NODE / 2, PER_NODE - 1};

    private static final int[] WEIGHTS = {1, PER_NODE - 2, 1};

    /** The rounds of waiting on the slowest rank, and what passes the first node's adapter in its busier direction. */
    private static final class Cost {
        long rounds;
        final long[] messages = new long[2];
        final long[] bytes = new long[2];

        double micros() {
            return rounds * ROUND_MICROS
                    + Math.max(messages[0], messages[1]) * MESSAGE_MICROS
                    + Math.max(bytes[0], bytes[1]) / BYTES_PER_MICRO;
        }
    }

    /** The second figure is how many times the call's size must pass the adapter, and the third the largest size. */
    @ParameterizedTest
    @CsvSource({
        "BARRIER, 0, 8",
        "BCAST, 1, 134217728",
        "REDUCE, 1, 134217728",
        "ALLREDUCE, 1.9, 134217728",
        "SCAN, 1, 2097152",
        "EXSCAN, 1, 2097152",
        "REDUCE_SCATTER, 3968, 131072",
        "GATHER, 3968, 524288",
        "SCATTER, 3968, 524288",
        "ALLGATHER, 3968, 524288",
        "ALLGATHERV, 3968, 524288",
        "ALLTOALL, 507904, 131072"
    })
    void theDefaultRulesStayNearTheLeastCost(CollectiveKind kind, double crossings, long largest) {
        List<SimulatedRank> ranks = new ArrayList<>();
        for (int rank : SAMPLED) {
            ranks.add(new SimulatedRank(rank, NODES, PER_NODE));
        }
        List<String> tooSlow = new ArrayList<>();
        for (long bytes = 8; bytes <= largest; bytes *= 4) {
            Cost cost = new Cost();
            for (int index = 0; index < SAMPLED.length; index++) {
                count(plan(ranks.get(index), kind, bytes), WEIGHTS[index], cost);
            }
            double least = Integer.numberOfTrailingZeros(RANKS) * ROUND_MICROS + crossings * bytes / BYTES_PER_MICRO;
            String line = "%s of %d: %d rounds, %d and %d bytes, %.1f times the least"
                    .formatted(kind, bytes, cost.rounds, cost.bytes[0], cost.bytes[1], cost.micros() / least);
            if (cost.micros() > TOLERATED * least) {
                tooSlow.add(line);
            }
            assertThat(cost.rounds).isPositive();
        }
        ranks.forEach(SimulatedRank::close);
        assertThat(tooSlow).isEmpty();
    }

    private static Schedule plan(SimulatedRank rank, CollectiveKind kind, long bytes) {
        boolean isRoot = rank.job.processes().rank == 0;
        CollectiveArguments call = new CollectiveArguments();
        boolean sends = kind != CollectiveKind.BCAST && (isRoot || kind != CollectiveKind.SCATTER);
        boolean receives = isRoot || (kind != CollectiveKind.GATHER && kind != CollectiveKind.REDUCE);
        if (sends && kind.hasSize()) {
            pass(call.send, 1L << 40, bytes, kind.scatters() || kind == CollectiveKind.REDUCE_SCATTER);
        }
        if (receives && kind.hasSize()) {
            pass(call.receive, 2L << 40, bytes, kind.gathers());
        }
        call.set(kind, 0, kind.reduces() ? new PredefinedReduction(Operator.SUM, NumberType.DOUBLE) : null, null);
        call.summarize();
        RankResources resources = new RankResources(
                rank.p2p,
                rank.job.settings(),
                rank.job.notices(),
                new AlgorithmTable(rank.job.settings(), rank.job.notices()),
                CollectiveSettings.parameters(rank.job.settings()));
        return Planner.plan(new CommState(resources, rank.p2p.contexts.world, null), call, null);
    }

    /** The schedule is never run, so no memory lies at the address. */
    private static void pass(BufferArgument argument, long address, long bytes, boolean blockForEach) {
        Memory memory = new Memory().wrapAddress(MemoryKind.NATIVE, address, 1L << 39, null);
        long count = bytes / Double.BYTES;
        argument.set(
                        new Payload().set(memory, 0, new Dense(Double.BYTES), count),
                        count,
                        blockForEach ? RANKS : 1,
                        null)
                .vary(null, null, null);
    }

    /** Follows the branches as a job does that has shared memory. A step in shared memory counts as a round. */
    private static void count(Schedule schedule, int weight, Cost cost) {
        long rounds = 0;
        boolean started = false;
        for (int next = 0; next < schedule.steps.length; ) {
            Step step = schedule.steps[next++];
            if (step instanceof Transfer transfer) {
                started = true;
                if (transfer.peer >= PER_NODE) {
                    cost.messages[transfer.outward ? 0 : 1] += weight;
                    cost.bytes[transfer.outward ? 0 : 1] += weight * transfer.region.bytes();
                }
            } else if (step instanceof SegmentStep || (step instanceof Transfer.End && started)) {
                rounds++;
                started = false;
            } else if (step instanceof Branch jump && !(step instanceof SegmentBranch)) {
                next = jump.otherwise;
            }
        }
        cost.rounds = Math.max(cost.rounds, rounds);
    }
}
