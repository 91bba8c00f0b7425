package io.rondo.rma;

import io.rondo.collective.ArrayCollectives;
import io.rondo.collective.CommCollectives;
import io.rondo.datatype.ValueOrder;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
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
import org.jspecify.annotations.Nullable;

/**
 * Creates a window, with all its ranks. They describe their memory, map the segment that the first rank of their node has
 * made, and find out which targets they reach directly. What fails on one rank fails on all.
 */
final class WindowSetup {
    private static final int DESCRIPTION_BYTES = 32;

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
    private final Description[] descriptions;

    /** The ranks that share this one's segment, in order. */
    private final List<Target> members = new ArrayList<>();

    private boolean hasDevices;
    private @Nullable RondoException failure;

    /** The pid is 0 if the kernel must not copy for that rank, and the address is 0 if it cannot. */
    private record Description(Flavor flavor, int pid, long address) {}

    WindowSetup(Windows windows, Context context, CommCollectives collectives, Exposure own, String call) {
        this.windows = windows;
        this.context = context;
        this.collectives = collectives;
        this.own = own;
        this.call = call;
        p2p = windows.p2p;
        memory = own.memory();
        targets = new Target[context.size()];
        descriptions = new Description[context.size()];
    }

    void run() {
        describe();
        try {
            share();
            connect();
        } catch (RondoException e) {
            if (segment != null) {
                segment.close();
            }
            throw e;
        }
        if (hasDevices) {
            exposeDevices();
        }
    }

    private void describe() {
        // The ranks of a dynamic window have no memory yet, so any of their addresses serves for the trial.
        long address = own.flavor() == Flavor.DYNAMIC
                ? p2p.doorbells.own.wordAddress()
                : own.flavor() == Flavor.CREATE && Window.isAddressable(memory) ? memory.address() : 0;
        ByteBuffer all = allGather(ByteBuffer.allocate(DESCRIPTION_BYTES)
                .putLong(own.bytes())
                .putInt(own.unit())
                .put((byte) own.order().ordinal())
                .put((byte) (own.computable() ? 1 : 0))
                .put((byte) (memory.onDevice() ? 1 : 0))
                .put((byte) own.flavor().ordinal())
                .putInt(windows.singleCopy ? Linux.pid() : 0)
                .putLong(address));
        for (int rank = 0; rank < targets.length; rank++) {
            all.position(rank * DESCRIPTION_BYTES);
            targets[rank] = new Target(
                    rank,
                    context.peer(rank),
                    all.getLong(),
                    all.getInt(),
                    ValueOrder.values()[all.get()],
                    all.get() != 0,
                    all.get() != 0);
            descriptions[rank] = new Description(Flavor.values()[all.get()], all.getInt(), all.getLong());
            hasDevices |= targets[rank].onDevice;
        }
        for (Target target : targets) {
            Flavor first = descriptions[0].flavor;
            Flavor flavor = descriptions[target.rank].flavor;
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

    /** Maps the node's segment. */
    private void share() {
        int leader = members.get(0).rank;
        ByteBuffer row = ByteBuffer.allocate(FileHandle.BYTES);
        long bytes = 0;
        try {
            bytes = layOut();
            if (leader == context.rank) {
                SharedSegment created = SharedSegment.create(bytes);
                segment = new WindowSegment(created, members.size(), targets.length);
                created.handle.write(row);
            }
        } catch (RondoException | ArithmeticException e) {
            failure = ErrorClass.NO_MEM.error("cannot allocate the window's memory: %s", e.getMessage());
        }
        FileHandle handle = FileHandle.read(allGather(row).position(leader * FileHandle.BYTES));
        try {
            if (leader != context.rank && handle.pid() != 0) {
                segment = new WindowSegment(SharedSegment.open(handle, bytes), members.size(), targets.length);
            }
        } catch (RondoException e) {
            failure = ErrorClass.NO_MEM.error("cannot map the window's memory: %s", e.getMessage());
        }
    }

    /** Places the allocated parts, those of a shared window back to back, and returns the size of the segment. */
    private long layOut() {
        long end = WindowSegment.wordsBytes(members.size(), targets.length);
        for (Target member : members) {
            if (isAllocated(member)) {
                member.segmentOffset = own.flavor() == Flavor.SHARED ? end : WindowSegment.wholePages(end);
                end = Math.addExact(member.segmentOffset, member.bytes);
            }
        }
        return end;
    }

    /** Finds the direct paths. The peers need the address of our segment, to name our lock word in their offers. */
    private void connect() {
        boolean[] reached = new boolean[targets.length];
        boolean reachesAll = members.size() == targets.length;
        for (Target member : members) {
            reached[member.rank] = !isForeign(member) && reaches(member);
            reachesAll &=
                    reached[member.rank] || (member.bytes == 0 && own.flavor() != Flavor.DYNAMIC && !isForeign(member));
        }
        int width = Long.BYTES + 1;
        ByteBuffer all = allGather(ByteBuffer.allocate(width)
                .putLong(segment == null ? 0 : segment.memory.address())
                .put((byte) (reachesAll ? 1 : 0)));
        for (Target target : targets) {
            needsMessages |= all.get(target.rank * width + Long.BYTES) == 0;
            if (failure == null && all.getLong(target.rank * width) == 0) {
                failure = ErrorClass.NO_MEM.error("%s cannot get the window's memory", target);
            }
        }
        WindowSegment shared = segment;
        if (failure != null || shared == null) {
            throw failure != null ? failure : new IllegalStateException("no segment, and no reason");
        }
        shared.closeFile();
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
                openDirectPath(member, shared, all.getLong(member.rank * width), doorbells[member.member]);
            }
        }
    }

    private void openDirectPath(Target member, WindowSegment shared, long segmentThere, Doorbell doorbell) {
        Description description = descriptions[member.rank];
        long lock = shared.accumulateLock(member.member);
        DirectPath path = new DirectPath(p2p, shared.memory.address() + lock);
        if (member.rank != context.rank && !isAllocated(member)) {
            path.reachAcross(description.pid, segmentThere + lock, doorbell);
        }
        assists |= members.size() > 1 && !isAllocated(member);
        member.direct = path;
        member.counters = windows.counters(path.isMapped() ? Windows.Way.MAPPED : Windows.Way.SINGLE_COPY);
        member.address = isAllocated(member) ? shared.memory.address() + member.segmentOffset : description.address;
        if (description.flavor == Flavor.DYNAMIC) {
            member.regions = new RegionTable(shared.memory, shared.regions(member.member));
        } else if (path.isMapped() && member.bytes > 0 && context.immediate.isOpen()) {
            member.views = new MappedViews(member.address, member.bytes);
        }
    }

    /** Only a trial shows whether the kernel lets us copy from another process, and from that memory. */
    private boolean reaches(Target member) {
        Description description = descriptions[member.rank];
        if (isAllocated(member) || description.address == 0 || member.rank == context.rank) {
            return isAllocated(member) || description.address != 0;
        }
        return windows.singleCopy
                && description.pid != 0
                && HostCopy.copyAcross(Memory.of(new byte[1]), description.pid, description.address, false) == 0;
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
        ByteBuffer all = allGather(row);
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
        Flavor flavor = descriptions[target.rank].flavor;
        return flavor == Flavor.ALLOCATE || flavor == Flavor.SHARED;
    }

    /** All of every rank's row, in rank order. */
    private ByteBuffer allGather(ByteBuffer row) {
        byte[] table = new byte[row.capacity() * targets.length];
        Operation gathering = ArrayCollectives.allGather(collectives, row, table);
        p2p.progress.await(gathering, call);
        gathering.releaseOrThrow();
        return ByteBuffer.wrap(table);
    }
}
