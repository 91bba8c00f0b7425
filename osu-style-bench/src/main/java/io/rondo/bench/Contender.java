package io.rondo.bench;

import com.sun.management.ThreadMXBean;
import io.rondo.bench.buffer.Placement;
import io.rondo.bench.loop.Loop;
import io.rondo.bench.loop.StridedPingPong;
import io.rondo.usage.Refusal;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import mpi.Comm;
import mpi.MPI;
import mpi.Request;

/**
 * One rank of Rondo's side in {@code rondo versus}. The arguments are a benchmark's name and its options.
 *
 * <p>Once warm, the job takes orders on its standard input: a size, untimed iterations and timed ones, of which zero
 * ends it. It answers with {@code =}, the microseconds of an iteration and the bytes that rank 0 allocates in one. In
 * between it sleeps, so that the other side can have the same cores.
 */
public final class Contender {
    private static final long DOZE_NANOS = 5_000_000;

    private final Team team;
    private final Stopwatch stopwatch;
    private final Comm comm;
    private final Plan plan;
    private final Loop loop;
    private final BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    private final ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

    private Contender(Harness harness, String name, List<String> options) {
        boolean strided = !name.startsWith("osu_");
        OsuTool tool = new OsuTool(
                strided
                        ? Benchmark.LATENCY
                        : Benchmark.valueOf(name.substring("osu_".length()).toUpperCase(Locale.ROOT)));
        this.team = harness.team();
        this.stopwatch = new Stopwatch(team);
        this.comm = team.comm();
        this.plan = tool.plan(tool.usage().parse(options), comm.getSize());
        this.loop = strided
                ? new StridedPingPong(comm, plan.largest(), plan.leaders == Placement.ARRAY, name.equals("hand"))
                : harness.open(plan);
    }

    public static void main(String[] args) throws IOException {
        MPI.Init(args);
        Harness harness = new Harness(MPI.COMM_WORLD);
        int status = 0;
        try {
            new Contender(harness, args[0], List.of(args).subList(1, args.length)).serve();
        } catch (Refusal e) {
            status = Main.fail(harness.team(), args[0] + ": " + e.getMessage(), Main.REFUSED);
        }
        MPI.Finalize();
        System.exit(status);
    }

    private void serve() throws IOException {
        new WarmUp(team, loop, plan.sizes).untilCompiled(plan.jitWarmUp.toNanos());
        for (int[] order = nextOrder(); order[2] > 0; order = nextOrder()) {
            loop.resize(order[0]);
            double micros = meanMicros(order[1], order[2]);
            double garbage = allocationPerIteration(order[2] / 20 + 1);
            if (comm.getRank() == 0) {
                System.out.println("= " + micros + " " + garbage);
            }
        }
    }

    /** Over the ranks that keep time. Plain loops, which give the compiler nothing to do during the next order. */
    private double meanMicros(int untimed, int timed) {
        double[] nanos = new double[untimed + timed];
        stopwatch.runTimed(plan, loop, nanos);
        double total = 0;
        for (int i = untimed; i < nanos.length; i++) {
            total += nanos[i];
        }
        return team.mean(total / timed / 1e3, loop.isTimed());
    }

    private int[] nextOrder() throws IOException {
        int[] order = new int[3];
        if (comm.getRank() == 0) {
            String[] words =
                    Objects.requireNonNullElse(orders.readLine(), "0 0 0").split(" ", order.length);
            Arrays.setAll(order, i -> Integer.parseInt(words[i]));
            for (int other = 1; other < comm.getSize(); other++) {
                comm.send(order, order.length, MPI.INT, other, 0);
            }
        } else {
            Request request = comm.iRecv(order, order.length, MPI.INT, 0, 0);
            while (!request.test()) {
                LockSupport.parkNanos(DOZE_NANOS);
            }
        }
        return order;
    }

    private double allocationPerIteration(int iterations) {
        double[] ignored = new double[iterations];
        long before = threads.getCurrentThreadAllocatedBytes();
        loop.run(ignored, iterations);
        return (double) (threads.getCurrentThreadAllocatedBytes() - before) / iterations;
    }
}
