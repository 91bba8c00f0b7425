package io.rondo.rma;

import io.rondo.collective.op.NumberType;
import io.rondo.collective.op.Operator;
import io.rondo.collective.op.PredefinedReduction;
import io.rondo.collective.op.Reduction;
import io.rondo.cuda.DeviceRegion;
import io.rondo.cuda.GpuContext;
import io.rondo.datatype.Dense;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.PointToPoint;
import io.rondo.protocol.SendMode;
import io.rondo.rma.WindowSegment.Signal;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The target's half of a {@link WindowLink}: carries out one origin's requests. A put or get is only started, and the next request
 * follows at once. Any other request holds up the later ones until it is over, which keeps accumulates in order.
 */
final class LinkServer {
    private final Window window;
    private final PointToPoint p2p;
    private final WindowLink link;
    private final Target origin;
    private final @Nullable Layout[] layouts = new Layout[WindowLink.LAYOUT_SLOTS];
    private final ArrayDeque<Started> started = new ArrayDeque<>();

    /** What the current request waits for, and how it goes on then. */
    private @Nullable BooleanSupplier ready;

    private Runnable next = () -> {};

    /** Where in the window the current request accesses; negative if it does not. */
    private long place = -1;

    /** A message or copy that is under way, the block to give back after it, and its request's {@link #place}. */
    private record Started(Operation operation, @Nullable Memory block, long place) {}

    LinkServer(Window window, WindowLink link) {
        this.window = window;
        this.link = link;
        p2p = window.p2p;
        origin = link.peer;
    }

    /** Tells the origin that this rank has called {@code post}. */
    void post() {
        signal(Signal.POST);
        link.replies.send();
    }

    boolean poll() {
        for (boolean worked = false; ; worked = true) {
            ByteBuffer in;
            if (!started.isEmpty() && started.getFirst().operation.isDone()) {
                Started over = started.removeFirst();
                over.operation.release();
                give(over.block);
            } else if (ready != null && ready.getAsBoolean()) {
                ready = null;
                next.run();
            } else if (ready == null && (in = link.requests.next()) != null) {
                begin(in);
            } else {
                return worked;
            }
        }
    }

    boolean isIdle() {
        return ready == null && started.isEmpty();
    }

    boolean isAccessing(Attachments.Attached region) {
        return (ready != null && region.holds(place)) || started.stream().anyMatch(each -> region.holds(each.place));
    }

    private void begin(ByteBuffer in) {
        place = -1;
        switch (in.get()) {
            case WindowLink.LAYOUT -> layouts[in.get()] = FlatLayout.read(in);
            case WindowLink.ACCESS -> beginAccess(in);
            case WindowLink.LOCK -> lock(in.get() != 0);
            case WindowLink.UNLOCK -> {
                boolean exclusive = in.get() != 0;
                when(started::isEmpty, () -> ownLock().release(exclusive));
            }
            case WindowLink.COMPLETE -> when(started::isEmpty, () -> window.onSignal(origin, Signal.COMPLETE));
            case WindowLink.FLUSH -> when(started::isEmpty, () -> signal(Signal.FLUSHED));
            default -> link.require(false, "an unknown request");
        }
    }

    /** Queues for the lock in the origin's place. */
    private void lock(boolean exclusive) {
        TicketLock lock = ownLock();
        long ticket = lock.request(exclusive);
        lock.beginWait();
        when(() -> lock.isDue(ticket), () -> {
            lock.endWait();
            signal(Signal.LOCK_GRANTED);
        });
    }

    private void beginAccess(ByteBuffer in) {
        Action action = new Action(in.get(), in.get());
        int flags = in.get();
        int slot = in.get();
        Layout layout = slot == WindowLink.CONTIGUOUS ? Layout.BYTE : layouts[slot];
        long offset = in.getLong();
        long count = in.getLong();
        long bytes = in.getLong();
        link.require(layout != null && count > 0, "an access to no elements");
        Payload at = new Payload().describe(offset, Objects.requireNonNull(layout), count);
        long operandBytes = action.operandBytes(bytes);
        boolean operandInRecord = (flags & WindowLink.OPERAND_IN_RECORD) != 0;
        boolean resultInRecord = (flags & WindowLink.RESULT_IN_RECORD) != 0;
        boolean fetches = (flags & WindowLink.FETCHES) != 0;
        link.require(bytes > 0 && bytes <= at.bytes() && action.isValid(bytes), "an impossible access");
        link.require(
                (!operandInRecord || operandBytes <= in.remaining())
                        && (!resultInRecord || bytes <= WindowLink.MOST_IN_RECORD),
                "too much data for a record");
        Payload operand = operandInRecord ? BatchStream.take(in, (int) operandBytes) : null;
        place = at.start();
        if (!window.resolve(at)) {
            place = -1;
            link.replies
                    .append(WindowLink.OUTSIDE, 2 * Long.BYTES)
                    .putLong(at.start())
                    .putLong(at.end());
            if (operandBytes > 0 && operand == null) {
                start(receiveOperand(new Payload()), null);
            }
            if (fetches) {
                answer(new Payload(), resultInRecord, null);
            }
        } else if (action.operator() == Action.PUT) {
            start(operand != null ? p2p.copy(operand, at) : receiveOperand(at), null);
        } else if (action.operator() == Action.GET && !(resultInRecord && at.memory.onDevice())) {
            answer(at, resultInRecord, null);
        } else if (fetches || operandInRecord || !tryAccumulateOnGpu(action, at, bytes)) {
            // This includes a get that needs device memory on the host.
            Memory block = p2p.blocks.take(operandBytes + (fetches ? bytes : 0));
            Payload from = operand != null ? operand : new Payload().set(block, 0, Layout.BYTE, operandBytes);
            Payload to = fetches ? new Payload().set(block, operandBytes, Layout.BYTE, bytes) : null;
            Access access = new Access(action, at, bytes, operandBytes > 0 ? from : null, to);
            Runnable finish = to != null ? () -> answer(to, resultInRecord, block) : () -> give(block);
            after(operand == null && operandBytes > 0 ? receiveOperand(from) : Operation.DONE, () -> {
                accumulate(access, finish);
            });
        }
    }

    /** Has a kernel combine contiguous numbers, with the operand beside them. Returns false if the access is not for that. */
    private boolean tryAccumulateOnGpu(Action action, Payload at, long bytes) {
        if (!at.memory.onDevice() || !at.isContiguous() || action.operator() < 0 || action.paddedPairBytes() > 0) {
            return false;
        }
        NumberType type = NumberType.values()[action.type()];
        GpuContext gpu = DeviceRegion.of(at.memory).gpu();
        Memory scratch =
                ((at.memory.address() + at.start()) | bytes) % type.extent == 0 ? gpu.takeScratch(bytes) : null;
        if (scratch == null) {
            return false;
        }
        Layout element = new Dense(type.extent);
        Payload operand = new Payload().set(scratch, 0, element, bytes / type.extent);
        Payload numbers = new Payload().set(at.memory, at.start(), element, bytes / type.extent);
        Reduction reduction = new PredefinedReduction(Operator.values()[action.operator()], type);
        Runnable combine = () -> {
            window.links.accumulating = true;
            after(window.windows.collectives.reduceLocal(operand, numbers, reduction), () -> {
                window.links.accumulating = false;
                gpu.giveScratch(scratch);
            });
        };
        after(receiveOperand(operand), () -> when(() -> !window.links.accumulating, combine));
        return true;
    }

    private void accumulate(Access access, Runnable finish) {
        if (Window.isAddressable(access.at().memory)) {
            window.links.own.access(access);
            finish.run();
        } else {
            when(() -> !window.links.accumulating, () -> accumulateOnCopy(access, finish));
        }
    }

    /** For an array or device memory. Only this rank accumulates on those, so it needs no lock but its own flag. */
    private void accumulateOnCopy(Access access, Runnable finish) {
        Action action = access.action();
        Payload at = access.at();
        Memory block = p2p.blocks.take(action.stagedBytes(at.bytes()));
        Payload copy = action.staged(block, at.bytes());
        window.links.accumulating = true;
        after(p2p.copy(at, copy), () -> {
            window.links.own.access(new Access(action, copy, access.bytes(), access.operand(), access.result()));
            after(access.operand() != null ? p2p.copy(copy, at) : Operation.DONE, () -> {
                window.links.accumulating = false;
                give(block);
                finish.run();
            });
        });
    }

    private void answer(Payload result, boolean inRecord, @Nullable Memory block) {
        if (inRecord) {
            int bytes = (int) result.bytes();
            ByteBuffer out = link.replies
                    .append(WindowLink.RESULT, Integer.BYTES + bytes)
                    .putInt(bytes);
            p2p.copy(result, BatchStream.take(out, bytes));
            give(block);
        } else {
            start(p2p.send(window.context, origin.rank, WindowLink.RESULTS, result, SendMode.STANDARD), block);
        }
    }

    private Operation receiveOperand(Payload into) {
        return p2p.receive(window.context, origin.rank, WindowLink.OPERANDS, into);
    }

    private void start(Operation operation, @Nullable Memory block) {
        started.addLast(new Started(operation, block, place));
    }

    private void signal(Signal kind) {
        link.replies.append(WindowLink.SIGNAL, 1).put((byte) kind.ordinal());
    }

    private void when(BooleanSupplier condition, Runnable then) {
        ready = condition;
        next = then;
    }

    private void after(Operation operation, Runnable then) {
        when(operation::isDone, () -> {
            operation.releaseOrThrow();
            then.run();
        });
    }

    private void give(@Nullable Memory block) {
        if (block != null) {
            p2p.blocks.give(block);
        }
    }

    private TicketLock ownLock() {
        return Objects.requireNonNull(window.self.lock);
    }
}
