package io.rondo.collective.nccl;

import io.rondo.cuda.Nccl;
import io.rondo.cuda.PointerCache;
import io.rondo.progress.ProgressEngine;
import io.rondo.transport.Pollable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Runs one rank's NCCL calls, one at a time. NCCL can deadlock unless all ranks launch theirs in the same order, even
 * on different communicators, which MPI does not ask of a program. So the ranks agree on an order, by Skeen's algorithm:
 * each proposes a time later than any that it has seen, the latest proposal counts, and a call runs once it is the
 * earliest in the queue and its time is agreed.
 *
 * <p>A call holds up later ones from its proposal on. It must therefore be proposed only when all its ranks have made
 * it and their buffers are ready, so that it needs nothing more from the program. An enqueued call holds up nothing once it
 * is launched, so it need not wait for its buffers.
 */
public final class NcclQueue implements Pollable {
    private static final Comparator<Entry> ORDER = Comparator.<Entry>comparingLong(entry -> entry.time)
            .thenComparing(entry -> entry.communicator.uniqueId(), Arrays::compare)
            .thenComparingLong(entry -> entry.number);

    private final ProgressEngine progress;
    private final List<Entry> entries = new ArrayList<>();
    private long clock;

    NcclQueue(ProgressEngine progress) {
        this.progress = progress;
    }

    /**
     * Queues the collective with this number on a communicator that is set up.
     *
     * @param stream that of an enqueued call, which is done once it is launched there; else {@code NO_STREAM}
     */
    public Entry propose(NcclCommunicator communicator, long number, List<Nccl.Primitive> calls, long stream) {
        if (entries.isEmpty()) {
            progress.add(this);
        }
        Entry entry = new Entry(communicator, number, calls, stream, ++clock);
        entries.add(entry);
        return entry;
    }

    @Override
    public boolean poll() {
        Entry first = first();
        if (!first.agreed) {
            return false;
        } else if (first.launch == null) {
            first.launch = first.communicator.launch(first.calls, first.stream);
            return true;
        } else if (!first.launch.isDone()) {
            return false;
        }
        NcclRuntime.resultOf(first.launch);
        first.done = first.stream != PointerCache.NO_STREAM || first.communicator.isIdle();
        if (first.done) {
            first.withdraw();
        }
        return first.done;
    }

    /** A GPU rings no doorbell. */
    @Override
    public int prepareToSleep() {
        CompletableFuture<?> launch = first().launch;
        return launch != null && launch.isDone() ? STAY_AWAKE : NO_DESCRIPTOR;
    }

    boolean isRunning() {
        return !entries.isEmpty() && first().launch != null;
    }

    void close() {
        progress.remove(this);
    }

    private Entry first() {
        return Collections.min(entries, ORDER);
    }

    /** One collective. */
    public final class Entry {
        private final NcclCommunicator communicator;
        private final long number;
        private final List<Nccl.Primitive> calls;
        private final long stream;
        private long time;
        private boolean agreed;
        private @Nullable CompletableFuture<?> launch;
        private boolean done;

        private Entry(NcclCommunicator communicator, long number, List<Nccl.Primitive> calls, long stream, long time) {
            this.communicator = communicator;
            this.number = number;
            this.calls = calls;
            this.stream = stream;
            this.time = time;
        }

        public long time() {
            return time;
        }

        /** Takes the latest of all ranks' proposals. */
        public void agree(long latest) {
            time = latest;
            clock = Math.max(clock, latest);
            agreed = true;
        }

        public boolean isAgreed() {
            return agreed;
        }

        public boolean isDone() {
            return done;
        }

        /** Leaves the queue. Until it is done, that is only for one whose time is not agreed. */
        public void withdraw() {
            if (entries.remove(this) && entries.isEmpty()) {
                progress.remove(NcclQueue.this);
            }
        }

        /** Completes the sentence "it waits for ...". */
        public String awaited() {
            if (launch == null) {
                return "an earlier NCCL call";
            }
            return (launch.isDone() ? "NCCL's kernel" : "NCCL to connect to the other ranks")
                    + " (RONDO_NCCL=0 does without NCCL)";
        }
    }
}
