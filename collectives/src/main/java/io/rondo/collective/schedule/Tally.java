package io.rondo.collective.schedule;

/** Opens the steps of an algorithm: counts the call, and gives the run the name for a report of a hang. */
final class Tally extends Step {
    private final AlgorithmCounter usage;
    private final long bytes;

    Tally(AlgorithmCounter usage, long bytes) {
        this.usage = usage;
        this.bytes = bytes;
    }

    @Override
    protected boolean advance(Schedule run) {
        usage.count(bytes);
        run.nowIn(usage);
        return true;
    }
}
