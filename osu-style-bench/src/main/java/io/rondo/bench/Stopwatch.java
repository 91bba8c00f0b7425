package io.rondo.bench;

import io.rondo.bench.buffer.Validator;
import io.rondo.bench.loop.Loop;

/** Runs the iterations of a loop with the ranks in step, and validates them outside the timing. Collective. */
final class Stopwatch {
    private static final int MOST_ATTEMPTS = 4;
    private static final double TOLERATED_COMPILING = 0.02;
    private static final long LONGEST_REPEATED_NANOS = 1_000_000_000;
    private static final long COMPILER_WAIT_NANOS = 300_000_000;

    private final Team team;
    private final Validator validator = new Validator();
    private int round;

    Stopwatch(Team team) {
        this.team = team;
    }

    /** A run that a compiler had a hand in was still warm-up, and is repeated. Returns the wrong elements of all. */
    long runTimed(Plan plan, Loop loop, double[] nanos) {
        long wrong = 0;
        for (int attempt = 1; ; attempt++) {
            Outcome outcome = run(plan, loop, nanos, plan.validate && !loop.isInPlace());
            wrong += outcome.wrong;
            if (plan.jitWarmUp.isZero() || attempt == MOST_ATTEMPTS || team.max(outcome.disturbed ? 1 : 0) == 0) {
                return wrong;
            }
        }
    }

    /** Runs an iteration for each place in {@code nanos}. */
    Outcome run(Plan plan, Loop loop, double[] nanos, boolean validate) {
        if (validate) {
            round++;
            validator.prepare(loop.sent(round), loop.received(round));
        }
        boolean warm = !plan.jitWarmUp.isZero();
        if (warm) {
            Jit.letFinish(System.nanoTime() + COMPILER_WAIT_NANOS);
            // Ranks that fell asleep meanwhile leave this barrier late, and the next one in step.
            team.comm().barrier();
        }
        team.comm().barrier();
        long compiled = Jit.totalMillis();
        long start = System.nanoTime();
        loop.run(nanos, nanos.length);
        long elapsed = System.nanoTime() - start;
        boolean compiling =
                warm && ((Jit.totalMillis() - compiled) * 1e6 > TOLERATED_COMPILING * elapsed || Jit.isBusy());
        long wrong = validate ? validator.countWrong(loop.received(round), plan.element) : 0;
        return new Outcome(wrong, compiling && elapsed < LONGEST_REPEATED_NANOS);
    }

    record Outcome(long wrong, boolean disturbed) {}
}
