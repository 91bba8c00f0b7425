package io.rondo.bench;

import io.rondo.config.Spelling;
import io.rondo.usage.CommandException;
import io.rondo.usage.ParsedOptions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import mpi.MPI;

/** One rank of the benchmark that the first argument names; with none, a list of them. Only rank 0 prints. */
public final class BenchmarkMain {
    private static final int WRONG_DATA = 1;
    static final int REFUSED = 2;

    private BenchmarkMain() {}

    public static void main(String[] args) {
        if (args.length == 0) {
            tools(0).keySet().forEach(System.out::println);
            return;
        }
        String name = args[0];
        List<String> words = List.of(args).subList(1, args.length);
        long start = System.nanoTime();
        MPI.InitThread(args, name.equals("osu_latency_mt") ? MPI.THREAD_MULTIPLE : MPI.THREAD_SINGLE);
        long initNanos = System.nanoTime() - start;
        // Options are checked after Init, so that only rank 0 reports a mistake and all ranks finalize.
        int status = run(name, words, tools(initNanos), new Harness(MPI.COMM_WORLD));
        MPI.Finalize();
        System.exit(status);
    }

    static Map<String, BenchmarkProgram> tools(long initNanos) {
        Map<String, BenchmarkProgram> tools = new LinkedHashMap<>();
        for (BenchmarkKind benchmark : BenchmarkKind.values()) {
            tools.put(benchmark.command(), new OsuBenchmark(benchmark));
        }
        tools.put("osu_init", new InitBenchmark(initNanos));
        for (NcclBenchmark tool : List.of(
                new NcclBenchmark("all_reduce_perf", BenchmarkKind.ALLREDUCE),
                new NcclBenchmark("broadcast_perf", BenchmarkKind.BCAST),
                new NcclBenchmark("reduce_perf", BenchmarkKind.REDUCE),
                new NcclBenchmark("all_gather_perf", BenchmarkKind.ALLGATHER),
                new NcclBenchmark("reduce_scatter_perf", BenchmarkKind.REDUCE_SCATTER_BLOCK),
                new NcclBenchmark("alltoall_perf", BenchmarkKind.ALLTOALL),
                new NcclBenchmark("sendrecv_perf", BenchmarkKind.SENDRECV))) {
            tools.put(tool.command(), tool);
        }
        tools.put(GoodputBenchmark.COMMAND, new GoodputBenchmark());
        return tools;
    }

    /** Returns the exit status. */
    static int run(String name, List<String> words, Map<String, BenchmarkProgram> tools, Harness harness) {
        ControlComm control = harness.control();
        try {
            BenchmarkProgram tool = control.allOrNone(() -> find(name, tools));
            ParsedOptions arguments = control.allOrNone(() -> tool.usage().parse(words));
            if (arguments.has("help")) {
                System.out.print(control.rank() == 0 ? tool.usage().help() : "");
                return 0;
            }
            long wrong = tool.run(arguments, harness);
            return wrong == 0
                    ? 0
                    : fail(control, name + ": validation failed: " + wrong + " wrong elements", WRONG_DATA);
        } catch (CommandException e) {
            return fail(control, name + ": " + e.getMessage(), REFUSED);
        }
    }

    private static BenchmarkProgram find(String name, Map<String, BenchmarkProgram> tools) {
        BenchmarkProgram tool = tools.get(name);
        if (tool == null) {
            throw new CommandException("no such benchmark; is it " + Spelling.nearest(name, tools.keySet()) + "?");
        }
        return tool;
    }

    static int fail(ControlComm control, String message, int status) {
        if (control.rank() == 0) {
            System.err.println(message);
        }
        // A launcher ends the job when the first rank fails, so none may leave before the message is out.
        control.comm().barrier();
        return status;
    }
}
