package io.rondo.bench;

import io.rondo.bench.buffer.BufferAllocator;
import io.rondo.bench.buffer.Validator;
import io.rondo.bench.loop.BlockingCollectiveLoop;
import io.rondo.bench.loop.OverlapLoop;
import io.rondo.bench.loop.TimedLoop;
import io.rondo.network.Host;
import io.rondo.usage.CommandException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import mpi.Comm;

/**
 * Measures benchmarks on a communicator, which must carry no other messages meanwhile. The constructor and every
 * method are collective, and give the same results on every rank.
 */
final class Harness {
    /** After the timed iterations, this many single ones are validated, each with new data. */
    private static final int VALIDATION_ROUNDS = 3;

    /** Larger messages go without those rounds, which would take far longer than the measurement. */
    private static final int LARGEST_REPEATED = 4 << 20;

    private static final int MOST_ATTEMPTS = 4;
    private static final double TOLERATED_COMPILING = 0.02;
    private static final long LONGEST_REPEATED_NANOS = 1_000_000_000;
    private static final long COMPILER_WAIT_NANOS = 300_000_000;

    private final ControlComm control;
    private final BufferAllocator allocator;
    private final Validator validator = new Validator();
    private int round;

    Harness(Comm comm) {
        control = new ControlComm(comm);

        String host = Host.local().machine();
        List<String> hosts = control.allGather(host);
        allocator = new BufferAllocator(
                Collections.frequency(hosts.subList(0, control.rank()), host), Collections.frequency(hosts, host));
    }

    /**
     * Measures every size of the options. Calls {@code ready} once nothing can be refused any more, and hands over each
     * result as soon as it is known.
     *
     * @throws CommandException on every rank, if the options do not suit the number of ranks or the memory of any
     */
    void measure(BenchmarkOptions options, Runnable ready, Consumer<Measurement> results) {
        measure(options, List::of, ready, forms -> results.accept(forms.get(0)));
    }

    /** The same for a blocking collective, which is measured out of place and then in place at each size. */
    void measureBothForms(BenchmarkOptions options, Runnable ready, BiConsumer<Measurement, Measurement> results) {
        measure(
                options,
                loop -> List.of(loop, ((BlockingCollectiveLoop) loop).inPlace()),
                ready,
                forms -> results.accept(forms.get(0), forms.get(1)));
    }

    ControlComm control() {
        return control;
    }

    BufferAllocator allocator() {
        return allocator;
    }

    /** The loop for these options, whose buffers last until the allocator frees them. */
    TimedLoop open(BenchmarkOptions options) {
        return control.allOrNone(() -> new LoopFactory(control, allocator, options).create());
    }

    private void measure(
            BenchmarkOptions options,
            Function<TimedLoop, List<TimedLoop>> formsOf,
            Runnable ready,
            Consumer<List<Measurement>> results) {
        try (TimedLoop loop = open(options)) {
            ready.run();
            List<TimedLoop> forms = formsOf.apply(loop);
            List<JitWarmUp> warmUps = forms.stream()
                    .map(form -> new JitWarmUp(control, form, options.sizes))
                    .toList();
            warmUps.forEach(warmUp -> warmUp.untilCompiled(options.jitWarmUp.toNanos() / forms.size()));
            for (long step = 0; options.cycles == 0 || step < (long) options.cycles * options.sizes.size(); step++) {
                int i = (int) (step % options.sizes.size());
                List<Measurement> atSize = new ArrayList<>();
                for (int form = 0; form < forms.size(); form++) {
                    if (!options.jitWarmUp.isZero()) {
                        warmUps.get(form).refresh(i);
                    }
                    atSize.add(measureSize(options, forms.get(form), options.sizes.get(i)));
                }
                results.accept(atSize);
            }
        } finally {
            allocator.freeAll();
        }
    }

    private Measurement measureSize(BenchmarkOptions options, TimedLoop loop, long size) {
        loop.resize(size);
        int skipped = options.skippedAt(size);
        double[] nanos = new double[skipped + options.iterationsAt(size)];
        ProtocolCounters counters = new ProtocolCounters();
        long wrong = runTimed(options, loop, nanos);
        String path = control.allGather(control.rank() == 0 ? counters.pathSince(options.benchmark) : "")
                .get(0);
        double[] timed = Arrays.copyOfRange(nanos, skipped, nanos.length);
        Timing time = Timing.of(timed).across(control, options.rankZeroTimes ? control.rank() == 0 : loop.isTimed());
        List<Double> phases = List.of();
        if (loop instanceof OverlapLoop overlap) {
            overlap.compute(Math.round(time.mean() * 1e3), options.testCalls);
            wrong += run(options, loop, new double[timed.length], options.validate)
                    .wrong();
            phases = Arrays.stream(control.sum(overlap.totals()))
                    .mapToObj(total -> total / 1e3 / timed.length / control.size())
                    .toList();
            overlap.compute(0, 0);
        }
        for (int i = 0; i < validationRounds(options, loop, size); i++) {
            wrong += run(options, loop, new double[1], true).wrong();
        }
        return new Measurement(size, timed.length, time, (long) control.sum((double) wrong)[0], path, phases);
    }

    private static int validationRounds(BenchmarkOptions options, TimedLoop loop, long size) {
        if (!options.validate) {
            return 0;
        }
        return size <= LARGEST_REPEATED ? VALIDATION_ROUNDS : loop.isInPlace() ? 1 : 0;
    }

    /** Repeats a run during which the JIT compiler worked, since that was still warm-up. Returns the wrong elements. */
    private long runTimed(BenchmarkOptions options, TimedLoop loop, double[] nanos) {
        long wrong = 0;
        for (int attempt = 1; ; attempt++) {
            Outcome outcome = run(options, loop, nanos, options.validate && !loop.isInPlace());
            wrong += outcome.wrong;
            if (options.jitWarmUp.isZero() || attempt == MOST_ATTEMPTS || control.max(outcome.disturbed ? 1 : 0) == 0) {
                return wrong;
            }
        }
    }

    /** Runs an iteration for each place in {@code nanos}, with the ranks in step, and validates outside the timing. */
    private Outcome run(BenchmarkOptions options, TimedLoop loop, double[] nanos, boolean validate) {
        if (validate) {
            round++;
            validator.prepare(loop.sent(round), loop.received(round));
        }
        boolean warm = !options.jitWarmUp.isZero();
        if (warm) {
            JitCompiler.letFinish(System.nanoTime() + COMPILER_WAIT_NANOS);
            // Ranks that fell asleep meanwhile leave this barrier late, and the next one in step.
            control.comm().barrier();
        }
        control.comm().barrier();
        long compiled = JitCompiler.totalMillis();
        long start = System.nanoTime();
        loop.run(nanos, nanos.length);
        long elapsed = System.nanoTime() - start;
        boolean compiling = warm
                && ((JitCompiler.totalMillis() - compiled) * 1e6 > TOLERATED_COMPILING * elapsed
                        || JitCompiler.isBusy());
        long wrong = validate ? validator.countWrong(loop.received(round), options.element) : 0;
        return new Outcome(wrong, compiling && elapsed < LONGEST_REPEATED_NANOS);
    }

    private record Outcome(long wrong, boolean disturbed) {}
}
