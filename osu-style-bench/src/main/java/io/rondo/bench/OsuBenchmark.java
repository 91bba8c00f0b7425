package io.rondo.bench;

import io.rondo.bench.BenchmarkKind.Family;
import io.rondo.bench.buffer.BufferKind;
import io.rondo.bench.buffer.DevicePool;
import io.rondo.bench.loop.OneSidedLoop.Creation;
import io.rondo.bench.loop.OneSidedLoop.Sync;
import io.rondo.usage.CommandException;
import io.rondo.usage.ParsedOptions;
import io.rondo.usage.Usage;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** A benchmark with the options of its namesake among the OSU Micro-Benchmarks. */
record OsuBenchmark(BenchmarkKind benchmark) implements BenchmarkProgram {
    private static final long MEMORY_LIMIT = 512 << 20;
    private static final int MOST_THREADS = 128;

    @Override
    public Usage usage() {
        boolean pairwise = benchmark.family().isPairwise();
        String name = benchmark.command();
        Usage usage = new Usage(
                name + " [OPTION]..." + (pairwise ? " [H|D H|D]" : ""),
                (benchmark.verb == null ? "" : benchmark.function() + " ") + benchmark.title() + " test."
                        + (pairwise ? " The letters put each side's buffers in host or device memory." : ""),
                "mpirun -np " + (pairwise && !benchmark.hasManyPairs() ? 2 : 4) + " " + name + " -m 8:1M -c");
        usage.option("-m, --message-size [MIN:]MAX", "the range of sizes, which double")
                .option("--sizes LIST", "or these sizes, separated by commas")
                .option("-i, --iterations N", "timed iterations at each size")
                .option("-x, --warmup N", "untimed iterations before them")
                .option("-c, --validation", "check the data that arrives")
                .option("-f, --full", "add the fastest and slowest rank and the iterations")
                .option("-d, --accelerator cuda", "use device memory")
                .option("--pool KIND", "take it from a CUDA memory pool: default or exportable")
                .option("-M, --mem-limit SIZE", "leave out sizes that need a larger buffer (512M for collectives)");
        declareSpecific(usage);
        return CommonOptions.declare(usage, "-z, --tail-lat");
    }

    @Override
    public long run(ParsedOptions arguments, Harness harness) {
        ControlComm control = harness.control();
        BenchmarkOptions options = control.allOrNone(() -> options(arguments, control.size()));
        ResultFormat format = control.allOrNone(() -> new OsuFormat(
                options,
                control.size(),
                arguments.has("full"),
                arguments.choice("print-rate", List.of(0, 1), 1) == 1,
                CommonOptions.extraColumns(arguments)));
        ResultPrinter output = new ResultPrinter(benchmark.command(), arguments, harness, options, format);
        if (benchmark != BenchmarkKind.BARRIER
                && Collections.max(asked(arguments)) > largestAllowed(arguments, control.size())) {
            output.warn("sizes above " + options.largest() + " are left out: their buffers exceed --mem-limit");
        }
        harness.measure(options, output::begin, output::add);
        return output.end();
    }

    BenchmarkOptions options(ParsedOptions arguments, int ranks) {
        BenchmarkOptions options = new BenchmarkOptions(
                benchmark, benchmark == BenchmarkKind.BARRIER ? List.of(0L) : sizes(arguments, ranks));
        List<String> reuse = List.of("single", "multiple");
        options.iterations(arguments.number("iterations", 1, BenchmarkOptions.DEFAULT))
                .skipped(arguments.number("warmup", 0, BenchmarkOptions.DEFAULT))
                .window(
                        arguments.number("window-size", 1, options.window),
                        arguments.choice("buffer-num", reuse, "single").equals("multiple"))
                .validate(arguments.has("validation"))
                .jitWarmUp(CommonOptions.jitWarmUp(arguments));
        options.pairs = arguments.number("pairs", 1, 0);
        options.testCalls = arguments.number("num_test_calls", 0, 0);
        arguments.text("num_threads").ifPresent(threads -> readThreads(threads, options));
        readMemory(arguments, options);
        options.pool = arguments.choice("pool", List.of(DevicePool.values()), DevicePool.NONE);
        if (options.pool != DevicePool.NONE
                && options.leaders != BufferKind.DEVICE
                && options.followers != BufferKind.DEVICE) {
            throw new CommandException("--pool is for device memory; add -d cuda");
        }
        if (benchmark.verb != null) {
            readOneSided(arguments, options);
        }
        return options;
    }

    private void declareSpecific(Usage usage) {
        if (benchmark.family() == Family.BANDWIDTH) {
            usage.option("-W, --window-size N", "messages in flight (64)");
        }
        if (benchmark.verb != null) {
            usage.option("-w, --win-option KIND", "allocate (the default on the host), create or dynamic")
                    .option(
                            "-s, --sync-option KIND",
                            benchmark.isBidirectional()
                                    ? "pscw (the default) or fence"
                                    : "flush (the default), flush_local, lock, lock_all, pscw or fence");
        } else if (benchmark.family().isPairwise()) {
            usage.option("-b, --buffer-num single|multiple", "one buffer for a window, or one for each message");
        }
        if (benchmark.hasManyPairs()) {
            usage.option("-p, --pairs N", "pairs of ranks (half of the ranks)");
        }
        if (benchmark == BenchmarkKind.MBW_MR) {
            usage.option("-R, --print-rate 0|1", "print the message rate (1)");
        }
        if (benchmark == BenchmarkKind.LATENCY_MT) {
            usage.option("-t, --num_threads [SEND:]RECV", "threads on each side (1:2)");
        }
        if (benchmark.family() == Family.OVERLAP) {
            usage.option("-t, --num_test_calls N", "tests of the request during the computation (0)");
        }
    }

    private List<Long> asked(ParsedOptions arguments) {
        SizeRange usual =
                new SizeRange(benchmark.verb != null ? 1 : benchmark.family().smallest, benchmark.family().largest);
        SizeRange range = arguments.text("message-size").map(usual::changedTo).orElse(usual);
        return arguments
                .text("sizes")
                .map(list -> Stream.of(list.split(",", -1))
                        .map(size -> ParsedOptions.asSize("sizes", size))
                        .toList())
                .orElse(range.sizes(2, 0));
    }

    private long largestAllowed(ParsedOptions arguments, int ranks) {
        return benchmark.family().isPairwise()
                ? arguments.size("mem-limit", Long.MAX_VALUE)
                : arguments.size("mem-limit", MEMORY_LIMIT)
                        / benchmark.collective().blocks(ranks);
    }

    private List<Long> sizes(ParsedOptions arguments, int ranks) {
        List<Long> asked = asked(arguments);
        if (Collections.max(asked) > Integer.MAX_VALUE) {
            throw new CommandException("the largest size must be below 2G; alltoall_perf and its like go further");
        }
        long largest = largestAllowed(arguments, ranks);
        if (Collections.min(asked) > largest) {
            throw new CommandException("even the smallest size needs a larger buffer than --mem-limit allows");
        }
        int unit = benchmark.element().bytes();
        List<Long> sizes = asked.stream()
                .filter(size -> size <= largest && (unit == 1 || size >= unit))
                .map(size -> size - size % unit)
                .toList();
        if (sizes.isEmpty()) {
            throw new CommandException("a reduction needs a size of at least " + unit + " bytes");
        }
        return sizes;
    }

    /** Only ordinary host memory can be allocated for a window. */
    private void readOneSided(ParsedOptions arguments, BenchmarkOptions options) {
        List<Sync> syncs = Stream.of(Sync.values())
                .filter(sync -> sync.isActive() || !benchmark.isBidirectional())
                .toList();
        options.sync = arguments.choice("sync-option", syncs, syncs.get(0));
        options.creation = arguments.choice("win-option", List.of(Creation.values()), Creation.ALLOCATE);
        options.bufferPerMessage = true;
        boolean usesCuda = Stream.of(options.leaders, options.followers)
                .anyMatch(kind -> kind == BufferKind.DEVICE || kind == BufferKind.PINNED);
        if (usesCuda && options.creation == Creation.ALLOCATE) {
            options.creation = Creation.CREATE;
        }
    }

    private static void readThreads(String text, BenchmarkOptions options) {
        int colon = text.indexOf(':');
        options.receiverThreads = ParsedOptions.asNumber("num_threads", text.substring(colon + 1), 1);
        options.senderThreads = colon < 0 ? 1 : ParsedOptions.asNumber("num_threads", text.substring(0, colon), 1);
        if (Math.max(options.senderThreads, options.receiverThreads) > MOST_THREADS) {
            throw ParsedOptions.invalid("num_threads", text, "at most " + MOST_THREADS + " threads on a side");
        }
    }

    private void readMemory(ParsedOptions arguments, BenchmarkOptions options) {
        boolean cuda = !arguments.choice("accelerator", List.of("cuda"), "").isEmpty();
        BufferKind chosen = CommonOptions.memory(arguments, BufferKind.DIRECT);
        List<String> sides = arguments.operands();
        if (sides.isEmpty()) {
            BufferKind both = cuda ? BufferKind.DEVICE : chosen;
            options.memory(both, both);
            return;
        }
        String given = String.join(" ", sides);
        if (!benchmark.family().isPairwise()) {
            throw new CommandException("unexpected '" + given + "'; a collective takes -d cuda for device memory");
        }
        if (!given.matches("[HD] [HD]") || sides.size() != 2) {
            throw new CommandException("the buffers are H H, H D, D H or D D, not '" + given + "'");
        }
        BufferKind host = chosen == BufferKind.DEVICE ? BufferKind.DIRECT : chosen;
        options.memory(
                given.startsWith("D") ? BufferKind.DEVICE : host, given.endsWith("D") ? BufferKind.DEVICE : host);
    }
}
