package io.rondo.bench;

import io.rondo.bench.loop.Loop;
import java.util.Arrays;
import java.util.List;

/**
 * Runs a loop untimed until the JIT compiler has nothing left to do. It sweeps over all sizes again and again, because
 * code compiled for the small ones alone would be thrown away at the first rendezvous, in the middle of the timing.
 */
final class WarmUp {
    private static final double SWEEP_NANOS = 100e6;
    private static final int QUIET_SWEEPS = 3;
    private static final int QUIET_MILLIS = 5;
    private static final int MOST_ITERATIONS = 1 << 16;

    private final Team team;
    private final Loop loop;
    private final List<Long> sizes;
    private final double[] ignored = new double[MOST_ITERATIONS];
    /** For each size, the iterations that fill its share of a sweep. The ranks agree on them. */
    private final int[] iterations;

    WarmUp(Team team, Loop loop, List<Long> sizes) {
        this.team = team;
        this.loop = loop;
        this.sizes = sizes;
        this.iterations = new int[sizes.size()];
        Arrays.fill(iterations, 1);
    }

    void untilCompiled(long limitNanos) {
        long deadline = System.nanoTime() + limitNanos;
        int quiet = 0;
        boolean first = true;
        while (quiet < QUIET_SWEEPS && team.min((double) (deadline - System.nanoTime())) > 0) {
            long compiled = Jit.totalMillis();
            for (int i = 0; i < iterations.length; i++) {
                runShare(i, first);
            }
            Jit.letFinish(deadline);
            quiet = team.max((double) (Jit.totalMillis() - compiled)) > QUIET_MILLIS ? 0 : quiet + 1;
            first = false;
        }
    }

    /** A last short run before the size at that index is timed, which provokes what is still to be compiled. */
    void refresh(int index) {
        runShare(index, false);
    }

    private void runShare(int index, boolean first) {
        int count = iterations[index];
        if (count == 0) {
            return;
        }
        loop.resize(sizes.get(index));
        // What the harness does between sizes must be in the compiler's profile too, or it would undo the compiled
        // code.
        team.share("warm-up");
        team.comm().barrier();
        long start = System.nanoTime();
        loop.run(ignored, count);
        double each = team.max((double) (System.nanoTime() - start)) / count;
        double fitting = Math.min(SWEEP_NANOS / sizes.size() / each, MOST_ITERATIONS);
        // A size this slow spends its time in copies and would starve the others. The first run also pays for set-up.
        boolean tooSlow = !first && count == 1 && each > SWEEP_NANOS / 2 && sizes.get(index) > 1 << 16;
        iterations[index] = tooSlow ? 0 : Math.max(1, (int) fitting);
    }
}
