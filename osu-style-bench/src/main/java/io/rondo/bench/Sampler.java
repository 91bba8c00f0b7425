package io.rondo.bench;

import io.rondo.bench.loop.TimedLoop;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import mpi.Comm;

/**
 * Takes many short timings on the same buffers, so that a caller can change the library's settings in between and
 * compare. It is collective, and gives the same results on every rank.
 */
public final class Sampler implements AutoCloseable {
    private static final int LONGEST_BATCH = 1 << 14;
    private static final long COMPILER_PAUSE_NANOS = 100_000_000;

    private final Harness harness;
    private final ControlComm control;
    private final List<TimedLoop> loops = new ArrayList<>();
    private final double[] nanos = new double[LONGEST_BATCH];
    private long compiledMillis = JitCompiler.totalMillis();

    public Sampler(Comm comm) {
        harness = new Harness(comm);
        control = harness.control();
    }

    /** A loop that lasts as long as this sampler. Of the options, the benchmark, memory, window and largest size count. */
    public TimedLoop open(BenchmarkOptions options) {
        TimedLoop loop = harness.open(options);
        loops.add(loop);
        return loop;
    }

    /** The median microseconds of an iteration, over about that much time. The first iteration is never among them. */
    public double sample(TimedLoop loop, long size, long budgetNanos) {
        loop.resize(size);
        // The median of three ignores one disturbance, where there is time for them.
        int count = control.max(run(loop, 1)) < 2 * budgetNanos ? 3 : 1;
        while (control.max(run(loop, count)) < budgetNanos / 2.0 && 2 * count <= LONGEST_BATCH) {
            count *= 2;
        }
        Arrays.sort(nanos, 0, count);
        return control.mean(nanos[(count - 1) / 2] / 1e3, loop.isTimed());
    }

    /**
     * Waits a little for the JIT compilers, which would disturb the next sample.
     *
     * @return the most nanoseconds that any rank's have worked since the last call
     */
    public double letCompilersFinish() {
        long before = compiledMillis;
        JitCompiler.letFinish(System.nanoTime() + COMPILER_PAUSE_NANOS);
        compiledMillis = JitCompiler.totalMillis();
        return control.max(1e6 * (compiledMillis - before));
    }

    @Override
    public void close() {
        loops.forEach(TimedLoop::close);
        harness.allocator().freeAll();
    }

    private double run(TimedLoop loop, int count) {
        long start = System.nanoTime();
        loop.run(nanos, count);
        return (double) (System.nanoTime() - start);
    }
}
