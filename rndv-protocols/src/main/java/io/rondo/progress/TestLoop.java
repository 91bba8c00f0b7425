package io.rondo.progress;

import org.jspecify.annotations.Nullable;

/**
 * Polls for a program that tests instead of waiting. A loop of tests is a wait in all but name, so it gives up its core now
 * and then, and its stall is reported.
 */
final class TestLoop {
    /** Tests that are further apart than this are no way of waiting. */
    private static final long LONGEST_GAP_NANOS = 1_000_000_000;

    private final ProgressEngine engine;
    private @Nullable StallWatch watch;
    private long lastTestNanos;
    private long fruitlessTests;

    TestLoop(ProgressEngine engine) {
        this.engine = engine;
    }

    /** One test of an operation that is not done yet. */
    void test(Operation operation, String call) {
        if (engine.poll()) {
            // After a lull a poll takes only the first frame, and a test should see all that had come before it.
            engine.poll();
            fruitlessTests = 0;
        } else if (++fruitlessTests > engine.spinPolls) {
            fruitlessTests = 0;
            engine.letOthersIn();
            engine.checkStillRunning();
        }
        if (!operation.done) {
            long now = System.nanoTime();
            if (watch == null || now - lastTestNanos > LONGEST_GAP_NANOS) {
                watch = new StallWatch(engine, now);
            }
            lastTestNanos = now;
            watch.check(operation, call, false, now);
        }
    }
}
