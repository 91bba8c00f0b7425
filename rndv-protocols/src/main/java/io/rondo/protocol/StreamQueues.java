package io.rondo.protocol;

import io.rondo.progress.Operation;
import io.rondo.progress.ProgressEngine;
import io.rondo.progress.StallWatch;
import io.rondo.transport.Pollable;
import io.rondo.transport.cudaipc.ApplicationStream;
import io.rondo.transport.cudaipc.EnqueuedCall;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A rank's enqueued operations, in the order of each stream. The program may be waiting for its stream inside CUDA, so this
 * task does for them what a wait would: it finds out if a peer has finalized, and reports a stall.
 */
public final class StreamQueues implements Pollable {
    /** How long a call waits, while no stream gets any further, for what earlier calls hold. */
    static final long PATIENCE_NANOS = 1_000_000_000;

    /** Ranks that enqueue in step hear from each other within this time, and then need no progress thread. */
    private static final long LINGER_MICROS = 40;

    /** After so many calls that each came within that time of the last, the next can be counted on to poll. */
    private static final int CALLS_OF_A_BURST = 100;

    /** A short stall timeout only asks for early reports, and must not end a job whose GPU is just busy. */
    private static final long LEAST_DEADLOCK_NANOS = 30_000_000_000L;

    private static final long WATCHED_AFTER_NANOS = 250_000_000;
    private static final int SHORT_NAPS = 20;

    private final PointToPoint p2p;
    private final ProgressEngine progress;

    /** Those with an operation, or with a failure that the program has not been told of. */
    private final List<StreamQueue> queues = new ArrayList<>();

    /** Those that a stream has yet to pass, or that have a part under way. */
    private final ArrayDeque<EnqueuedOperation> unfinished = new ArrayDeque<>();

    /** Stands for those in a loop of tests. */
    private final Operation earlierCalls = new Operation() {
        @Override
        public void checkPeers() {
            if (!unfinished.isEmpty()) {
                unfinished.getFirst().checkPeers();
            }
        }

        @Override
        public String describe() {
            return unfinished.isEmpty()
                    ? "the streams of other ranks"
                    : unfinished.getFirst().describe();
        }
    };

    private int onStreams;
    private long lastCallNanos;
    private long quickCalls;

    /** Changes whenever an operation gets further. */
    private long steps;

    /** Its value when patience last ran out, after which waiting is in vain until it changes. */
    private long stuckAt = -1;

    private StreamQueues(PointToPoint p2p) {
        this.p2p = p2p;
        this.progress = p2p.progress;
        p2p.devices.watchLaunches(
                Math.max(LEAST_DEADLOCK_NANOS, progress.stallNanos), progress::runningPoll, progress.supervisor::fail);
    }

    /** Made on first use. */
    public static StreamQueues of(PointToPoint p2p) {
        if (p2p.streams == null) {
            p2p.streams = new StreamQueues(p2p);
        }
        return p2p.streams;
    }

    /** Starts an operation, which the caller must then submit. It may first wait for what earlier ones hold. */
    public void start(ApplicationStream stream, EnqueuedOperation operation, EnqueuedOperation.Owner owner) {
        operation.stream = stream;
        operation.plan();
        if (!reserve(stream, operation, true) && !awaitPatiently(() -> reserve(stream, operation, true))) {
            while (!reserve(stream, operation, false)) {
                progress.test(earlierCalls, "enqueued calls");
            }
        }
        StreamQueue queue = find(stream);
        operation.queue = queue != null ? queue : new StreamQueue(stream);
        operation.owner = owner;
        operation.queue.add(operation);
        unfinished.add(operation);
        p2p.immediate.usesDevices = true;
        if (onStreams++ == 0) {
            p2p.devices.setStreamsHeld(true);
            progress.add(this);
        }
        operation.start();
        progress.shortNaps = SHORT_NAPS;
    }

    /**
     * Ends the call of an operation that has been submitted: polls once, and a little longer if it awaits its match. While it
     * may need launches, the program is kept from going on to load a kernel or free memory, which would hold those up.
     */
    public void linger(EnqueuedOperation operation, String call) {
        progress.poll();
        progress.await(operation.awaitedByCaller(), call);
        long now = System.nanoTime();
        quickCalls = now - lastCallNanos < 1000 * LINGER_MICROS ? quickCalls + 1 : 0;
        long end = now + (quickCalls < CALLS_OF_A_BURST ? 1000 * Math.min(LINGER_MICROS, progress.spinMicros) : 0);
        for (; operation.awaitsMatch() && now - end < 0; now = System.nanoTime()) {
            progress.poll();
        }
        lastCallNanos = now;
        if (operation.mayNeedLaunches()) {
            awaitPatiently(() -> !operation.mayNeedLaunches(), operation.patienceNanos());
        }
    }

    /** Waits until a stream has passed all that was enqueued on it. */
    public void await(ApplicationStream stream, String call) {
        StreamQueue queue = find(stream);
        if (queue != null && !queue.operations.isEmpty()) {
            progress.await(queue.operations.getLast(), call);
        }
    }

    /** Waits until all streams have, unless they stop getting further. */
    public void awaitAllPatiently() {
        awaitPatiently(() -> onStreams == 0);
    }

    /** The first failure on a stream since the last time. */
    public @Nullable RuntimeException takeFailure(ApplicationStream stream) {
        StreamQueue queue = find(stream);
        return queue == null ? null : queue.takeFailure();
    }

    /** For Finalize, before its barrier: waits for the collectives, since this rank is about to say that it sends no more. */
    public void awaitCollectives() {
        for (EnqueuedOperation operation : List.copyOf(unfinished)) {
            if (operation.runsCollective()) {
                progress.await(operation, "Finalize");
            }
        }
    }

    /** After that barrier: waits for the rest, of which what has found no match never will. Returns an untold failure. */
    public @Nullable RuntimeException finish() {
        stuckAt = -1;
        while (!awaitPatiently(unfinished::isEmpty)) {
            List.copyOf(unfinished).forEach(EnqueuedOperation::withdraw);
            stuckAt = -1;
        }
        return queues.isEmpty() ? null : queues.get(0).takeFailure();
    }

    @Override
    public boolean poll() {
        long before = steps;
        for (int i = queues.size() - 1; i >= 0; i--) {
            queues.get(i).poll();
        }
        progress.shortNaps = SHORT_NAPS;
        return steps != before;
    }

    /** A peer rings for a match, but a stream does not when it gets further. */
    @Override
    public int prepareToSleep() {
        for (StreamQueue queue : queues) {
            if (!queue.operations.isEmpty() && !queue.operations.getFirst().isLeftToPeers()) {
                return STAY_AWAKE;
            }
        }
        return NO_DESCRIPTOR;
    }

    boolean holdsStreams() {
        return onStreams > 0;
    }

    private boolean reserve(ApplicationStream stream, EnqueuedOperation operation, boolean patient) {
        EnqueuedCall call =
                stream.begin(operation.readers, operation.sources, operation.gpuBytes, operation.hostBytes, patient);
        if (call != null) {
            operation.call = call;
        }
        return call != null;
    }

    private boolean awaitPatiently(BooleanSupplier condition) {
        return awaitPatiently(condition, PATIENCE_NANOS);
    }

    /** Returns false once nothing has got further for a while, since that may take a later call of the program's. */
    private boolean awaitPatiently(BooleanSupplier condition, long patienceNanos) {
        long seen = -1;
        for (long deadline = 0; !condition.getAsBoolean(); progress.test(earlierCalls, "enqueued calls")) {
            deadline = steps != seen ? System.nanoTime() + patienceNanos : deadline;
            seen = steps;
            if (steps == stuckAt || System.nanoTime() - deadline > 0) {
                stuckAt = steps;
                return false;
            }
        }
        return true;
    }

    private @Nullable StreamQueue find(ApplicationStream stream) {
        for (int i = 0; i < queues.size(); i++) {
            if (queues.get(i).isOf(stream)) {
                return queues.get(i);
            }
        }
        return null;
    }

    final class StreamQueue {
        private final ApplicationStream stream;
        private final Thread thread = Thread.currentThread();
        private final ArrayDeque<EnqueuedOperation> operations = new ArrayDeque<>();
        private @Nullable RuntimeException failure;

        // About the first operation.
        private long waitingSince;
        private @Nullable StallWatch watch;

        private StreamQueue(ApplicationStream stream) {
            this.stream = stream;
        }

        void noteFailure(RuntimeException thrown) {
            StreamQueue listed = stream.isPerThread() ? this : find(stream);
            StreamQueue queue = listed != null ? listed : this;
            queue.list();
            queue.failure = queue.failure == null ? thrown : queue.failure;
        }

        void forget(EnqueuedOperation operation) {
            unfinished.remove(operation);
            steps++;
        }

        @SuppressWarnings("ReferenceEquality")
        private boolean isOf(ApplicationStream other) {
            return stream.handle == other.handle
                    && stream.gpu == other.gpu
                    && (!stream.isPerThread() || thread == Thread.currentThread());
        }

        private void add(EnqueuedOperation operation) {
            list();
            operations.addLast(operation);
        }

        private void list() {
            if (operations.isEmpty() && failure == null) {
                queues.add(this);
            }
        }

        private void unlistIfIdle() {
            if (operations.isEmpty() && failure == null) {
                queues.remove(this);
            }
        }

        private @Nullable RuntimeException takeFailure() {
            RuntimeException taken = failure;
            failure = null;
            unlistIfIdle();
            return taken;
        }

        private void poll() {
            while (!operations.isEmpty() && operations.getFirst().call.poll()) {
                EnqueuedOperation passed = operations.removeFirst();
                waitingSince = 0;
                watch = null;
                steps++;
                unlistIfIdle();
                if (--onStreams == 0) {
                    progress.remove(StreamQueues.this);
                    p2p.devices.setStreamsHeld(false);
                }
                passed.onStreamPassed();
            }
            if (!operations.isEmpty()) {
                watchFirst(System.nanoTime());
            }
        }

        private void watchFirst(long now) {
            waitingSince = waitingSince == 0 ? now : waitingSince;
            if (watch == null && now - waitingSince >= WATCHED_AFTER_NANOS) {
                watch = new StallWatch(progress, waitingSince);
            }
            if (watch != null) {
                watch.check(operations.getFirst(), "a CUDA stream", true, now);
            }
        }
    }
}
