package io.rondo.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import mpi.MPI;

/** Runs many benchmark commands in one job, which spares a JVM's start for each. Arguments name the memory. */
final class EveryBenchmark {
    private static final Map<String, BenchmarkProgram> TOOLS = BenchmarkMain.tools(0);
    private static final List<String> FOR_TWO = List.of(
            "osu_latency",
            "osu_bw",
            "osu_bibw",
            "osu_latency_mt",
            "osu_put_latency",
            "osu_get_latency",
            "osu_acc_latency",
            "osu_put_bw",
            "osu_get_bw",
            "osu_put_bibw");

    private EveryBenchmark() {}

    public static void main(String[] arguments) {
        MPI.InitThread(arguments, MPI.THREAD_MULTIPLE);
        Harness harness = new Harness(MPI.COMM_WORLD);
        boolean two = MPI.COMM_WORLD.getSize() == 2;
        for (String name : TOOLS.keySet()) {
            for (String memory : arguments) {
                int expected = two || !FOR_TWO.contains(name) ? 0 : 2;
                String options = name.equals("osu_init") ? "" : options(name) + " --jit-warmup 0 --memory " + memory;
                assertThat(run(name, options, harness))
                        .as("%s %s", name, options)
                        .isEqualTo(expected);
            }
        }
        if (two) {
            for (String name : List.of("osu_acc_latency", "osu_get_bw")) {
                for (String way :
                        List.of("flush_local", "lock -w create", "lock_all", "pscw -w dynamic", "fence -w create")) {
                    assertThat(run(name, "-c -i 2 -x 1 --sizes 28,9000 --jit-warmup 0 -s " + way, harness))
                            .as("%s -s %s", name, way)
                            .isZero();
                }
            }
            String shorterOnRankZero = "-c -i 1 --jit-warmup 0 --sizes " + (8 + MPI.COMM_WORLD.getRank());
            assertThat(run("osu_bw", shorterOnRankZero, harness)).isOne();
        }
        MPI.Finalize();
    }

    private static String options(String name) {
        if (name.endsWith("_perf")) {
            return name.equals("reduce_perf") || name.equals("reduce_scatter_perf")
                    ? "-b 2400 -e 2400 -n 1 -m 2 -w 0 -d all -o all -r 1"
                    : "-b 24 -e 300K -f 100 -n 2 -w 1 -d int32 -r all -z 1";
        }
        return name.startsWith("osu_")
                ? "-c -f -z --protocol -i 2 -x 1 --sizes 1,28,70004"
                : "--tensor-numel=1001 --num-jobs=2 --num-warmup-jobs=1";
    }

    private static int run(String name, String options, Harness harness) {
        return BenchmarkMain.run(name, options.isEmpty() ? List.of() : List.of(options.split(" ")), TOOLS, harness);
    }
}
