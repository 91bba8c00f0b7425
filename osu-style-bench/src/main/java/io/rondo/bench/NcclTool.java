package io.rondo.bench;

import io.rondo.bench.buffer.ElementType;
import io.rondo.bench.loop.Collective;
import io.rondo.bench.loop.Operands;
import io.rondo.usage.Arguments;
import io.rondo.usage.Refusal;
import io.rondo.usage.Usage;
import java.util.List;

/** A collective with the options of nccl-tests. A size is that of the larger buffer, not of one rank's block. */
record NcclTool(String command, Benchmark benchmark) implements Tool {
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
    public long run(Arguments arguments, Harness harness) {
        Team team = harness.team();
        List<Long> asked = team.together(() -> blockSizes(arguments, team.size()));
        Capacity capacity = new Capacity(harness, arguments, plan(arguments, asked));
        List<Long> sizes = capacity.fitting();
        Plan plan = plan(arguments, sizes).memory(capacity.placement, capacity.placement);
        NcclLayout layout = new NcclLayout(plan, Environment.places(harness), CommonOptions.extraColumns(arguments));
        Output output = new Output(command, arguments, harness, plan, layout);
        if (sizes.size() < asked.size()) {
            output.warn("--maxbytes is reduced to " + layout.totalBytes(plan.largest()) + ": " + capacity.shortfall());
        }
        harness.measureBothForms(plan, output::begin, (apart, inPlace) -> output.add(layout.join(apart, inPlace)));
        return output.end();
    }

    private Plan plan(Arguments arguments, List<Long> sizes) {
        requireOnePerRank(arguments, "ngpus");
        requireOnePerRank(arguments, "nthreads");
        arguments.choice("op", List.of("sum"), "sum");
        Plan plan = new Plan(benchmark, sizes)
                .iterations(arguments.number("iters", 1, 20))
                .skipped(arguments.number("warmup_iters", 0, 5))
                .validate(arguments.number("check", 0, 1) > 0)
                .jitWarmUp(CommonOptions.jitWarmUp(arguments));
        plan.element = element(arguments, "datatype");
        plan.backToBack = true;
        return plan;
    }

    static ElementType element(Arguments arguments, String option) {
        return arguments.choice(option, List.of(ElementType.FLOAT, ElementType.INT), ElementType.FLOAT);
    }

    List<Long> blockSizes(Arguments arguments, int ranks) {
        arguments.refuseOperands();
        long max = arguments.size("maxbytes", Math.max(USUAL_SIZE, arguments.size("minbytes", 0)));
        SizeRange range = new SizeRange(arguments.size("minbytes", Math.min(USUAL_SIZE, max)), max);
        int factor = arguments.number("stepfactor", 1, 1);
        long step = factor > 1 ? 0 : arguments.size("stepbytes", 1 << 20);
        if (factor == 1 && (range.max() - range.min()) / Math.max(1, step) > MOST_SIZES) {
            throw new Refusal("that is more than " + MOST_SIZES + " sizes; use --stepfactor or larger --stepbytes");
        }
        Collective collective = benchmark.collective();
        return range.sizes(factor, factor > 1 ? 0 : Math.max(1, step)).stream()
                .map(total -> inWholeElements(total / collective.blocks(ranks)))
                .distinct()
                .toList();
    }

    private static long inWholeElements(long bytes) {
        return bytes - bytes % (bytes / Float.BYTES > Integer.MAX_VALUE ? Operands.WIDE_BYTES : Float.BYTES);
    }

    private static void requireOnePerRank(Arguments arguments, String option) {
        if (arguments.number(option, 1, 1) != 1) {
            throw new Refusal("--" + option + " must be 1; start a rank for each GPU, with -np");
        }
    }
}
