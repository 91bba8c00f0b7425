package io.rondo.rma;

import io.rondo.collective.CommCollectives;
import io.rondo.collective.schedule.AlgorithmCounter;
import io.rondo.collective.schedule.CollectiveArguments;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.datatype.ValueOrder;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.os.Linux;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.ImmediatePath;
import io.rondo.protocol.PointToPoint;
import io.rondo.rma.Condition.Awaited;
import io.rondo.rma.Exposure.Flavor;
import io.rondo.rma.WindowSegment.Signal;
import io.rondo.transport.ZeroCopyPath;
import java.lang.invoke.VarHandle;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One rank's side of a window. It checks each access against its target's epoch and bounds, and sends it on its way: by a
 * {@link DirectPath} or CUDA IPC where those reach, and otherwise by messages, over a {@link WindowLink}. All accumulates to one
 * place take the same way, which keeps them in order.
 *
 * <p>The methods that begin with {@code try} are on the immediate path. They need no lock, and where they return false
 * they have done nothing that the general path would not repeat without harm.
 */
public final class Window {
    /** A rank that polls a window in a loop must let the rest of its communication, and other ranks, go on. */
    private static final int SYNCS_PER_POLL = 1024;

    public final Epochs epochs;

    /** This rank's part. */
    public final Memory memory;

    public final Flavor flavor;

    final Windows windows;
    final PointToPoint p2p;
    final Context context;
    final Target[] targets;
    final Target self;
    final WindowLinks links;
    final WindowClosing closing;

    private final CommCollectives collectives;
    private final WindowSegment segment;
    private final @Nullable Attachments attachments;
    private final ZeroCopyPath.@Nullable Registration ipcExposure;
    private final boolean assists;

    /** The paths on which accesses wait for a flush. */
    private final DirectPath[] batching;

    /** Whether peers may send requests, which this rank must answer even while the program computes. */
    private boolean serves;

    private int syncsUntilPoll;
    private int idleSyncs;

    /** Of an access, for the call that completes it. */
    private @Nullable RondoException failure;

    Window(WindowSetup setup, CommCollectives forClosing) {
        windows = setup.windows;
        p2p = windows.p2p;
        context = setup.context;
        collectives = setup.collectives;
        targets = setup.targets;
        self = targets[context.rank];
        memory = setup.memory;
        flavor = setup.own.flavor();
        segment = Objects.requireNonNull(setup.segment);
        ipcExposure = setup.ipcExposure;
        assists = setup.assists;
        attachments = self.regions == null ? null : new Attachments(self.regions);
        List<DirectPath> unmapped = new ArrayList<>();
        for (Target target : targets) {
            if (target.direct != null && !target.direct.isMapped()) {
                unmapped.add(target.direct);
            }
        }
        batching = unmapped.toArray(new DirectPath[0]);
        epochs = new Epochs(this);
        links = new WindowLinks(
                this, new DirectPath(p2p, segment.memory.address() + segment.accumulateLock(self.member)));
        closing = new WindowClosing(this, forClosing);
        if (setup.needsMessages) {
            beginService();
        }
    }

    /** Whether a processor finds the memory at an address that stays the same. */
    static boolean isAddressable(Memory memory) {
        return memory.size() > 0 && (memory.kind() == MemoryKind.NATIVE || memory.kind() == MemoryKind.PINNED);
    }

    /** A put or a get between a buffer that {@code plain} describes and as many contiguous bytes of the target. */
    public boolean tryCopy(int rank, long displacement, @Nullable Object buffer, long plain, boolean outward) {
        long address = locate(rank, displacement, plain);
        Target target = address > 0 ? targets[rank] : null;
        if (target == null || target.direct == null) {
            return false;
        }
        int bytes = (int) plain & ImmediatePath.BYTE_COUNT;
        boolean copied = target.views != null
                && bytes <= MappedViews.MOST_BYTES
                && buffer instanceof Buffer nio
                && target.views.tryCopy(address - target.address, nio, bytes, outward);
        if (!copied && !target.direct.tryCopy(address, buffer, plain, outward)) {
            return false;
        }
        target.counters[outward ? Windows.PUTS : Windows.GETS].count(bytes);
        return true;
    }

    /** An accumulate of contiguous elements. Each buffer that the operator does not use is null, with a 0 for its word. */
    public boolean tryAccumulate(
            int rank,
            long displacement,
            int operator,
            int type,
            @Nullable Object from,
            long fromPlain,
            @Nullable Object compare,
            long comparePlain,
            @Nullable Object to,
            long toPlain) {
        long plain = fromPlain | comparePlain | toPlain; // Their sizes are equal.
        long address = locate(rank, displacement, plain);
        Target target = address > 0 ? targets[rank] : null;
        if (target == null || target.direct == null || !target.computable) {
            return false;
        }
        int bytes = (int) plain & ImmediatePath.BYTE_COUNT;
        if (!(target.views != null
                        && target.direct.tryAccumulateWord(address, operator, type, bytes, from, compare, to))
                && !target.direct.tryAccumulate(
                        address, operator, type, from, fromPlain, compare, comparePlain, to, toPlain)) {
            return false;
        }
        target.counters[Windows.ACCUMULATES].count(bytes);
        return true;
    }

    /** Orders this rank's loads and stores with those of others. Declines when it is time to {@link #poll}. */
    public boolean trySync() {
        VarHandle.fullFence();
        return --syncsUntilPoll > 0;
    }

    /** For every synchronising call on the general path. It advances all communication as often as that needs. */
    public void poll() {
        if (trySync()) {
            return;
        }
        syncsUntilPoll = serves || !windows.hasProgressThread ? 1 : SYNCS_PER_POLL;
        idleSyncs = p2p.progress.poll() ? 0 : idleSyncs + syncsUntilPoll;
        if (idleSyncs >= SYNCS_PER_POLL) {
            idleSyncs = 0;
            if (p2p.progress.spinMicros == 0) {
                Linux.yieldCore();
            }
        }
    }

    /** The place of so many elements in a target, for an {@link Access}. */
    public Payload place(int rank, long displacement, Layout layout, long count) {
        if (displacement < 0) {
            throw ErrorClass.DISP.error("the displacement %d is negative", displacement);
        }
        try {
            Payload at = new Payload().describe(Math.multiplyExact(displacement, targets[rank].unit), layout, count);
            if (at.bytes() == 0 || at.end() > at.start()) {
                return at;
            }
        } catch (ArithmeticException overflow) {
            // As below.
        }
        throw ErrorClass.RMA_RANGE.error("%d elements at displacement %d lie beyond any memory", count, displacement);
    }

    /** In which order a target's buffer holds its values, as far as the buffer's type tells. */
    public ValueOrder orderAt(int rank) {
        return targets[rank].order;
    }

    /** Whether a target's program reads numbers in the byte order in which they are computed. */
    public boolean isComputableAt(int rank) {
        return targets[rank].computable;
    }

    /**
     * Starts an access, which a flush or the end of the epoch completes.
     *
     * @param promptly whether the program will wait for the operation, so that nothing is gained by batching
     * @return what is done once the origin's buffers are the program's again; it may be asked after its release
     */
    public Operation access(int rank, Access access, boolean promptly, String call) {
        Target target = targets[rank];
        epochs.admit(target, call);
        Payload at = access.at();
        if (access.bytes() == 0) {
            return Operation.DONE;
        } else if (!isDynamic() && (at.start() < 0 || at.end() > target.bytes)) {
            throw outside(target, at.start(), at.end());
        }
        long span = at.end() - at.start();
        long address = target.regions != null ? target.regions.locate(at.start(), span) : target.address + at.start();
        DirectPath direct = target.direct;
        if (target.regions != null && address == RegionTable.OUTSIDE) {
            throw outside(target, at.start(), at.end());
        } else if (direct != null && address != RegionTable.UNLISTED) {
            at.memory.wrapAddress(MemoryKind.NATIVE, address, span, null);
            at.describe(at.offset() - at.start(), at.layout(), at.count());
            accessDirectly(direct, access, promptly, call);
            count(target.counters, access);
            return Operation.DONE;
        }
        LinkClient client = links.of(target).client;
        client.awaitRoom(call);
        Operation copying = client.copyByIpc(access);
        count(windows.counters(copying != null ? Windows.Way.CUDA_IPC : Windows.Way.MESSAGES), access);
        return copying != null ? copying : client.send(access);
    }

    public void requireDynamic() {
        attachments();
    }

    /** Attaches memory that is not empty to this dynamic window, and returns its displacement. */
    public long attach(Memory attached) {
        long displacement = attachments().attach(attached);
        if (attachments().hasUnlisted() && !serves) {
            beginService();
        }
        return displacement;
    }

    /**
     * Detaches the memory that begins at a displacement, and returns whether there was any. Nothing touches it afterwards: an
     * access that a program has failed to flush is finished here if it has begun, and otherwise refused.
     */
    public boolean detach(long displacement) {
        Attachments.Attached region = attachments().detach(displacement);
        if (region != null) {
            segment.awaitUses();
            DirectPath.takeAllOffers(p2p);
            links.awaitAccessesTo(region);
        }
        return region != null;
    }

    /** The displacement of the first byte of a span in this dynamic window; negative if it is not attached. */
    public long displacementOf(Memory span) {
        return attachments().displacementOf(span);
    }

    public long bytesAt(int rank) {
        return targets[rank].bytes;
    }

    /** Allocated memory, from an offset in that of a member on. In a shared window it may run on into the next ranks'. */
    public ByteBuffer view(int rank, long offset, int bytes) {
        long start = targets[rank].segmentOffset;
        long room = flavor == Flavor.SHARED ? segment.memory.size() - start : targets[rank].bytes;
        if (offset < 0 || bytes < 0 || bytes > room - offset) {
            throw ErrorClass.RMA_RANGE.error(
                    "%d bytes at offset %d were asked for, but the memory ends after %d", bytes, offset, room);
        }
        return segment.view(start + offset, bytes);
    }

    public void barrier(String call) {
        finish(collectives.start(new CollectiveArguments().set(CollectiveKind.BARRIER, 0, null, null)), call);
    }

    /**
     * Frees the window with the other ranks, after {@link Epochs#end}. Then call {@link #throwFailure}.
     *
     * @param whenUnused runs once no rank uses the memory or the communicators, which may be after this has returned
     */
    public void free(String call, Runnable whenUnused) {
        closing.run(call, () -> {
            for (Target target : targets) {
                if (target.direct != null) {
                    target.direct.close();
                }
            }
            if (ipcExposure != null) {
                ipcExposure.close(false, () -> {});
            }
            if (serves) {
                p2p.progress.endService();
            }
            windows.remove(context, assists);
            segment.close();
            whenUnused.run();
        });
    }

    /** Throws why an access that has been completed did not succeed, if one did not. */
    public void throwFailure() {
        RondoException cause = failure;
        failure = null;
        if (cause != null) {
            throw cause;
        }
    }

    boolean isDynamic() {
        return attachments != null;
    }

    boolean tryFlush(Target target) {
        return target.link == null && (target.direct == null || target.direct.tryFlush()) && trySync();
    }

    boolean tryFlushAll() {
        for (DirectPath path : batching) {
            if (!path.tryFlush()) {
                return false;
            }
        }
        return links.isUnused() && trySync();
    }

    void flush(Target target, boolean remote, String call) {
        if (target.direct != null) {
            flush(target.direct);
        }
        if (target.link != null) {
            target.link.client.flush(remote, call);
        }
    }

    void flushAll(boolean remote, String call) {
        for (DirectPath path : batching) {
            flush(path);
        }
        links.flushAll(remote, call);
    }

    /** Tells a rank of a post or a complete. */
    void signal(Target to, Signal kind) {
        if (to.doorbell != null) {
            segment.memory.getAndAddLong(segment.signals(to.member, self.rank, kind), 1);
            to.doorbell.ring();
        } else if (kind == Signal.POST) {
            links.of(to).server.post();
        } else {
            links.of(to).client.complete();
        }
    }

    /** Counts a signal that has come as a message. */
    void onSignal(Target from, Signal kind) {
        segment.memory.getAndAddLong(segment.signals(self.member, from.rank, kind), 1);
    }

    boolean hasSignalled(Target from, Signal kind, long count) {
        return segment.memory.getLong(segment.signals(self.member, from.rank, kind)) >= count;
    }

    /** A native wait would keep the origins of a window that serves waiting, since only Java answers them. */
    boolean tryAwaitSignal(Target from, Signal kind, long count) {
        long word = segment.memory.address() + segment.signals(self.member, from.rank, kind);
        return !serves && DirectPath.awaitNow(context.immediate.handle, word, count);
    }

    boolean awaitSignal(Target from, Signal kind, long count, Awaited awaited, boolean wait, String call) {
        return hasSignalled(from, kind, count)
                || new Condition(this, from, awaited, () -> hasSignalled(from, kind, count)).settle(wait, call);
    }

    /** Points a place that a peer has named at this rank's memory. Returns false if it does not lie in the window. */
    boolean resolve(Payload at) {
        Attachments.Attached region = attachments == null ? null : attachments.at(at.start());
        Memory holder = region == null ? memory : region.memory();
        long first = region == null ? 0 : region.displacement();
        if (at.start() < first || at.end() < at.start() || at.end() - first > holder.size()) {
            return false;
        }
        at.set(holder, at.offset() - first, at.layout(), at.count());
        return true;
    }

    void fail(RondoException cause) {
        failure = failure != null ? failure : cause;
    }

    RondoException outside(Target target, long start, long end) {
        return isDynamic()
                ? ErrorClass.RMA_RANGE.error(
                        "bytes %d to %d do not lie in one of the buffers that %s has attached", start, end, target)
                : ErrorClass.RMA_RANGE.error(
                        "the access needs bytes %d to %d, but the window of %s has %d bytes",
                        start, end, target, target.bytes);
    }

    /** The address for the direct path, if the rank may be accessed and holds those bytes; otherwise 0 or less. */
    private long locate(int rank, long displacement, long plain) {
        if ((rank | displacement | plain) < 0 || rank >= targets.length) {
            return 0;
        }
        Target target = targets[rank];
        long start = displacement * target.unit;
        long bytes = plain & ImmediatePath.BYTE_COUNT;
        boolean overflows = target.unit > 1 && displacement > Integer.MAX_VALUE;
        if (!(target.open || epochs.fenced || epochs.tryAdmit(target))
                || overflows
                || target.order == ValueOrder.SWAPPED) {
            return 0;
        }
        epochs.accessed = true;
        if (target.regions != null) {
            return target.regions.locate(start, bytes);
        }
        return bytes <= target.bytes - start ? target.address + start : 0;
    }

    /** Device buffers go through the host, and at once, so that the target need not serve and accumulates stay in order. */
    private void accessDirectly(DirectPath direct, Access access, boolean promptly, String call) {
        if (!access.usesDevice()) {
            direct.access(access);
        } else {
            Payload operand = access.operand();
            Payload result = access.result();
            long operandBytes = access.action().operandBytes(access.bytes());
            Memory block = p2p.blocks.take(operandBytes + access.bytes());
            try {
                Payload from = new Payload().set(block, 0, Layout.BYTE, operandBytes);
                Payload to = new Payload().set(block, operandBytes, Layout.BYTE, access.bytes());
                if (operand != null) {
                    finish(p2p.copy(operand, from), call);
                }
                direct.access(access.with(operand == null ? null : from, result == null ? null : to));
                if (result != null) {
                    finish(p2p.copy(to, result), call);
                }
            } finally {
                p2p.blocks.give(block);
            }
        }
        if (promptly) {
            direct.flush();
        }
    }

    void finish(Operation operation, String call) {
        p2p.progress.await(operation, call);
        operation.releaseOrThrow();
    }

    private void flush(DirectPath path) {
        try {
            path.flush();
        } catch (RondoException e) {
            fail(e);
        }
    }

    private static void count(AlgorithmCounter[] counters, Access access) {
        int operator = access.action().operator();
        int kind = operator == Action.PUT ? Windows.PUTS : operator == Action.GET ? Windows.GETS : Windows.ACCUMULATES;
        counters[kind].count(access.bytes());
    }

    private Attachments attachments() {
        if (attachments == null) {
            throw ErrorClass.RMA_FLAVOR.error("the window is not dynamic; make one with new Win(info, comm)");
        }
        return attachments;
    }

    private void beginService() {
        serves = true;
        syncsUntilPoll = 0;
        p2p.progress.beginService();
    }
}
