package io.rondo.bench;

import io.rondo.bench.buffer.Allocator;
import io.rondo.bench.buffer.Placement;
import io.rondo.bench.buffer.Storage;
import io.rondo.bench.loop.BlockingCollective;
import io.rondo.bench.loop.Burst;
import io.rondo.bench.loop.Collective;
import io.rondo.bench.loop.Idle;
import io.rondo.bench.loop.Loop;
import io.rondo.bench.loop.OneWayStream;
import io.rondo.bench.loop.Operands;
import io.rondo.bench.loop.Overlap;
import io.rondo.bench.loop.Pair;
import io.rondo.bench.loop.PingPong;
import io.rondo.bench.loop.ThreadedPingPong;
import io.rondo.bench.loop.TwoWayStream;
import io.rondo.usage.Refusal;
import mpi.Comm;

/** Builds this rank's loop for a plan, with its buffers. It sends nothing, so one rank may fail alone. */
final class LoopFactory {
    private final Comm comm;
    private final int rank;
    private final int ranks;
    private final Allocator allocator;
    private final Plan plan;
    private final Pair pair;

    LoopFactory(Team team, Allocator allocator, Plan plan) {
        this.comm = team.comm();
        this.rank = team.rank();
        this.ranks = team.size();
        this.allocator = allocator;
        this.plan = plan;
        this.pair = new Pair(rank, plan.pairsAmong(ranks));
    }

    Loop create() {
        if (!plan.benchmark.family().isPairwise()) {
            return collective();
        }
        checkRanks();
        if (!pair.takesPart()) {
            return new Idle();
        }
        return switch (plan.benchmark) {
            case BW, MBW_MR -> new OneWayStream(comm, pair, burst(), buffer(OneWayStream.ACKNOWLEDGEMENT_BYTES));
            case BIBW -> new TwoWayStream(comm, pair, burst(), burst());
            case LATENCY_MT ->
                new ThreadedPingPong(
                        this::pingPong,
                        pair.leads() ? plan.senderThreads : plan.receiverThreads,
                        Math.max(plan.senderThreads, plan.receiverThreads));
            default -> pingPong();
        };
    }

    private void checkRanks() {
        if (!plan.benchmark.hasManyPairs() && ranks != 2) {
            throw new Refusal("needs exactly 2 ranks, and this job has " + ranks + "; start it with -np 2");
        }
        long needed = 2L * Math.max(1, pair.pairs());
        if (ranks < needed) {
            throw new Refusal("needs at least " + needed + " ranks, and this job has " + ranks);
        }
    }

    private PingPong pingPong() {
        return new PingPong(comm, pair, () -> buffer(plan.largest()));
    }

    private Burst burst() {
        return new Burst(plan.window, plan.bufferPerMessage || plan.validate, () -> buffer(plan.largest()));
    }

    private Loop collective() {
        Collective collective = plan.benchmark.collective();
        long block = plan.largest();
        Storage in = buffer(block * collective.receiveBlocks(ranks));
        Storage out = buffer(block * collective.sendBlocks(ranks));
        Operands operands = new Operands(collective, rank, ranks, plan.element, out, in);
        return plan.benchmark.family() == Family.OVERLAP
                ? new Overlap(comm, operands)
                : new BlockingCollective(comm, operands, plan.backToBack);
    }

    private Storage buffer(long bytes) {
        Placement placement = plan.benchmark.family().isPairwise() && !pair.leads() ? plan.followers : plan.leaders;
        return allocator.allocate(placement, plan.element, bytes);
    }
}
