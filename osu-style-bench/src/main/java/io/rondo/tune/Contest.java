package io.rondo.tune;

import io.rondo.bench.Sampler;
import io.rondo.bench.Team;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import mpi.Comm;

/** Times settings against each other on the workloads of a study. Collective on its communicator. */
final class Contest implements AutoCloseable {
    private static final int MOST_WARM_UP_ROUNDS = 3;

    private final Team team;
    private final Effort effort;
    private final long deadlineNanos;
    private final Map<String, String> settled;
    private final List<Sampler> samplers;
    private List<Long> sizes;

    /** Every candidate will run on top of the {@code settled} results of earlier studies. */
    Contest(Comm comm, Study study, Effort effort, long deadlineNanos, Map<String, String> settled) {
        this.team = new Team(comm);
        this.effort = effort;
        this.deadlineNanos = deadlineNanos;
        this.settled = settled;
        this.sizes = study.sizes();
        this.samplers = study.workloads().stream()
                .map(workload -> new Sampler(comm, workload.plan(study.sizes())))
                .toList();
        Trial.of(settled, Map.of());
        samplers.forEach(this::dropSlowSizes);
    }

    /** The candidates take turns, so that a disturbance of the machine falls on all alike. Empty if time runs out. */
    Optional<Scores> run(List<Map<String, String>> candidates) {
        double[][][][] micros = new double[candidates.size()][samplers.size()][sizes.size()][effort.repeats];
        int warmUps = 0;
        for (int repeat = 0; repeat < effort.repeats; ) {
            int compilations = 0;
            for (int turn = 0; turn < candidates.size(); turn++) {
                if (isPast(team, deadlineNanos)) {
                    return Optional.empty();
                }
                int candidate = (turn + repeat) % candidates.size();
                Trial.of(settled, candidates.get(candidate));
                compilations += sweep(micros[candidate], repeat);
            }
            // A first round that kept the compiler busy timed code that no longer runs, and is done again.
            boolean cold = repeat == 0 && 4 * compilations > candidates.size() * samplers.size();
            repeat += cold && ++warmUps <= MOST_WARM_UP_ROUNDS ? 0 : 1;
        }
        return Optional.of(new Scores(sizes, micros));
    }

    static boolean isPast(Team team, long deadlineNanos) {
        return team.max((double) (System.nanoTime() - deadlineNanos)) > 0;
    }

    @Override
    public void close() {
        samplers.forEach(Sampler::close);
    }

    /** Returns the number of workloads after which the compiler had work. */
    private int sweep(double[][][] micros, int repeat) {
        int compilations = 0;
        for (int workload = 0; workload < samplers.size(); workload++) {
            Sampler sampler = samplers.get(workload);
            for (int size = 0; size < sizes.size(); size++) {
                micros[workload][size][repeat] = sampler.sample(sizes.get(size), effort.sampleNanos);
            }
            compilations += sampler.letCompilersFinish() ? 1 : 0;
        }
        return compilations;
    }

    private void dropSlowSizes(Sampler sampler) {
        for (int size = 0; size < sizes.size(); size++) {
            if (isSlow(sampler, sizes.get(size))) {
                sizes = sizes.subList(0, size + 1);
            }
        }
    }

    /** A size is slow only if it stays so: a passing disturbance must not cost the study its large sizes. */
    private boolean isSlow(Sampler sampler, long bytes) {
        for (int attempt = 0; attempt < effort.repeats; attempt++) {
            if (sampler.sample(bytes, effort.sampleNanos) <= effort.slowestMicros) {
                return false;
            }
            sampler.letCompilersFinish();
        }
        return true;
    }
}
