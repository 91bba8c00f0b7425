package io.rondo.bench;

import io.rondo.bench.buffer.ElementType;
import io.rondo.bench.loop.CollectiveOperands;
import io.rondo.bench.loop.CollectiveOperation;
import io.rondo.usage.CommandException;
import io.rondo.usage.ParsedOptions;
import io.rondo.usage.Usage;
import java.util.List;

/** A collective with the options of nccl-tests. A size is that of the larger buffer, not of one rank's block. */
record NcclBenchmark(String command, BenchmarkKind benchmark) implements BenchmarkProgram {
    private static final long USUAL_SIZE = 32 << 20;
    private static final int MOST_SIZES = 100_000;

    @Override
    public Usage usage() {
        Usage usage = new Usage(
                        command + " [OPTION]...",
                        "Time and bandwidth in the manner of nccl-tests, on the GPU if every rank has one.",
                        "mpirun -np 2 " + command + " --minbytes=64M --maxbytes=1G --stepfactor=2 --iters=20")
                .option("-b, --minbytes SIZE", "the smallest size (32M)")
                .option("-e, --maxbytes SIZE", "the largest size (32M); reduced if it does not fit")
                .option("-i, --stepbytes SIZE", "add this from one size to the next (1M)")
                .option("-f, --stepfactor N", "or multiply by this")
                .option("-n, --iters N", "timed iterations (20)")
                .option("-w, --warmup_iters N", "untimed iterations before them (5)")
                .option("-c, --check 0|1", "count the wrong elements (1)")
                .option("-d, --datatype float|int32", "the type of the elements (float)")
                .option("-o, --op sum", "the reduction")
                .option("-g, --ngpus 1", "GPUs for each rank")
                .option("-t, --nthreads 1", "threads for each rank");
        return CommonOptions.declare(usage);
    }

    @Override
    public long run(ParsedOptions arguments, Harness harness) {
        ControlComm control = harness.control();
        List<Long> asked = control.allOrNone(() -> blockSizes(arguments, control.size()));
        BufferCapacity capacity = new BufferCapacity(harness, arguments, options(arguments, asked));
        List<Long> sizes = capacity.fitting();
        BenchmarkOptions options = options(arguments, sizes).memory(capacity.kind, capacity.kind);
        NcclFormat format =
                new NcclFormat(options, RunEnvironment.places(harness), CommonOptions.extraColumns(arguments));
        ResultPrinter output = new ResultPrinter(command, arguments, harness, options, format);
        if (sizes.size() < asked.size()) {
            output.warn(
                    "--maxbytes is reduced to " + format.totalBytes(options.largest()) + ": " + capacity.shortfall());
        }
        harness.measureBothForms(options, output::begin, (apart, inPlace) -> output.add(format.join(apart, inPlace)));
        return output.end();
    }

    private BenchmarkOptions options(ParsedOptions arguments, List<Long> sizes) {
        requireOnePerRank(arguments, "ngpus");
        requireOnePerRank(arguments, "nthreads");
        arguments.choice("op", List.of("sum"), "sum");
        BenchmarkOptions options = new BenchmarkOptions(benchmark, sizes)
                .iterations(arguments.number("iters", 1, 20))
                .skipped(arguments.number("warmup_iters", 0, 5))
                .validate(arguments.number("check", 0, 1) > 0)
                .jitWarmUp(CommonOptions.jitWarmUp(arguments));
        options.element = element(arguments, "datatype");
        options.backToBack = true;
        return options;
    }

    static ElementType element(ParsedOptions arguments, String option) {
        return arguments.choice(option, List.of(ElementType.FLOAT, ElementType.INT), ElementType.FLOAT);
    }

    List<Long> blockSizes(ParsedOptions arguments, int ranks) {
        arguments.refuseOperands();
        long max = arguments.size("maxbytes", Math.max(USUAL_SIZE, arguments.size("minbytes", 0)));
        SizeRange range = new SizeRange(arguments.size("minbytes", Math.min(USUAL_SIZE, max)), max);
        int factor = arguments.number("stepfactor", 1, 1);
        long step = factor > 1 ? 0 : arguments.size("stepbytes", 1 << 20);
        if (factor == 1 && (range.max() - range.min()) / Math.max(1, step) > MOST_SIZES) {
            throw new CommandException(
                    "that is more than " + MOST_SIZES + " sizes; use --stepfactor or larger --stepbytes");
        }
        CollectiveOperation collective = benchmark.collective();
        return range.sizes(factor, factor > 1 ? 0 : Math.max(1, step)).stream()
                .map(total -> inWholeElements(total / collective.blocks(ranks)))
                .distinct()
                .toList();
    }

    private static long inWholeElements(long bytes) {
        return bytes - bytes % (bytes / Float.BYTES > Integer.MAX_VALUE ? CollectiveOperands.WIDE_BYTES : Float.BYTES);
    }

    private static void requireOnePerRank(ParsedOptions arguments, String option) {
        if (arguments.number(option, 1, 1) != 1) {
            throw new CommandException("--" + option + " must be 1; start a rank for each GPU, with -np");
        }
    }
}
