package io.rondo.bench;

import io.rondo.bench.buffer.ElementType;
import io.rondo.bench.buffer.ReductionPattern.Operator;
import io.rondo.bench.loop.CollectiveOperands;
import io.rondo.bench.loop.CollectiveOperands.Call;
import io.rondo.bench.loop.CollectiveOperation;
import io.rondo.usage.CommandException;
import io.rondo.usage.ParsedOptions;
import io.rondo.usage.Usage;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** A collective with the options of nccl-tests. A size is that of the larger buffer, not of one rank's block. */
record NcclBenchmark(String command, BenchmarkKind benchmark) implements BenchmarkProgram {
    private static final long USUAL_SIZE = 32 << 20;
    private static final int MOST_SIZES = 100_000;

    /** Options of nccl-tests that concern NCCL or its harness alone. They are accepted, so that a pasted line runs. */
    private static final List<String> IGNORED = List.of(
            "-p, --parallel_init",
            "-y, --stream_null",
            "-T, --timeout",
            "-G, --cudagraph",
            "-C, --report_cputime",
            "-R, --local_register",
            "-S, --report_timestamps",
            "-x, --cta_policy",
            "-M, --memory_report");

    /** Values that MPI lacks or spells otherwise, and what runs in their place. */
    private static final Map<String, String> SUBSTITUTES = Map.of(
            "uint8", "int8", "uint32", "int32", "uint64", "int64", "f8e4m3", "int8", "f8e5m2", "int8", "avg", "sum",
            "mulsum", "sum");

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
                .option("-m, --agg_iters N", "operations in an iteration; the time is that of one (1)")
                .option("-N, --run_cycles N", "how often to go through the sizes; 0 for ever (1)")
                .option("-z, --blocking 0|1", "separate the operations by an untimed barrier (0)")
                .option("-a, --average 0|1|2|3", "the time of rank 0, or the ranks' mean, least or most (1)")
                .option("-c, --check 0|1", "count the wrong elements (1)")
                .option("-d, --datatype TYPE", "int8, int32, int64, half, float, double, bfloat16 or all (float)")
                .option("-o, --op sum|prod|max|min|all", "the reduction (sum)")
                .option("-r, --root RANK|all", "the root of broadcast_perf and reduce_perf (0)")
                .option("-g, --ngpus 1", "GPUs for each rank")
                .option("-t, --nthreads 1", "threads for each rank");
        IGNORED.forEach(form -> usage.option(form + " N", "ignored"));
        return CommonOptions.declare(usage, "--tail-lat");
    }

    @Override
    public long run(ParsedOptions arguments, Harness harness) {
        ControlComm control = harness.control();
        Set<String> warnings = new LinkedHashSet<>();
        List<BenchmarkOptions> runs = new ArrayList<>();
        for (Call call : control.allOrNone(() -> calls(arguments, control.size(), warnings))) {
            List<Long> asked = blockSizes(arguments, control.size(), call.element());
            BufferCapacity capacity = new BufferCapacity(harness, arguments, options(arguments, call, asked));
            BenchmarkOptions options =
                    options(arguments, call, capacity.fitting()).memory(capacity.kind, capacity.kind);
            if (options.sizes.size() < asked.size()) {
                long total = options.largest() * call.collective().blocks(control.size());
                warnings.add("--maxbytes is reduced to " + total + ": " + capacity.shortfall());
            }
            runs.add(options);
        }
        NcclFormat format = new NcclFormat(
                command,
                runs.get(0),
                RunEnvironment.places(harness),
                shownTime(arguments),
                CommonOptions.extraColumns(arguments));
        ResultPrinter output = new ResultPrinter(command, arguments, harness, runs.get(0), format);
        warnings.forEach(output::warn);
        for (BenchmarkOptions options : runs) {
            harness.measureBothForms(
                    options, output::begin, (apart, inPlace) -> output.add(format.join(options, apart, inPlace)));
        }
        return output.end();
    }

    /** Every combination of the types, operators and roots that were asked for. */
    List<Call> calls(ParsedOptions arguments, int ranks, Set<String> warnings) {
        for (String form : IGNORED) {
            String name = form.substring(form.indexOf("--") + 2);
            if (arguments.number(name, 0, 0) > 0) {
                warnings.add("--" + name + " has no counterpart here, and is ignored");
            }
        }
        CollectiveOperation collective = benchmark.collective();
        List<ElementType> types = chosen(arguments, "datatype", "float", List.of(ElementType.values()), warnings);
        List<Operator> operators = collective.reduces()
                ? chosen(arguments, "op", "sum", List.of(Operator.values()), warnings)
                : List.of(Operator.SUM);
        List<Call> calls = new ArrayList<>();
        for (ElementType type : types) {
            for (Operator operator : operators) {
                roots(arguments, ranks).forEach(root -> calls.add(new Call(collective, type, operator, root)));
            }
        }
        return calls;
    }

    private IntStream roots(ParsedOptions arguments, int ranks) {
        String text = benchmark.collective().isRooted() ? arguments.text("root").orElse("0") : "0";
        if (text.equals("all") || text.equals("-1")) {
            return IntStream.range(0, ranks);
        }
        if (ParsedOptions.asNumber("root", text, 0) >= ranks) {
            throw ParsedOptions.invalid("root", text, "all, or a rank below " + ranks);
        }
        return IntStream.of(Integer.parseInt(text));
    }

    private static <T> List<T> chosen(
            ParsedOptions arguments, String option, String usual, List<T> all, Set<String> warnings) {
        String asked = arguments.text(option).orElse(usual);
        String text = SUBSTITUTES.getOrDefault(asked, asked);
        if (!text.equals(asked)) {
            warnings.add("package mpi has no " + asked + ", so " + text + " runs in its place");
        }
        return text.equals("all") ? all : List.of(ParsedOptions.asChoice(option, text, all));
    }

    private static ToDoubleFunction<Timing> shownTime(ParsedOptions arguments) {
        return switch (arguments.choice("average", List.of(0, 1, 2, 3), 1)) {
            case 2 -> Timing::min;
            case 3 -> Timing::max;
            default -> Timing::mean;
        };
    }

    BenchmarkOptions options(ParsedOptions arguments, Call call, List<Long> sizes) {
        requireOnePerRank(arguments, "ngpus");
        requireOnePerRank(arguments, "nthreads");
        long operations = (long) arguments.number("iters", 1, 20) * arguments.number("agg_iters", 1, 1);
        BenchmarkOptions options = new BenchmarkOptions(benchmark, sizes)
                .iterations(ParsedOptions.asNumber("iters times --agg_iters", Long.toString(operations), 1))
                .skipped(arguments.number("warmup_iters", 0, 5))
                .validate(arguments.number("check", 0, 1) > 0)
                .jitWarmUp(CommonOptions.jitWarmUp(arguments));
        options.element = call.element();
        options.operator = call.operator();
        options.root = call.root();
        options.cycles = arguments.number("run_cycles", 0, 1);
        options.backToBack = arguments.number("blocking", 0, 0) == 0;
        options.rankZeroTimes = arguments.number("average", 0, 1) == 0;
        return options;
    }

    List<Long> blockSizes(ParsedOptions arguments, int ranks, ElementType type) {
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
                .map(total -> inWholeElements(total / collective.blocks(ranks), type.bytes()))
                .distinct()
                .toList();
    }

    private static long inWholeElements(long bytes, int unit) {
        return bytes - bytes % (bytes / unit > Integer.MAX_VALUE ? CollectiveOperands.WIDE_BYTES : unit);
    }

    private static void requireOnePerRank(ParsedOptions arguments, String option) {
        if (arguments.number(option, 1, 1) != 1) {
            throw new CommandException("--" + option + " must be 1; start a rank for each GPU, with -np");
        }
    }
}
