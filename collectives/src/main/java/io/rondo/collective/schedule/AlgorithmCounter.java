package io.rondo.collective.schedule;

/** How much one rank has used one algorithm. */
public final class AlgorithmCounter {
    private final String name;
    private long calls;
    private long bytes;

    AlgorithmCounter(String name) {
        this.name = name;
    }

    /** The operation and the algorithm, such as {@code allreduce ring}. */
    public String name() {
        return name;
    }

    public long calls() {
        return calls;
    }

    /** The sum of the calls' sizes, as selection counts them. */
    public long bytes() {
        return bytes;
    }

    public void count(long callBytes) {
        calls++;
        bytes += callBytes;
    }
}
