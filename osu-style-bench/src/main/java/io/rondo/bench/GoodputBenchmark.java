package io.rondo.bench;

import io.rondo.bench.buffer.ElementType;
import io.rondo.usage.ParsedOptions;
import io.rondo.usage.Usage;
import java.util.Collections;
import java.util.List;

/** Allreduces one tensor again and again, and shows each job by itself, as training would feel it. */
final class GoodputBenchmark implements BenchmarkProgram {
    static final String COMMAND = "allreduce_benchmark";

    @Override
    public Usage usage() {
        return CommonOptions.declare(
                new Usage(
                                COMMAND + " [OPTION]...",
                                "Duration and goodput of each allreduce of one tensor, on the GPU if every rank has one.",
                                "mpirun -np 4 " + COMMAND + " --tensor-numel=16777216 --tensor-type=float")
                        .option("--tensor-numel N", "elements in the tensor (16M)")
                        .option("--tensor-type float|int32", "their type (float)")
                        .option("--num-jobs N", "timed allreduces (10)")
                        .option("--num-warmup-jobs N", "untimed ones before them (5)")
                        .option("--verify 0|1", "check the result of each job (1)"),
                "-z, --tail-lat");
    }

    @Override
    public long run(ParsedOptions arguments, Harness harness) {
        int warmUpJobs = arguments.number("num-warmup-jobs", 0, 5);
        BenchmarkOptions options = harness.control().allOrNone(() -> options(arguments, warmUpJobs));
        BufferCapacity capacity = new BufferCapacity(harness, arguments, options);
        capacity.fitting();
        options.memory(capacity.kind, capacity.kind);
        GoodputFormat format =
                new GoodputFormat(options, warmUpJobs, harness.control().size(), CommonOptions.extraColumns(arguments));
        ResultPrinter output = new ResultPrinter(COMMAND, arguments, harness, options, format);
        harness.measure(options, output::begin, result -> {
            if (format.admit(result)) {
                output.add(result);
            }
        });
        return output.end();
    }

    /** Each job is a size of its own, with one iteration. */
    private static BenchmarkOptions options(ParsedOptions arguments, int warmUpJobs) {
        arguments.refuseOperands();
        long elements = arguments.size("tensor-numel", 16 << 20);
        if (elements == 0) {
            throw ParsedOptions.invalid("tensor-numel", "0", "at least one element");
        }
        int jobs = warmUpJobs + arguments.number("num-jobs", 1, 10);
        BenchmarkOptions options = new BenchmarkOptions(
                        BenchmarkKind.ALLREDUCE, Collections.nCopies(jobs, elements * Float.BYTES))
                .iterations(1)
                .skipped(0)
                .validate(arguments.choice("verify", List.of(0, 1), 1) == 1)
                .jitWarmUp(CommonOptions.jitWarmUp(arguments));
        options.element =
                arguments.choice("tensor-type", List.of(ElementType.FLOAT, ElementType.INT), ElementType.FLOAT);
        return options;
    }
}
