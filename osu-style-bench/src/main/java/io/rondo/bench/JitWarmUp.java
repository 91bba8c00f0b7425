package io.rondo.bench;

import io.rondo.bench.loop.TimedLoop;
import java.util.Arrays;
import java.util.List;

/**
 * Runs a loop untimed until the JIT compiler has nothing left to do. It sweeps over all sizes again and again, because
 * code compiled for the small ones alone would be thrown away at the first rendezvous, in the middle of the timing.
 */
final class JitWarmUp {
    private static final double SWEEP_NANOS = 100e6;
    private static final int QUIET_SWEEPS = 3;
    private static final int QUIET_MILLIS = 5;
    private static final int MOST_ITERATIONS = 1 << 16;

    private final ControlComm control;
    private final TimedLoop loop;
    private final List<Long> sizes;
    private final double[] ignored = new double[MOST_ITERATIONS];
    /** For each size, the iterations that fill its share of a sweep. The ranks agree on them. */
    private final int[] iterations;

    JitWarmUp(ControlComm control, TimedLoop loop, List<Long> sizes) {
        this.control = control;
        this.loop = loop;
        this.sizes = sizes;
        this.iterations = new int[sizes.size()];
        Arrays.fill(iterations, 1);
    }

    void untilCompiled(long limitNanos) {
        if (limitNanos <= 0) {
            return;
        }
        // The first sweep pays for set-up, and for the first touch of memory, which can take longer than the limit.
        sweep(true);
        long deadline = System.nanoTime() + limitNanos;
        int quiet = 0;
        while (quiet < QUIET_SWEEPS && control.min((double) (deadline - System.nanoTime())) > 0) {
            long compiled = JitCompiler.totalMillis();
            sweep(false);
            JitCompiler.letFinish(deadline);
            quiet = control.max((double) (JitCompiler.totalMillis() - compiled)) > QUIET_MILLIS ? 0 : quiet + 1;
        }
    }

    /** A last short run before the size at that index is timed, which triggers any compilation still to come. */
    void refresh(int index) {
        runShare(index, false);
    }

    private void sweep(boolean first) {
        for (int i = 0; i < iterations.length; i++) {
            runShare(i, first);
        }
    }

    private void runShare(int index, boolean first) {
        int count = iterations[index];
        if (count == 0) {
            return;
        }
        loop.resize(sizes.get(index));
        // What the harness does between sizes must be in the compiler's profile too, or it would undo the compiled
        // code.
        control.allGather("warm-up");
        control.comm().barrier();
        long start = System.nanoTime();
        loop.run(ignored, count);
        double each = control.max((double) (System.nanoTime() - start)) / count;
        double fitting = Math.min(SWEEP_NANOS / sizes.size() / each, MOST_ITERATIONS);
        // A size this slow spends its time in copies and would starve the others. The first run also pays for set-up.
        boolean tooSlow = !first && count == 1 && each > SWEEP_NANOS / 2 && sizes.get(index) > 1 << 16;
        iterations[index] = tooSlow ? 0 : Math.max(1, (int) fitting);
    }
}
