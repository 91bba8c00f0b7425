package io.rondo.rma;

import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.datatype.ValueOrder;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.progress.Operation;
import io.rondo.protocol.PointToPoint;
import io.rondo.protocol.SendMode;
import io.rondo.rma.Condition.Awaited;
import io.rondo.rma.WindowSegment.Signal;
import io.rondo.transport.ZeroCopyPath;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** The origin's half of a {@link WindowLink}: sends requests, takes replies, and knows which accesses are still under way. */
final class LinkClient {
    /** An origin that is this far ahead of its target waits, so that an epoch of any length takes bounded memory. */
    private static final int MOST_UNDER_WAY = 1024;

    private static final int ACCESS_BYTES = 4 + 3 * Long.BYTES;

    /** Whether the target has been sent something that it has not been asked to confirm. */
    boolean unconfirmed;

    private final Window window;
    private final PointToPoint p2p;
    private final WindowLink link;
    private final Target target;

    /** The accesses that still use the origin's buffers, oldest first. */
    private final ArrayDeque<PendingAccess> underWay = new ArrayDeque<>();

    private final ArrayDeque<PendingAccess> awaitingRecords = new ArrayDeque<>();
    private final IdentityHashMap<Layout, Integer> slotOf = new IdentityHashMap<>();
    private final @Nullable Layout[] slots = new Layout[WindowLink.LAYOUT_SLOTS];
    private int nextSlot;
    private long flushes;
    private long lockRequests;

    LinkClient(Window window, WindowLink link) {
        this.window = window;
        this.link = link;
        p2p = window.p2p;
        target = link.peer;
    }

    void awaitRoom(String call) {
        if (underWay.size() + link.requests.backlog() >= MOST_UNDER_WAY) {
            new Condition(
                            window,
                            target,
                            Awaited.ACCESSES,
                            () -> underWay.size() + link.requests.backlog() <= MOST_UNDER_WAY / 2)
                    .settle(true, call);
        }
    }

    /** Starts a put or get as one copy by the GPU, which needs nothing of the target; null if it is not fit for that. */
    @Nullable
    Operation copyByIpc(Access access) {
        Payload local = access.operand() != null ? access.operand() : access.result();
        if (target.ipcKey == null
                || local == null
                || access.action().accumulates()
                || !(local.isContiguous() && access.at().isContiguous())
                || !(local.memory.onDevice() || local.memory.kind() == MemoryKind.PINNED)) {
            return null;
        }
        ZeroCopyPath path = p2p.devices.pathTo(target.worldRank);
        byte[] key = path == null ? null : path.keyAt(target.ipcKey, access.at().start());
        PendingAccess copy = new PendingAccess(access);
        copy.awaitsResult = true;
        Memory span = local.view(0, access.bytes(), new Memory());
        if (path == null
                || key == null
                || !path.copy(key, span, access.operand() != null, () -> copy.awaitsResult = false)) {
            return null;
        }
        return track(copy);
    }

    Operation send(Access access) {
        Payload at = access.at();
        Payload operand = access.operand();
        Payload result = access.result();
        int slot = at.isContiguous() ? WindowLink.CONTIGUOUS : slotFor(at.layout());
        boolean operandInRecord = operand != null && fitsRecord(operand, operand.bytes());
        boolean resultInRecord = result != null && fitsRecord(result, access.bytes()) && !target.onDevice;
        int dataBytes = operand != null && operandInRecord ? (int) operand.bytes() : 0;
        int flags = (operandInRecord ? WindowLink.OPERAND_IN_RECORD : 0)
                | (result != null ? WindowLink.FETCHES : 0)
                | (resultInRecord ? WindowLink.RESULT_IN_RECORD : 0);
        ByteBuffer out = link.requests.append(WindowLink.ACCESS, ACCESS_BYTES + dataBytes);
        out.put((byte) access.action().operator()).put((byte) access.action().type());
        out.put((byte) flags).put((byte) slot);
        out.putLong(at.isContiguous() ? at.start() : at.offset());
        out.putLong(at.isContiguous() ? at.bytes() : at.count()).putLong(access.bytes());
        if (operand != null && operandInRecord) {
            p2p.copy(operand, BatchStream.take(out, dataBytes));
        }
        // A result proves that its access is over, but not that an empty one has been explained yet.
        unconfirmed |= result == null || window.isDynamic();
        if (operandInRecord && result == null) {
            return Operation.DONE;
        }
        PendingAccess pending = new PendingAccess(access);
        if (resultInRecord) {
            pending.awaitsResult = true;
            awaitingRecords.addLast(pending);
        } else if (result != null) {
            pending.receive =
                    p2p.receive(window.context, target.rank, WindowLink.RESULTS, result.inOrder(ValueOrder.UNKNOWN));
        }
        if (operand != null && !operandInRecord) {
            link.requests.send();
            pending.send = p2p.send(
                    window.context,
                    target.rank,
                    WindowLink.OPERANDS,
                    operand.inOrder(ValueOrder.UNKNOWN),
                    SendMode.STANDARD);
        }
        return track(pending);
    }

    /** Returns how many grants there will have been when this one has come. */
    long askForLock(boolean exclusive) {
        link.requests.append(WindowLink.LOCK, 1).put((byte) (exclusive ? 1 : 0));
        link.requests.send();
        return ++lockRequests;
    }

    void unlock(boolean exclusive) {
        link.requests.append(WindowLink.UNLOCK, 1).put((byte) (exclusive ? 1 : 0));
        unconfirmed = true;
        beginFlush(true);
    }

    void complete() {
        link.requests.append(WindowLink.COMPLETE, 0);
    }

    void beginFlush(boolean remote) {
        if (remote && unconfirmed) {
            unconfirmed = false;
            flushes++;
            link.requests.append(WindowLink.FLUSH, 0);
        }
        link.requests.send();
    }

    /** Waits for the accesses so far, but not for those that other threads start meanwhile. */
    void flush(boolean remote, String call) {
        beginFlush(remote);
        long confirmations = remote ? flushes : 0;
        PendingAccess last = underWay.peekLast();
        if (last != null) {
            new Condition(window, target, Awaited.ACCESSES, last::isDone).settle(true, call);
        }
        window.awaitSignal(target, Signal.FLUSHED, confirmations, Awaited.ACCESSES, true, call);
    }

    boolean poll() {
        boolean worked = false;
        for (ByteBuffer in; (in = link.replies.next()) != null; worked = true) {
            onReply(in);
        }
        for (; !underWay.isEmpty() && underWay.getFirst().hasEnded(); worked = true) {
            underWay.removeFirst().end();
        }
        return worked;
    }

    boolean isIdle() {
        return underWay.isEmpty();
    }

    private void onReply(ByteBuffer in) {
        switch (in.get()) {
            case WindowLink.RESULT -> {
                int bytes = in.getInt();
                link.require(!awaitingRecords.isEmpty(), "a result that was not asked for");
                awaitingRecords.removeFirst().onResult(BatchStream.take(in, bytes));
            }
            case WindowLink.SIGNAL -> window.onSignal(target, Signal.values()[in.get()]);
            case WindowLink.OUTSIDE -> window.fail(window.outside(target, in.getLong(), in.getLong()));
            default -> link.require(false, "an unknown reply");
        }
    }

    private Operation track(PendingAccess pending) {
        underWay.addLast(pending);
        window.links.wake(link);
        return pending;
    }

    private static boolean fitsRecord(Payload data, long bytes) {
        return bytes <= WindowLink.MOST_IN_RECORD && !data.memory.onDevice();
    }

    /** Sends a layout unless the target has it, in place of the one that it got longest ago. */
    private int slotFor(Layout layout) {
        Integer known = slotOf.get(layout);
        if (known != null) {
            return known;
        }
        FlatLayout flat = new FlatLayout(layout);
        int slot = nextSlot;
        nextSlot = (slot + 1) % slots.length;
        slotOf.remove(slots[slot]);
        slotOf.put(layout, slot);
        slots[slot] = layout;
        flat.write(link.requests.append(WindowLink.LAYOUT, 1 + flat.bytes()).put((byte) slot));
        return slot;
    }

    /** An access until the origin's buffers are free. Accesses end in the order in which they began. */
    private final class PendingAccess extends Operation {
        private final Access access;
        private Operation send = Operation.DONE;
        private @Nullable Operation receive;

        /** Whether a record with the result, or the end of a copy by the GPU, is still to come. */
        private boolean awaitsResult;

        PendingAccess(Access access) {
            this.access = access;
        }

        void onResult(Payload data) {
            Payload result = access.result();
            link.require(result != null && data.bytes() <= access.bytes(), "too long a result");
            if (result != null) {
                p2p.copy(data, result);
            }
            checkResult(data.bytes());
            awaitsResult = false;
        }

        boolean hasEnded() {
            return !awaitsResult && send.isDone() && (receive == null || receive.isDone());
        }

        void end() {
            send.releaseOrThrow();
            if (receive != null) {
                checkResult(receive.bytes());
                receive.releaseOrThrow();
            }
            complete();
        }

        @Override
        public @Nullable RondoException deadEnd() {
            return p2p.lossIn(window.context, target.rank);
        }

        @Override
        public String describe() {
            return "an access of " + access.bytes() + " bytes to " + target
                    + p2p.contexts.describe(window.context.id());
        }

        private void checkResult(long arrived) {
            if (arrived < access.bytes()) {
                fail(ErrorClass.RMA_RANGE.error("the access does not lie in the window of %s", target));
            }
        }
    }
}
