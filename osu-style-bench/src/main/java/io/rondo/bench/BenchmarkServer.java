package io.rondo.bench;

import com.sun.management.ThreadMXBean;
import io.rondo.bench.buffer.BufferKind;
import io.rondo.bench.loop.FreshPingPong;
import io.rondo.bench.loop.OverlapLoop;
import io.rondo.bench.loop.StridedPingPong;
import io.rondo.bench.loop.TimedLoop;
import io.rondo.usage.CommandException;
import io.rondo.usage.ParsedOptions;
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

/**
 * One rank of Rondo's side in {@code rondo versus}; {@code baseline.c --serve} is the same in C. The arguments are a
 * benchmark's name and its options.
 *
 * <p>Each line of the standard input asks for one turn: a size, untimed iterations and timed ones, of which zero ends
 * the job. The answer is a line of {@code =} and five numbers: the microseconds of an iteration, the nanoseconds of a
 * {@link CacheLineHop} before and after, the overlap in percent, and the heap bytes that rank 0 allocates in an
 * iteration. Between turns the job sleeps, so that another can have the same cores.
 */
public final class BenchmarkServer {
    private static final long POLL_NANOS = 5_000_000;
    private static final long COMPILER_WAIT_NANOS = 300_000_000;

    private final ControlComm control;
    private final Comm comm;
    private final BenchmarkOptions options;
    private final TimedLoop loop;
    private final CacheLineHop hop;
    private final BufferedReader stdin = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    private final ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

    private BenchmarkServer(Harness harness, String name, List<String> words) throws IOException {
        OsuBenchmark tool = new OsuBenchmark(
                name.startsWith("osu_")
                        ? BenchmarkKind.valueOf(name.substring("osu_".length()).toUpperCase(Locale.ROOT))
                        : BenchmarkKind.LATENCY);
        ParsedOptions arguments = tool.usage()
                .option("--serve FILE", "the file for cache-line hops")
                .parse(words);
        control = harness.control();
        comm = control.comm();
        options = tool.options(arguments, control.size());
        hop = new CacheLineHop(control, arguments.text("serve").orElseThrow());
        loop = switch (name) {
            case "vector", "hand" ->
                new StridedPingPong(comm, options.largest(), options.leaders == BufferKind.ARRAY, name.equals("hand"));
            case "fresh" ->
                control.allOrNone(() -> new FreshPingPong(
                        comm, () -> harness.allocator().allocate(options.leaders, options.element, options.largest())));
            default -> harness.open(options);
        };
    }

    public static void main(String[] args) throws IOException {
        MPI.Init(args);
        Harness harness = new Harness(MPI.COMM_WORLD);
        int status = 0;
        try {
            new BenchmarkServer(harness, args[0], List.of(args).subList(1, args.length)).serve();
        } catch (CommandException e) {
            status = BenchmarkMain.fail(harness.control(), args[0] + ": " + e.getMessage(), BenchmarkMain.REFUSED);
        }
        MPI.Finalize();
        System.exit(status);
    }

    private void serve() throws IOException {
        hop.warmUp();
        new JitWarmUp(control, loop, options.sizes).untilCompiled(options.jitWarmUp.toNanos());
        for (int[] turn = nextTurn(); turn[2] > 0; turn = nextTurn()) {
            String answer = measure(turn[0], turn[1], turn[2]);
            // A compiler that ran on would slow down the next job's turn.
            JitCompiler.letFinish(System.nanoTime() + COMPILER_WAIT_NANOS);
            comm.barrier();
            if (control.rank() == 0) {
                System.out.println(answer);
            }
        }
    }

    private String measure(int size, int untimed, int timed) {
        double[] nanos = new double[Math.max(untimed, timed)];
        loop.resize(size);
        double hopBefore = hop.nanos();
        loop.run(nanos, untimed);
        long allocated = threads.getCurrentThreadAllocatedBytes();
        loop.run(nanos, timed);
        long garbage = (threads.getCurrentThreadAllocatedBytes() - allocated) / timed;
        double micros = meanMicros(nanos, timed);
        double overlap = 0;
        if (loop instanceof OverlapLoop computing) {
            computing.compute(Math.round(1e3 * micros), 0);
            loop.run(nanos, timed);
            computing.compute(0, 0);
            overlap = Math.max(0, 100 - 100 * meanMicros(nanos, timed) / micros);
        }
        double hopAfter = hop.nanos();
        return "= " + micros + " " + hopBefore + " " + hopAfter + " " + overlap + " " + garbage;
    }

    private double meanMicros(double[] nanos, int iterations) {
        double total = 0;
        for (int i = 0; i < iterations; i++) {
            total += nanos[i];
        }
        return control.mean(total / iterations / 1e3, loop.isTimed());
    }

    private int[] nextTurn() throws IOException {
        int[] turn = new int[3];
        if (control.rank() == 0) {
            String[] words =
                    Objects.requireNonNullElse(stdin.readLine(), "0 0 0").split(" ", turn.length);
            Arrays.setAll(turn, i -> Integer.parseInt(words[i]));
            for (int other = 1; other < control.size(); other++) {
                comm.send(turn, turn.length, MPI.INT, other, 0);
            }
        } else {
            while (comm.iProbe(0, 0) == null) {
                LockSupport.parkNanos(POLL_NANOS);
            }
            comm.recv(turn, turn.length, MPI.INT, 0, 0);
        }
        // Ranks leave this barrier as they wake, and the next one in step.
        comm.barrier();
        return turn;
    }
}
