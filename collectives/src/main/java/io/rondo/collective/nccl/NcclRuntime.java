package io.rondo.collective.nccl;

import io.rondo.config.Origin;
import io.rondo.config.Settings;
import io.rondo.cuda.Driver;
import io.rondo.cuda.GpuContext;
import io.rondo.cuda.Nccl;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.Notices;
import io.rondo.diagnostics.RondoException;
import io.rondo.protocol.PointToPoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One rank's NCCL. Nearly any call of NCCL's may wait for other ranks, since it connects to them when it first needs to.
 * No poll may wait, so those calls are made on a thread, which rings the rank's doorbell after each.
 */
public final class NcclRuntime implements AutoCloseable {
    /** Each takes up to some hundred MiB of GPU memory. Further communicators use the other algorithms. */
    private static final int MOST_COMMUNICATORS = 16;

    /** NCCL counts on the 8 MiB that a C program has. */
    private static final long STACK_BYTES = 16 << 20;

    private static final long WATCH_MILLIS = 200;

    public final NcclQueue queue;
    final PointToPoint p2p;
    final Notices notices;
    private final Settings settings;
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(NcclRuntime::newThread);
    private final Map<GpuContext, CompletableFuture<String>> trials = new HashMap<>();
    private final List<NcclCommunicator> communicators = new ArrayList<>();
    private final List<CompletableFuture<?>> destructions = new ArrayList<>();

    private @Nullable Nccl library;
    private @Nullable String whyNoLibrary;

    private volatile boolean closing;

    /** Guarded by this object. */
    private boolean closed;

    public NcclRuntime(PointToPoint p2p, Settings settings, Notices notices) {
        this.p2p = p2p;
        this.settings = settings;
        this.notices = notices;
        this.queue = new NcclQueue(p2p.progress);
    }

    /** Loads the library if that has not been tried. Returns why this rank has none, or null. */
    public @Nullable String load(Driver driver) {
        if (library != null || whyNoLibrary != null) {
            return whyNoLibrary;
        }
        if (!settings.get(NcclSettings.ENABLED)) {
            whyNoLibrary = "it is turned off by "
                    + settings.given(NcclSettings.ENABLED).origin();
            return whyNoLibrary;
        }
        try {
            library = driver.nccl(settings.get(NcclSettings.LIBRARY));
        } catch (RondoException e) {
            whyNoLibrary = "it cannot be loaded: " + e.getMessage();
            Origin origin = settings.given(NcclSettings.LIBRARY).origin();
            if (!origin.equals(Origin.DEFAULT)) {
                notices.say(origin + " names an NCCL, but " + whyNoLibrary);
            }
        }
        return whyNoLibrary;
    }

    /** Only once {@link #load} has succeeded. */
    public Nccl library() {
        return Objects.requireNonNull(library);
    }

    /**
     * Finds out why this rank cannot use NCCL on a GPU; the text is empty if it can. The first time, that makes a
     * communicator of this rank alone, which also loads NCCL's kernels.
     */
    public CompletableFuture<String> tryOut(GpuContext gpu) {
        String missing = load(gpu.driver);
        if (missing != null) {
            return CompletableFuture.completedFuture(missing);
        }
        return trials.computeIfAbsent(gpu, untried -> run(gpu, () -> tryAlone(gpu)));
    }

    @Override
    public void close() {
        closing = true;
        boolean abort = queue.isRunning();
        for (NcclCommunicator communicator : List.copyOf(communicators)) {
            communicator.close(abort);
        }
        destructions.forEach(CompletableFuture::join);
        queue.close();
        thread.shutdown();
        synchronized (this) {
            closed = true;
        }
    }

    /** As {@link #tryOut}, for one more communicator. */
    CompletableFuture<String> admit(NcclCommunicator communicator, GpuContext gpu) {
        if (communicators.size() == MOST_COMMUNICATORS) {
            String full = MOST_COMMUNICATORS + " communicators use it already; free those that are no longer needed";
            notices.sayOnce("nccl quota", "a communicator's collectives do without NCCL, since " + full);
            return CompletableFuture.completedFuture(full);
        }
        communicators.add(communicator);
        return tryOut(gpu);
    }

    void forget(NcclCommunicator communicator) {
        communicators.remove(communicator);
    }

    /** Runs a task after the earlier ones. */
    <T> CompletableFuture<T> run(GpuContext gpu, Supplier<T> task) {
        return run(gpu, task, thread);
    }

    /** Repeats a check, and ends the job if it throws. No poll follows an enqueued call, whose stream would wait for ever. */
    Future<?> watch(Runnable check) {
        Runnable guarded = () -> {
            try {
                check.run();
            } catch (RondoException e) {
                p2p.progress.enter();
                try {
                    p2p.progress.pollOnly(() -> {
                        throw withAdvice(e);
                    });
                } finally {
                    p2p.progress.exit();
                }
            }
        };
        return thread.scheduleWithFixedDelay(guarded, WATCH_MILLIS, WATCH_MILLIS, TimeUnit.MILLISECONDS);
    }

    /**
     * Destroying gets a thread of its own: it may wait for the node's other ranks to do so too, and ranks free
     * communicators in any order. It frees memory, which stops all launches until the streams that are held have moved on.
     */
    void destroy(GpuContext gpu, Runnable destruction) {
        destructions.removeIf(CompletableFuture::isDone);
        Supplier<Boolean> task = () -> {
            while (p2p.devices.areStreamsHeld() && !closing) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(WATCH_MILLIS));
            }
            destruction.run();
            return true;
        };
        destructions.add(run(gpu, task, each -> newThread(each).start()));
    }

    /** The result of a task that is done. If NCCL failed, the poll that asks for it fails and so ends the job. */
    static <T> T resultOf(CompletableFuture<T> task) {
        try {
            return task.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RondoException failure ? withAdvice(failure) : e;
        }
    }

    static RondoException withAdvice(RondoException failure) {
        return ErrorClass.OTHER.error(
                "%s; NCCL_DEBUG=WARN tells more, and %s=0 does without NCCL",
                failure.getMessage(), NcclSettings.ENABLED.variable());
    }

    private String tryAlone(GpuContext gpu) {
        if (gpu.context != gpu.driver.primaryContext(gpu.device.ordinal())) {
            return "it works only in a GPU's primary context";
        }
        try {
            library().destroyComm(library().createComm(library().uniqueId(), 0, 1), false);
            return "";
        } catch (RondoException e) {
            notices.sayOnce(
                    "nccl trial", "collectives do without NCCL " + library().version() + ": " + e.getMessage());
            return String.valueOf(e.getMessage());
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Ringing cannot fail.
    private <T> CompletableFuture<T> run(GpuContext gpu, Supplier<T> task, Executor executor) {
        Supplier<T> inContext = () -> {
            gpu.driver.pushContext(gpu.context);
            try {
                return task.get();
            } finally {
                gpu.driver.popContext();
            }
        };
        CompletableFuture<T> result = CompletableFuture.supplyAsync(inContext, executor);
        result.whenComplete((value, failure) -> ring());
        return result;
    }

    /** A task may outlast the rank, if it waits for one that never made its call. */
    private synchronized void ring() {
        if (!closed) {
            p2p.doorbells.own.ring();
        }
    }

    private static Thread newThread(Runnable task) {
        Thread thread = new Thread(null, task, "rondo-nccl", STACK_BYTES);
        thread.setDaemon(true);
        return thread;
    }
}
