package io.rondo.tune;

import io.rondo.bench.ControlComm;
import io.rondo.bench.Sampler;
import io.rondo.bench.loop.TimedLoop;
import io.rondo.config.Settings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import mpi.Comm;

/**
 * Times settings against each other on the workloads of a sweep. Collective on its communicator.
 *
 * <p>In a round, all candidates are timed at one size before any at the next, in an order that changes. What the machine
 * or the JIT compiler does then falls on all alike, and none always inherits the caches of the same other.
 */
final class CandidateTimer implements AutoCloseable {
    private static final int FEWEST_ROUNDS = 5;

    /** A round in which a compiler worked for more than this part of the time measured code that no longer runs. */
    private static final double COLD = 0.1;

    /** What takes this many times as long as the best in each of the first rounds is not timed any more. */
    private static final double FAR_BEHIND = 2;

    private static final int ROUNDS_FOR_ALL = 3;

    private final ControlComm control;
    private final TuningEffort effort;
    private final Map<String, String> settled;
    private final Settings defaults;
    private final List<Workload> workloads;
    private final Sampler sampler;
    /** By workload and size. */
    private final List<List<TimedLoop>> loops;
    /** The same on every rank. */
    private final Random random = new Random(1);

    private List<Long> sizes;

    /** Every candidate will run on top of the {@code settled} settings. */
    CandidateTimer(Comm comm, Sweep sweep, TuningEffort effort, Map<String, String> settled) {
        this.control = new ControlComm(comm);
        this.effort = effort;
        this.settled = settled;
        this.defaults = CandidateSettings.of(settled, Map.of());
        this.workloads = sweep.workloads();
        this.sizes = sweep.sizes();
        this.sampler = new Sampler(comm);
        this.loops = workloads.stream().map(this::open).toList();
        CandidateSettings.enforce(defaults);
        loops.forEach(this::dropSlowSizes);
    }

    /** Empty if the time ends before there are enough rounds. */
    Optional<CandidateTimes> run(List<Map<String, String>> candidates, TimeBudget time) {
        List<Settings> trials = candidates.stream()
                .map(each -> CandidateSettings.of(settled, each))
                .toList();
        List<double[][][]> rounds = new ArrayList<>();
        TimeBudget warmUp = time.part(0.5).atMost(effort.warmUpNanos);
        while (rounds.size() < effort.rounds && (rounds.size() < FEWEST_ROUNDS || !time.isSpent(control))) {
            if (time.isOverdue(control)) {
                return Optional.empty();
            }
            long start = System.nanoTime();
            rounds.add(round(trials, rounds));
            boolean cold = sampler.letCompilersFinish() > COLD * control.max((double) (System.nanoTime() - start));
            if (cold && !warmUp.isSpent(control)) {
                rounds.clear();
            }
        }
        return Optional.of(new CandidateTimes(sizes, rounds));
    }

    @Override
    public void close() {
        sampler.close();
    }

    /** The microseconds of an operation by size, workload and candidate; NaN where it was not timed. */
    private double[][][] round(List<Settings> trials, List<double[][][]> earlier) {
        double[][][] micros = new double[sizes.size()][workloads.size()][trials.size()];
        List<Integer> order = IntStream.range(0, trials.size()).boxed().collect(Collectors.toList());
        for (int size = 0; size < sizes.size(); size++) {
            for (int workload = 0; workload < workloads.size(); workload++) {
                Collections.shuffle(order, random);
                // Otherwise the first would find the buffers in no cache.
                CandidateSettings.enforce(defaults);
                sample(size, workload);
                for (int candidate : order) {
                    CandidateSettings.enforce(trials.get(candidate));
                    micros[size][workload][candidate] =
                            isFarBehind(earlier, size, workload, candidate) ? Double.NaN : sample(size, workload);
                }
            }
        }
        return micros;
    }

    private double sample(int size, int workload) {
        long bytes = sizes.get(size);
        return sampler.sample(loops.get(workload).get(size), bytes, effort.sampleNanos)
                / workloads.get(workload).window(bytes);
    }

    private static boolean isFarBehind(List<double[][][]> earlier, int size, int workload, int candidate) {
        boolean behind = earlier.size() >= ROUNDS_FOR_ALL;
        for (int round = 0; behind && round < ROUNDS_FOR_ALL; round++) {
            double[] micros = earlier.get(round)[size][workload];
            behind =
                    micros[candidate] > FAR_BEHIND * Arrays.stream(micros).min().orElseThrow();
        }
        return behind;
    }

    /** Sizes with the same window share their buffers. */
    private List<TimedLoop> open(Workload workload) {
        List<TimedLoop> bySize = new ArrayList<>();
        while (bySize.size() < sizes.size()) {
            int window = workload.window(sizes.get(bySize.size()));
            List<Long> alike = sizes.stream()
                    .filter(size -> workload.window(size) == window)
                    .toList();
            bySize.addAll(Collections.nCopies(alike.size(), sampler.open(workload.options(alike))));
        }
        return bySize;
    }

    private void dropSlowSizes(List<TimedLoop> bySize) {
        for (int size = 0; size < sizes.size(); size++) {
            if (isSlow(bySize.get(size), sizes.get(size))) {
                sizes = sizes.subList(0, size + 1);
            }
        }
    }

    /** A size is slow only if it stays so: a passing disturbance must not cost the sweep its large sizes. */
    private boolean isSlow(TimedLoop loop, long bytes) {
        for (int attempt = 0; attempt < FEWEST_ROUNDS; attempt++) {
            if (sampler.sample(loop, bytes, effort.sampleNanos) <= effort.slowestMicros) {
                return false;
            }
            sampler.letCompilersFinish();
        }
        return true;
    }
}
