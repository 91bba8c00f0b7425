package io.rondo.junit;

import io.rondo.bootstrap.Bootstraps;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;

/** The jobs of one test class and the classes nested in it: one for each number of ranks, and one test at a time. */
public final class TestJobs {
    private static final Namespace NAMESPACE = Namespace.create(TestJobs.class);

    private final ExtensionContext testClass;
    private final Map<Integer, TestJob> bySize = new HashMap<>();

    /** JUnit may run a class's tests in parallel, and the parts of one test on different threads. */
    private final Semaphore turn = new Semaphore(1);

    private @Nullable TestJob current;

    private TestJobs(ExtensionContext testClass) {
        this.testClass = testClass;
    }

    public static TestJobs of(ExtensionContext context) {
        ExtensionContext parent = context.getParent().orElseThrow();
        return parent.getTestClass().isPresent()
                ? of(parent)
                : stored(context, TestJobs.class, new TestJobs(context), TestJobs.class);
    }

    /** Has so many ranks start on a test, and returns when they have got to its method. */
    public void begin(ExtensionContext test, int ranks) throws InterruptedException {
        if (ranks < 1 || ranks > Bootstraps.MAX_LOCAL_RANKS) {
            throw new ExtensionConfigurationException(
                    "@MpiTest needs 1 to " + Bootstraps.MAX_LOCAL_RANKS + " ranks, not " + ranks);
        }
        turn.acquire();
        atEndOf(test, turn, () -> {
            if (current != null) {
                current.abandon();
            }
            current = null;
            turn.release();
        });
        TestJob old = bySize.get(ranks);
        TestJob job = old != null && old.isAlive() ? old : new TestJob(testClass, ranks);
        bySize.put(ranks, job);
        current = job;
        for (ExtensionContext around = test; !around.equals(testClass); ) {
            ExtensionContext container = around.getParent().orElseThrow();
            atEndOf(container, job, () -> leave(job, container));
            around = container;
        }
        job.begin(TestJob.idOf(test));
    }

    /** Waits for the test that has begun, and throws its failure. */
    public void finish() throws Throwable {
        throwIfAny(Objects.requireNonNull(current).finish());
    }

    private void leave(TestJob job, ExtensionContext container) throws Exception {
        turn.acquire();
        try {
            throwIfAny(job.leave(container));
        } finally {
            turn.release();
        }
    }

    private static void throwIfAny(@Nullable Throwable verdict) {
        if (verdict instanceof Error error) {
            throw error;
        } else if (verdict != null) {
            throw (RuntimeException) verdict;
        }
    }

    /** Runs the action when JUnit is done with the context, unless it has one under this key. */
    private static void atEndOf(ExtensionContext context, Object key, Action action) {
        stored(context, List.of(key, context.getUniqueId()), action, Action.class);
    }

    @SuppressWarnings("deprecation") // JUnit 5 has only this method.
    private static <T> T stored(ExtensionContext context, Object key, T ifAbsent, Class<T> type) {
        return Objects.requireNonNull(context.getStore(NAMESPACE).getOrComputeIfAbsent(key, unused -> ifAbsent, type));
    }

    /** A store closes the first kind up to JUnit 5.12, and the second from then on. */
    @SuppressWarnings({"deprecation", "try"})
    private interface Action extends ExtensionContext.Store.CloseableResource, AutoCloseable {
        @Override
        void close() throws Exception;
    }
}
