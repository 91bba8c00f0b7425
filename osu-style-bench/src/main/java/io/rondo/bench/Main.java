package io.rondo.bench;

import io.rondo.config.Spelling;
import io.rondo.usage.Arguments;
import io.rondo.usage.Refusal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import mpi.MPI;

/** One rank of the benchmark that the first argument names; with none, a list of them. Only rank 0 prints. */
public final class Main {
    private static final int WRONG_DATA = 1;
    static final int REFUSED = 2;

    private Main() {}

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
        // Bad input is judged after Init, when one rank can speak for the job and all can leave in order.
        int status = run(name, words, tools(initNanos), new Harness(MPI.COMM_WORLD));
        MPI.Finalize();
        System.exit(status);
    }

    static Map<String, Tool> tools(long initNanos) {
        Map<String, Tool> tools = new LinkedHashMap<>();
        for (Benchmark benchmark : Benchmark.values()) {
            tools.put(benchmark.command(), new OsuTool(benchmark));
        }
        tools.put("osu_init", new InitTool(initNanos));
        for (NcclTool tool : List.of(
                new NcclTool("all_reduce_perf", Benchmark.ALLREDUCE),
                new NcclTool("all_gather_perf", Benchmark.ALLGATHER),
                new NcclTool("reduce_scatter_perf", Benchmark.REDUCE_SCATTER_BLOCK),
                new NcclTool("alltoall_perf", Benchmark.ALLTOALL),
                new NcclTool("sendrecv_perf", Benchmark.SENDRECV))) {
            tools.put(tool.command(), tool);
        }
        tools.put(GoodputTool.COMMAND, new GoodputTool());
        return tools;
    }

    /** Returns the exit status. */
    static int run(String name, List<String> words, Map<String, Tool> tools, Harness harness) {
        Team team = harness.team();
        try {
            Tool tool = team.together(() -> find(name, tools));
            Arguments arguments = team.together(() -> tool.usage().parse(words));
            if (arguments.has("help")) {
                System.out.print(team.rank() == 0 ? tool.usage().help() : "");
                return 0;
            }
            long wrong = tool.run(arguments, harness);
            return wrong == 0 ? 0 : fail(team, name + ": validation failed: " + wrong + " wrong elements", WRONG_DATA);
        } catch (Refusal e) {
            return fail(team, name + ": " + e.getMessage(), REFUSED);
        }
    }

    private static Tool find(String name, Map<String, Tool> tools) {
        Tool tool = tools.get(name);
        if (tool == null) {
            throw new Refusal("no such benchmark; is it " + Spelling.nearest(name, tools.keySet()) + "?");
        }
        return tool;
    }

    static int fail(Team team, String message, int status) {
        if (team.rank() == 0) {
            System.err.println(message);
        }
        // A launcher ends the job when the first rank fails, so none may leave before the message is out.
        team.comm().barrier();
        return status;
    }
}
