package io.rondo.collective.schedule;

/** How much one rank has used one algorithm. */
public final class AlgorithmCounter {
    /** The operation and the algorithm, such as {@code allreduce ring}. */
    public final String name;

    public long calls;

    /** The sum of the calls' sizes, as selection counts them. */
    public long bytes;

    AlgorithmCounter(String name) {
        this.name = name;
    }

    public void count(long callBytes) {
        calls++;
        bytes += callBytes;
    }
}
