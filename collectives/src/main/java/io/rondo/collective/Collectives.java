package io.rondo.collective;

import io.rondo.collective.op.Reduction;
import io.rondo.collective.schedule.AlgorithmCounter;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.CommState;
import io.rondo.collective.schedule.RankResources;
import io.rondo.collective.schedule.Situation;
import io.rondo.collective.selection.AlgorithmTable;
import io.rondo.collective.selection.CollectiveSettings;
import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import io.rondo.transport.JobContext;
import io.rondo.transport.ProcessTable;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The collectives of one rank. Like all below package {@code mpi}, it is used only inside the progress engine's lock. */
public final class Collectives implements AutoCloseable {
    /** The settings that the collectives read. */
    public static final List<Setting<?>> SETTINGS = CollectiveSettings.ALL;

    private final PointToPoint p2p;
    private final AlgorithmTable table;
    private final RankResources resources;
    private final CommCollectives world;
    private final Set<CommCollectives> all = new HashSet<>();

    /** Starts up on all ranks together, and throws on all if their settings differ. */
    public Collectives(JobContext job, PointToPoint p2p) {
        this.p2p = p2p;
        this.table = new AlgorithmTable(job.settings(), job.notices());
        this.resources = new RankResources(p2p, job.notices(), table, CollectiveSettings.parameters(job.settings()));
        this.world = add(p2p.world(), null);

        // The world's small segment is shared now, so that the first collective of a job needs no set-up.
        int[] sharing = world.state.sharingRanks();
        SharedSegment created = sharing.length > 0 && sharing[0] == p2p.world().rank()
                ? resources.smallSegments.create(sharing.length)
                : null;
        byte[] settings = CollectiveSettings.encode(job.settings());
        ByteBuffer own = ByteBuffer.allocate(settings.length + FileHandle.BYTES).put(settings);
        List<byte[]> everyones =
                job.exchange().apply((created == null ? own : created.handle().write(own)).array());
        CollectiveSettings.requireSame(everyones, FileHandle.BYTES);
        if (sharing.length > 0) {
            FileHandle handle =
                    FileHandle.read(ByteBuffer.wrap(everyones.get(sharing[0])).position(settings.length));
            world.state.segment(false).shareAtStart(handle, created);
        }
    }

    /**
     * The collectives of a communicator, given the contexts of the program's messages. Involves no other rank.
     *
     * @param remote on an intercommunicator, the other group, under the same id
     */
    public CommCollectives of(Context local, @Nullable Context remote) {
        return local.id() == p2p.world().id() ? world : add(local, remote);
    }

    /** An id for a communicator that is being created. Ranks that finish first may report on it before it exists here. */
    public int newContextId() {
        int id = p2p.contexts.newId();
        resources.peerChecks.expect(id);
        return id;
    }

    /** Starts to compute {@code inOut = in op inOut}. */
    public Operation reduceLocal(Payload in, Payload inOut, Reduction reduction) {
        Operation pending = resources.workspace().combine(reduction, in, inOut, inOut);
        return pending == null ? Operation.DONE : pending;
    }

    /** What would serve an operation on the whole world at each size, for a commutative operation on numbers. */
    public List<AlgorithmTable.SizeRange> explain(CollectiveKind kind, boolean onDevice) {
        ProcessTable processes = p2p.processes();
        boolean shared = world.state.sharingRanks().length == processes.size();
        return table.explain(
                new Situation(kind, 0, processes.size(), processes.nodeCount(), true, shared, onDevice && shared));
    }

    /** The greatest size at which a blocking call on the whole world takes the {@link ImmediateCollective}; else negative. */
    public int immediateLimit(CollectiveKind kind) {
        return world.immediate.limit(kind);
    }

    /** Chooses algorithms by the rules in other settings from now on, also for calls that have a schedule already. */
    public void reconfigure(Settings settings) {
        table.reconfigure(settings);
        all.forEach(CommCollectives::forget);
    }

    /** The algorithms that have run on this rank, those that served as parts of others included. */
    public List<AlgorithmCounter> usage() {
        for (CommCollectives comm : all) {
            comm.immediate.collectCounts(false);
        }
        return resources.usage();
    }

    /** Says that this rank will make no more calls, and has the other ranks compare its last ones with theirs. */
    public void finish() {
        resources.peerChecks.closeAll();
    }

    /** A disagreement that no call has reported, if there is one. All ranks must be past {@link #finish}. */
    public @Nullable RondoException unreportedDisagreement() {
        return resources.peerChecks.unreported();
    }

    @Override
    public void close() {
        resources.close();
    }

    private CommCollectives add(Context local, @Nullable Context remote) {
        return new CommCollectives(new CommState(resources, local, remote), table, all);
    }
}
