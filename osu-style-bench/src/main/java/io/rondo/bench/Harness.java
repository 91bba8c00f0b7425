package io.rondo.bench;

import io.rondo.bench.buffer.Allocator;
import io.rondo.bench.loop.BlockingCollective;
import io.rondo.bench.loop.Loop;
import io.rondo.bench.loop.Overlap;
import io.rondo.usage.Refusal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import mpi.Comm;
import mpi.MPI;

/**
 * Measures benchmarks on a communicator, which must carry no other messages meanwhile. The constructor and every
 * method are collective, and give the same results on every rank.
 */
final class Harness {
    /** After the timed iterations, this many single ones are validated, each with new data. */
    private static final int VALIDATION_ROUNDS = 3;

    /** Larger messages go without those rounds, which would take far longer than the measurement. */
    private static final int LARGEST_REPEATED = 4 << 20;

    private final Team team;
    private final Allocator allocator;
    private final Stopwatch stopwatch;

    Harness(Comm comm) {
        team = new Team(comm);
        stopwatch = new Stopwatch(team);
        String host = MPI.getProcessorName();
        List<String> hosts = team.share(host);
        allocator = new Allocator(
                Collections.frequency(hosts.subList(0, team.rank()), host), Collections.frequency(hosts, host));
    }

    /**
     * Measures every size of the plan. Calls {@code ready} once nothing can be refused any more, and hands over each
     * result as soon as it is known.
     *
     * @throws Refusal on every rank, if the plan does not suit the number of ranks or the memory of any
     */
    void measure(Plan plan, Runnable ready, Consumer<Measurement> results) {
        measure(plan, List::of, ready, forms -> results.accept(forms.get(0)));
    }

    /** The same for a blocking collective, which is measured out of place and then in place at each size. */
    void measureBothForms(Plan plan, Runnable ready, BiConsumer<Measurement, Measurement> results) {
        measure(
                plan,
                loop -> List.of(loop, ((BlockingCollective) loop).inPlace()),
                ready,
                forms -> results.accept(forms.get(0), forms.get(1)));
    }

    Team team() {
        return team;
    }

    Allocator allocator() {
        return allocator;
    }

    /** The plan's loop, whose buffers last until the allocator frees them. */
    Loop open(Plan plan) {
        return team.together(() -> new LoopFactory(team, allocator, plan).create());
    }

    private void measure(
            Plan plan, Function<Loop, List<Loop>> formsOf, Runnable ready, Consumer<List<Measurement>> results) {
        try (Loop loop = open(plan)) {
            ready.run();
            List<Loop> forms = formsOf.apply(loop);
            List<WarmUp> warmUps = forms.stream()
                    .map(form -> new WarmUp(team, form, plan.sizes))
                    .toList();
            warmUps.forEach(warmUp -> warmUp.untilCompiled(plan.jitWarmUp.toNanos() / forms.size()));
            for (int i = 0; i < plan.sizes.size(); i++) {
                List<Measurement> atSize = new ArrayList<>();
                for (int form = 0; form < forms.size(); form++) {
                    if (!plan.jitWarmUp.isZero()) {
                        warmUps.get(form).refresh(i);
                    }
                    atSize.add(measureSize(plan, forms.get(form), plan.sizes.get(i)));
                }
                results.accept(atSize);
            }
        } finally {
            allocator.freeAll();
        }
    }

    private Measurement measureSize(Plan plan, Loop loop, long size) {
        loop.resize(size);
        int skipped = plan.skippedAt(size);
        double[] nanos = new double[skipped + plan.iterationsAt(size)];
        Counters counters = new Counters();
        long wrong = stopwatch.runTimed(plan, loop, nanos);
        String path = team.share(team.rank() == 0 ? counters.pathSince(plan.benchmark) : "")
                .get(0);
        double[] timed = Arrays.copyOfRange(nanos, skipped, nanos.length);
        Timing time = Timing.of(timed).across(team, loop.isTimed());
        List<Double> phases = List.of();
        if (loop instanceof Overlap overlap) {
            overlap.compute(Math.round(time.mean() * 1e3), plan.testCalls);
            wrong += stopwatch
                    .run(plan, loop, new double[timed.length], plan.validate)
                    .wrong();
            phases = Arrays.stream(team.sum(overlap.totals()))
                    .mapToObj(total -> total / 1e3 / timed.length / team.size())
                    .toList();
            overlap.compute(0, 0);
        }
        for (int i = 0; i < validationRounds(plan, loop, size); i++) {
            wrong += stopwatch.run(plan, loop, new double[1], true).wrong();
        }
        return new Measurement(size, timed.length, time, (long) team.sum((double) wrong)[0], path, phases);
    }

    private static int validationRounds(Plan plan, Loop loop, long size) {
        if (!plan.validate) {
            return 0;
        }
        return size <= LARGEST_REPEATED ? VALIDATION_ROUNDS : loop.isInPlace() ? 1 : 0;
    }
}
