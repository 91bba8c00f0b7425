package io.rondo.bench.loop;

import io.rondo.bench.buffer.BufferAllocator;
import io.rondo.bench.buffer.BufferRange;
import io.rondo.bench.buffer.ElementType;
import io.rondo.bench.buffer.MessageBuffer;
import io.rondo.bench.buffer.TestPattern;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import mpi.Comm;
import mpi.Group;
import mpi.MPI;
import mpi.Win;
import org.jspecify.annotations.Nullable;

/**
 * An iteration is one epoch in which rank 0 accesses the window of rank 1, each access with a buffer and a place of its own.
 * Where the target has to take part, a latency is half of the time for both to take a turn.
 */
public final class OneSidedLoop implements TimedLoop {
    private final Comm comm;
    private final Plan plan;
    private final int rank;
    private final int partner;
    private final boolean takesTurns;
    private final boolean isOrigin;
    private final boolean isTarget;
    private final long windowBytes;
    private final List<MessageBuffer> buffers;
    private final Object[] handles;
    private final Group partnerGroup;
    private @Nullable MessageBuffer exposed;
    private @Nullable Win win;
    private int bytes;

    /** What an access is. */
    public enum Verb {
        PUT,
        GET,
        ACCUMULATE
    }

    /** How the window is made. */
    public enum Creation {
        CREATE("create"),
        ALLOCATE("allocate"),
        DYNAMIC("create_dynamic");

        public final String function;

        Creation(String function) {
            this.function = "MPI_Win_" + function;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** What completes the accesses. */
    public enum Sync {
        FLUSH("flush"),
        FLUSH_LOCAL("flush_local"),
        LOCK("lock/unlock"),
        LOCK_ALL("lock_all/unlock_all"),
        PSCW("post/start/complete/wait"),
        FENCE("fence");

        public final String functions;

        Sync(String functions) {
            this.functions = "MPI_Win_" + functions;
        }

        /** Whether the target takes part. */
        public boolean isActive() {
            return this == PSCW || this == FENCE;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Who makes how many accesses in an epoch. */
    public enum Traffic {
        ONE,
        STREAM,
        TWO_STREAMS
    }

    /** What to measure; {@code accesses} counts those of one origin in one epoch. */
    public record Plan(Verb verb, Creation creation, Sync sync, Traffic traffic, int accesses, long largest) {}

    /** Allocates this rank's buffers. The window needs both ranks, and so is made with the first size. */
    public OneSidedLoop(Comm comm, Plan plan, LongFunction<MessageBuffer> allocator) {
        this.comm = comm;
        this.plan = plan;
        rank = comm.getRank();
        partner = 1 - rank;
        takesTurns = plan.traffic == Traffic.ONE && plan.sync.isActive();
        isOrigin = rank == 0 || takesTurns || plan.traffic == Traffic.TWO_STREAMS;
        isTarget = rank == 1 || takesTurns || plan.traffic == Traffic.TWO_STREAMS;
        windowBytes = isTarget ? plan.largest * plan.accesses : 0;
        buffers = Stream.generate(() -> allocator.apply(plan.largest))
                .limit(isOrigin ? plan.accesses : 0)
                .toList();
        handles = buffers.stream().map(MessageBuffer::handle).toArray();
        exposed = plan.creation == Creation.ALLOCATE ? null : allocator.apply(windowBytes);
        partnerGroup = comm.getGroup().incl(new int[] {partner});
    }

    @Override
    public void resize(long size) {
        bytes = (int) size;
        if (win != null) {
            return;
        } else if (exposed == null) {
            win = Win.allocate(windowBytes, 1, MPI.INFO_NULL, comm);
            exposed = BufferAllocator.over(win.getBuffer());
        } else if (plan.creation == Creation.CREATE) {
            win = new Win(exposed.handle(), windowBytes, 1, MPI.INFO_NULL, comm);
        } else {
            win = new Win(MPI.INFO_NULL, comm);
            win.attach(exposed.handle(), windowBytes);
        }
        comm.barrier();
    }

    @Override
    public void run(double[] nanos, int iterations) {
        Win window = Objects.requireNonNull(win);
        boolean locksOnce = isOrigin && (plan.sync == Sync.FLUSH || plan.sync == Sync.FLUSH_LOCAL);
        if (locksOnce) {
            window.lock(MPI.LOCK_SHARED, partner, 0);
        }
        for (int i = 0; i < iterations; i++) {
            nanos[i] = iterate(window);
        }
        if (locksOnce) {
            window.unlock(partner);
        }
        comm.barrier();
    }

    @Override
    public boolean isTimed() {
        return rank == 0;
    }

    @Override
    public boolean isInPlace() {
        return plan.verb == Verb.ACCUMULATE;
    }

    @Override
    public List<BufferRange> sent(int round) {
        List<BufferRange> ranges = ranges(plan.verb == Verb.GET, round, rank);
        if (plan.verb == Verb.ACCUMULATE && isTarget) {
            TestPattern zeros = TestPattern.sum(ElementType.INT, round, 0, 0);
            ranges.add(new BufferRange(Objects.requireNonNull(exposed), 0, bytes, zeros));
        }
        return ranges;
    }

    @Override
    public List<BufferRange> received(int round) {
        return ranges(plan.verb != Verb.GET, round, partner);
    }

    @Override
    public void close() {
        if (win != null) {
            win.free();
        }
    }

    /** A method of its own, for the reason that {@link SerialLoop#iterate} gives. */
    private double iterate(Win window) {
        long start = System.nanoTime();
        if (plan.sync == Sync.FENCE) {
            window.fence(0);
        }
        if (!takesTurns) {
            epoch(window, isOrigin, isTarget);
            return (double) (System.nanoTime() - start);
        }
        epoch(window, rank == 0, rank == 1);
        epoch(window, rank == 1, rank == 0);
        return (System.nanoTime() - start) / 2.0;
    }

    private void epoch(Win window, boolean origin, boolean target) {
        Sync sync = plan.sync;
        if (target && sync == Sync.PSCW) {
            window.post(partnerGroup, 0);
        }
        if (origin) {
            if (sync == Sync.LOCK) {
                window.lock(MPI.LOCK_SHARED, partner, 0);
            } else if (sync == Sync.LOCK_ALL) {
                window.lockAll(0);
            } else if (sync == Sync.PSCW) {
                window.start(partnerGroup, 0);
            }
            issue(window);
            switch (sync) {
                case FLUSH -> window.flush(partner);
                case FLUSH_LOCAL -> window.flushLocal(partner);
                case LOCK -> window.unlock(partner);
                case LOCK_ALL -> window.unlockAll();
                case PSCW -> window.complete();
                default -> {}
            }
        }
        if (sync == Sync.FENCE) {
            window.fence(0);
        } else if (target && sync == Sync.PSCW) {
            window.waitFor();
        }
    }

    private void issue(Win window) {
        for (int i = 0; i < handles.length; i++) {
            long at = (long) i * bytes;
            if (plan.verb == Verb.PUT) {
                window.put(handles[i], bytes, MPI.BYTE, partner, at, bytes, MPI.BYTE);
            } else if (plan.verb == Verb.GET) {
                window.get(handles[i], bytes, MPI.BYTE, partner, at, bytes, MPI.BYTE);
            } else {
                window.accumulate(handles[i], bytes, MPI.BYTE, partner, at, bytes, MPI.BYTE, MPI.SUM);
            }
        }
    }

    /** This rank's places in its window, or else its buffers, with the data of a rank. */
    private List<BufferRange> ranges(boolean inWindow, int round, int source) {
        List<BufferRange> ranges = new ArrayList<>();
        for (int i = 0; (inWindow ? isTarget : isOrigin) && i < plan.accesses; i++) {
            MessageBuffer buffer = inWindow ? Objects.requireNonNull(exposed) : buffers.get(i);
            ranges.add(
                    new BufferRange(buffer, inWindow ? (long) i * bytes : 0, bytes, TestPattern.of(round, source, i)));
        }
        return ranges;
    }
}
