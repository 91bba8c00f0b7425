package io.rondo.rma;

import io.rondo.collective.Agreement;
import io.rondo.collective.Agreement.Table;
import io.rondo.collective.ArrayCollectives;
import io.rondo.collective.CommCollectives;
import io.rondo.datatype.ValueOrder;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.memory.SharedSegment;
import io.rondo.os.Linux;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import io.rondo.rma.Exposure.Flavor;
import io.rondo.transport.Doorbell;
import io.rondo.transport.ZeroCopyPath;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Creates a window, with all its ranks. They describe their memory, map the segment that the first rank of their node has
 * made, and find out which targets they reach directly. What fails on one rank fails on all.
 */
final class WindowSetup {
    // A rank's description. The pid is 0 if the kernel must not copy for that rank, and the address is 0 if it cannot.
    private static final int BYTES = 0;
    private static final int UNIT = 1;
    private static final int ORDER = 2;
    private static final int COMPUTABLE = 3;
    private static final int ON_DEVICE = 4;
    private static final int FLAVOR = 5;
    private static final int PID = 6;
    private static final int ADDRESS = 7;

    /** More than any machine can map. Sizes stop growing here, so that their sum does not overflow. */
    private static final long TOO_MANY_BYTES = 1L << 61;

    final Windows windows;
    final Context context;
    final CommCollectives collectives;
    final Exposure own;
    final Target[] targets;

    /** This rank's part of the window. */
    Memory memory;

    @Nullable
    WindowSegment segment;

    ZeroCopyPath.@Nullable Registration ipcExposure;

    /** Whether some rank reaches another only by messages. */
    boolean needsMessages;

    /** Whether peers may offer this rank their batches, and it theirs. */
    boolean assists;

    private final PointToPoint p2p;
    private final String call;
    private final Agreement agreement;
    private final Table descriptions;

    /** The ranks that share this one's segment, in order. */
    private final List<Target> members = new ArrayList<>();

    private boolean hasDevices;

    /** Has the ranks exchange their descriptions. */
    WindowSetup(Windows windows, Context context, CommCollectives collectives, Exposure own, String call) {
        this.windows = windows;
        this.context = context;
        this.collectives = collectives;
        this.own = own;
        this.call = call;
        p2p = windows.p2p;
        memory = own.memory();
        targets = new Target[context.size()];
        agreement = new Agreement(collectives, context.rank, ADDRESS + 1, start -> finish(start.get()), false);
        descriptions = agreement.on(this::describe);
    }

    void run() {
        findTargets();
        SharedSegment mapped = agreement.share(members.get(0).rank, layOut(), "the window's memory");
        WindowSegment shared = new WindowSegment(Objects.requireNonNull(mapped), members.size(), targets.length);
        segment = shared;
        try {
            connect(shared);
        } catch (RondoException e) {
            shared.close();
            throw e;
        }
        if (hasDevices) {
            exposeDevices();
        }
    }

    private long[] describe() {
        // The ranks of a dynamic window have no memory yet, so any of their addresses serves for the trial.
        long address = own.flavor() == Flavor.DYNAMIC
                ? p2p.doorbells.own.wordAddress()
                : own.flavor() == Flavor.CREATE && Window.isAddressable(memory) ? memory.address() : 0;
        return new long[] {
            own.bytes(),
            own.unit(),
            own.order().ordinal(),
            own.computable() ? 1 : 0,
            memory.onDevice() ? 1 : 0,
            own.flavor().ordinal(),
            windows.singleCopy ? Linux.pid() : 0,
            address
        };
    }

    private void findTargets() {
        for (int rank = 0; rank < targets.length; rank++) {
            targets[rank] = new Target(
                    rank,
                    context.peer(rank),
                    descriptions.get(rank, BYTES),
                    (int) descriptions.get(rank, UNIT),
                    ValueOrder.values()[(int) descriptions.get(rank, ORDER)],
                    descriptions.get(rank, COMPUTABLE) != 0,
                    descriptions.get(rank, ON_DEVICE) != 0);
            hasDevices |= targets[rank].onDevice;
        }
        for (Target target : targets) {
            Flavor first = flavorOf(targets[0]);
            Flavor flavor = flavorOf(target);
            if (flavor != first && Math.max(flavor.ordinal(), first.ordinal()) > Flavor.ALLOCATE.ordinal()) {
                throw ErrorClass.NOT_SAME.error(
                        "rank 0 makes a window of flavor %s, but %s one of flavor %s", first, target, flavor);
            }
        }
        for (Target target : targets) {
            if (own.flavor() == Flavor.SHARED
                    && !p2p.processes.isLocal(target.worldRank)
                    && !p2p.sharesMemoryWith(target.worldRank)) {
                throw ErrorClass.RMA_SHARED.error(
                        "%s cannot share memory with this one; use a communicator from splitType(Comm.TYPE_SHARED, ...)",
                        target);
            } else if (own.flavor() == Flavor.SHARED
                    || (p2p.sharesMemoryWith(target.worldRank) && !isForeign(target))) {
                target.member = members.size();
                members.add(target);
            }
        }
    }

    /** Places the allocated parts, those of a shared window back to back, and returns the size of the segment. */
    private long layOut() {
        long end = WindowSegment.wordsBytes(members.size(), targets.length);
        for (Target member : members) {
            if (isAllocated(member)) {
                member.segmentOffset = own.flavor() == Flavor.SHARED ? end : WindowSegment.wholePages(end);
                end = Math.min(member.segmentOffset + Math.min(member.bytes, TOO_MANY_BYTES), TOO_MANY_BYTES);
            }
        }
        return end;
    }

    /** Finds the direct paths. The peers need the address of our segment, to name our lock word in their offers. */
    private void connect(WindowSegment shared) {
        boolean[] reached = new boolean[targets.length];
        boolean reachesAll = members.size() == targets.length;
        for (Target member : members) {
            reached[member.rank] = !isForeign(member) && reaches(member);
            reachesAll &=
                    reached[member.rank] || (member.bytes == 0 && own.flavor() != Flavor.DYNAMIC && !isForeign(member));
        }
        long[] row = {shared.memory.address(), reachesAll ? 1 : 0};
        Table all = agreement.on(() -> row);
        needsMessages = all.min(1) == 0;
        Target self = targets[context.rank];
        if (isAllocated(self)) {
            memory = shared.memory.slice(self.segmentOffset, self.bytes);
        }
        Doorbell[] doorbells = new Doorbell[members.size()];
        for (Target member : members) {
            if (isForeign(member)) {
                continue;
            }
            doorbells[member.member] = p2p.doorbells.of(member.worldRank);
            member.doorbell = doorbells[member.member];
            member.lock = new TicketLock(shared.memory, shared.ticketLock(member.member), doorbells, self.member);
            if (reached[member.rank]) {
                openDirectPath(member, shared, all.get(member.rank, 0), doorbells[member.member]);
            }
        }
    }

    private void openDirectPath(Target member, WindowSegment shared, long segmentThere, Doorbell doorbell) {
        long lock = shared.accumulateLock(member.member);
        DirectPath path = new DirectPath(p2p, shared.memory.address() + lock);
        if (member.rank != context.rank && !isAllocated(member)) {
            path.reachAcross((int) descriptions.get(member.rank, PID), segmentThere + lock, doorbell);
        }
        assists |= members.size() > 1 && !isAllocated(member);
        member.direct = path;
        member.counters = windows.counters(path.isMapped() ? Windows.Way.MAPPED : Windows.Way.SINGLE_COPY);
        member.address = isAllocated(member)
                ? shared.memory.address() + member.segmentOffset
                : descriptions.get(member.rank, ADDRESS);
        if (flavorOf(member) == Flavor.DYNAMIC) {
            member.regions = new RegionTable(shared.memory, shared.regions(member.member));
            long base = shared.memory.address();
            path.followRegions(base + shared.regions(member.member), base + shared.uses(targets[context.rank].member));
        } else if (path.isMapped() && member.bytes > 0 && context.immediate.isOpen()) {
            member.views = new MappedViews(member.address, member.bytes);
        }
    }

    /** Only a trial shows whether the kernel lets us copy from another process, and from that memory. */
    private boolean reaches(Target member) {
        long address = descriptions.get(member.rank, ADDRESS);
        int pid = (int) descriptions.get(member.rank, PID);
        if (isAllocated(member) || address == 0 || member.rank == context.rank) {
            return isAllocated(member) || address != 0;
        }
        return windows.singleCopy && pid != 0 && HostCopy.copyAcross(Memory.of(new byte[1]), pid, address, false) == 0;
    }

    private void exposeDevices() {
        int width = Integer.BYTES + ZeroCopyPath.MAX_KEY_BYTES;
        ByteBuffer row = ByteBuffer.allocate(width);
        for (Target target : members) {
            if (target.rank != context.rank && memory.kind() == MemoryKind.DEVICE && ipcExposure == null) {
                ZeroCopyPath path = p2p.devices.pathTo(target.worldRank);
                ipcExposure = path == null ? null : path.expose(memory, false);
            }
        }
        if (ipcExposure != null) {
            row.putInt(ipcExposure.key().length).put(ipcExposure.key());
        }
        ByteBuffer all = ByteBuffer.allocate(width * targets.length);
        finish(ArrayCollectives.allGather(collectives, row, all.array()));
        for (Target target : members) {
            byte[] key = new byte[all.position(target.rank * width).getInt()];
            all.get(key);
            target.ipcKey = key.length > 0 && target.rank != context.rank ? key : null;
        }
    }

    /**
     * A process of another job is reached only by messages. It may die while this one goes on, with a lock word held or a batch
     * half done, and its pid may then become another process's.
     */
    private boolean isForeign(Target target) {
        return p2p.processes.isForeign(target.worldRank);
    }

    private boolean isAllocated(Target target) {
        Flavor flavor = flavorOf(target);
        return flavor == Flavor.ALLOCATE || flavor == Flavor.SHARED;
    }

    private Flavor flavorOf(Target target) {
        return Flavor.values()[(int) descriptions.get(target.rank, FLAVOR)];
    }

    private void finish(Operation operation) {
        p2p.progress.await(operation, call);
        operation.releaseOrThrow();
    }
}
