package io.rondo.bench.loop;

import io.rondo.bench.buffer.BufferRange;
import java.util.List;

/** One rank's side of a benchmark. Every rank makes the same calls on its loop, in the same order. */
public interface TimedLoop extends AutoCloseable {
    /** Sets the message size of the iterations to come. */
    void resize(long size);

    /** Runs that many iterations, and stores the nanoseconds that each took. */
    void run(double[] nanos, int iterations);

    /** Whether this rank's times count. */
    boolean isTimed();

    /** Whether an iteration consumes the result of the one before, so that only the first has a known outcome. */
    default boolean isInPlace() {
        return false;
    }

    /** What this rank's buffers hold before an iteration of a validation round; nothing if unchecked. */
    default List<BufferRange> sent(int round) {
        return List.of();
    }

    /** What they hold after it. */
    default List<BufferRange> received(int round) {
        return List.of();
    }

    @Override
    default void close() {}
}
