package io.rondo.bench.loop;

/** A loop whose iterations run one after another on the calling thread. */
abstract class SerialLoop implements TimedLoop {
    long bytes;

    SerialLoop() {}

    @Override
    public void resize(long size) {
        bytes = size;
    }

    @Override
    public final void run(double[] nanos, int iterations) {
        for (int i = 0; i < iterations; i++) {
            nanos[i] = iterate();
        }
    }

    /**
     * One iteration, which returns its nanoseconds. It is a method of its own so that the JIT compiles it whole, and
     * not as the middle of a loop that happens to be running.
     */
    abstract double iterate();
}
