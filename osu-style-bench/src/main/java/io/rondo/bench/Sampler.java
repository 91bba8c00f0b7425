package io.rondo.bench;

import io.rondo.bench.buffer.Allocator;
import io.rondo.bench.loop.Loop;
import java.util.Arrays;
import mpi.Comm;

/**
 * Takes many short timings of one benchmark on the same buffers, so that a caller can change the library's settings in
 * between and compare. Like the {@link Harness}, it is collective and gives the same results on every rank.
 */
public final class Sampler implements AutoCloseable {
    private static final int LONGEST_BATCH = 1 << 14;
    private static final long COMPILER_PAUSE_NANOS = 100_000_000;

    private final Team team;
    private final Allocator allocator;
    private final Loop loop;
    private final double[] nanos = new double[LONGEST_BATCH];

    /** Of the plan, the benchmark, the memory, the window and the largest size count. */
    public Sampler(Comm comm, Plan plan) {
        Harness harness = new Harness(comm);
        team = harness.team();
        allocator = harness.allocator();
        loop = team.together(() -> new LoopFactory(team, allocator, plan).create());
    }

    /** The median microseconds of an iteration, over about that much time. The first iteration is never among them. */
    public double sample(long size, long budgetNanos) {
        loop.resize(size);
        loop.run(nanos, 1);
        int count = 1;
        while (team.max(run(count)) < budgetNanos / 2.0 && count < LONGEST_BATCH) {
            count *= 2;
        }
        Arrays.sort(nanos, 0, count);
        return team.mean(nanos[(count - 1) / 2] / 1e3, loop.isTimed());
    }

    /** Waits a little for the JIT compilers, which would disturb the next sample, and says whether any had work. */
    public boolean letCompilersFinish() {
        long before = Jit.totalMillis();
        Jit.letFinish(System.nanoTime() + COMPILER_PAUSE_NANOS);
        return team.max((double) (Jit.totalMillis() - before)) > 0;
    }

    @Override
    public void close() {
        loop.close();
        allocator.freeAll();
    }

    private double run(int count) {
        long start = System.nanoTime();
        loop.run(nanos, count);
        return (double) (System.nanoTime() - start);
    }
}
