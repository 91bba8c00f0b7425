package io.rondo.bench;

import io.rondo.bench.BenchmarkKind.Family;
import io.rondo.bench.buffer.BufferAllocator;
import io.rondo.bench.buffer.BufferKind;
import io.rondo.bench.buffer.MessageBuffer;
import io.rondo.bench.loop.BandwidthLoop;
import io.rondo.bench.loop.BidirectionalLoop;
import io.rondo.bench.loop.BlockingCollectiveLoop;
import io.rondo.bench.loop.CollectiveOperands;
import io.rondo.bench.loop.CollectiveOperation;
import io.rondo.bench.loop.IdleLoop;
import io.rondo.bench.loop.MessageWindow;
import io.rondo.bench.loop.OneSidedLoop;
import io.rondo.bench.loop.OneSidedLoop.Traffic;
import io.rondo.bench.loop.OverlapLoop;
import io.rondo.bench.loop.PingPong;
import io.rondo.bench.loop.RankPair;
import io.rondo.bench.loop.ThreadedPingPong;
import io.rondo.bench.loop.TimedLoop;
import io.rondo.usage.CommandException;
import mpi.Comm;

/** Builds this rank's loop for a benchmark's options, with its buffers. It sends nothing, so one rank may fail alone. */
final class LoopFactory {
    private final Comm comm;
    private final int rank;
    private final int ranks;
    private final BufferAllocator allocator;
    private final BenchmarkOptions options;
    private final RankPair pair;

    LoopFactory(ControlComm control, BufferAllocator allocator, BenchmarkOptions options) {
        this.comm = control.comm();
        this.rank = control.rank();
        this.ranks = control.size();
        this.allocator = allocator;
        this.options = options;
        this.pair = new RankPair(rank, options.pairsAmong(ranks));
    }

    TimedLoop create() {
        if (!options.benchmark.family().isPairwise()) {
            return collective();
        }
        checkRanks();
        if (!pair.takesPart()) {
            return new IdleLoop();
        } else if (options.benchmark.verb != null) {
            return oneSided(options.benchmark.verb);
        }
        return switch (options.benchmark) {
            case BW, MBW_MR -> new BandwidthLoop(comm, pair, window(), buffer(BandwidthLoop.ACKNOWLEDGEMENT_BYTES));
            case BIBW -> new BidirectionalLoop(comm, pair, window(), window());
            case LATENCY_MT ->
                new ThreadedPingPong(
                        this::pingPong,
                        pair.leads() ? options.senderThreads : options.receiverThreads,
                        Math.max(options.senderThreads, options.receiverThreads));
            default -> pingPong();
        };
    }

    private void checkRanks() {
        if (!options.benchmark.hasManyPairs() && ranks != 2) {
            throw new CommandException("needs exactly 2 ranks, and this job has " + ranks + "; start it with -np 2");
        }
        long needed = 2L * Math.max(1, pair.pairs());
        if (ranks < needed) {
            throw new CommandException("needs at least " + needed + " ranks, and this job has " + ranks);
        }
    }

    private TimedLoop oneSided(OneSidedLoop.Verb verb) {
        boolean streams = options.benchmark.family() == Family.BANDWIDTH;
        int accesses = streams ? options.window : 1;
        if (options.largest() * accesses >= Integer.MAX_VALUE) {
            throw new CommandException("the window would reach 2G; choose smaller sizes, or fewer accesses with -W");
        }
        Traffic traffic =
                options.benchmark.isBidirectional() ? Traffic.TWO_STREAMS : streams ? Traffic.STREAM : Traffic.ONE;
        return new OneSidedLoop(
                comm,
                new OneSidedLoop.Plan(verb, options.creation, options.sync, traffic, accesses, options.largest()),
                this::buffer);
    }

    private PingPong pingPong() {
        return new PingPong(comm, pair, () -> buffer(options.largest()));
    }

    private MessageWindow window() {
        return new MessageWindow(
                options.window, options.bufferPerMessage || options.validate, () -> buffer(options.largest()));
    }

    private TimedLoop collective() {
        CollectiveOperation collective = options.benchmark.collective();
        long block = options.largest();
        MessageBuffer in = buffer(block * collective.receiveBlocks(ranks));
        MessageBuffer out = buffer(block * collective.sendBlocks(ranks));
        CollectiveOperands operands = new CollectiveOperands(
                new CollectiveOperands.Call(collective, options.element, options.operator, options.root),
                rank,
                ranks,
                out,
                in);
        return options.benchmark.family() == Family.OVERLAP
                ? new OverlapLoop(comm, operands)
                : new BlockingCollectiveLoop(comm, operands, options.backToBack);
    }

    private MessageBuffer buffer(long bytes) {
        BufferKind kind =
                options.benchmark.family().isPairwise() && !pair.leads() ? options.followers : options.leaders;
        return allocator.allocate(kind, options.element, bytes, options.pool);
    }
}
