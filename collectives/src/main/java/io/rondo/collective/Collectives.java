package io.rondo.collective;

import io.rondo.collective.op.Reduction;
import io.rondo.collective.schedule.AlgorithmCounter;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.CommState;
import io.rondo.collective.schedule.RankResources;
import io.rondo.collective.schedule.Situation;
import io.rondo.collective.segment.SegmentQuota;
import io.rondo.collective.selection.AlgorithmTable;
import io.rondo.collective.selection.CollectiveSettings;
import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.cuda.GpuContext;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.SharedSegment;
import io.rondo.os.FileHandle;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import io.rondo.transport.JobContext;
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

    /** Throws on rank 0 if the ranks' settings differ. Every rank's attachment in the job is that of its start-up. */
    public Collectives(JobContext job, PointToPoint p2p, StartUp startUp) {
        if (p2p.processes.rank == 0) {
            CollectiveSettings.requireSame(job.attachments(), FileHandle.BYTES);
        }
        this.p2p = p2p;
        this.table = new AlgorithmTable(job.settings(), job.notices());
        this.resources = new RankResources(
                p2p, job.settings(), job.notices(), table, CollectiveSettings.parameters(job.settings()));
        this.world = add(p2p.contexts.world, null);
        int[] sharing = world.state.sharingRanks();
        boolean leads = sharing.length > 0 && sharing[0] == p2p.contexts.world.rank;
        if (sharing.length > 0) {
            ByteBuffer leaders = ByteBuffer.wrap(job.attachments().get(sharing[0]));
            FileHandle handle = FileHandle.read(leaders.position(leaders.limit() - FileHandle.BYTES));
            world.state.segment(false).shareAtStart(handle, leads ? startUp.segment : null);
        }
        if (!leads) {
            startUp.segment.close();
        }
    }

    /**
     * The collectives of a communicator, given the contexts of the program's messages. Involves no other rank.
     *
     * @param remote on an intercommunicator, the other group, under the same id
     */
    public CommCollectives of(Context local, @Nullable Context remote) {
        return local.id() == p2p.contexts.world.id() ? world : add(local, remote);
    }

    /** Throws unless a process of another job, given the attachments of both, chooses algorithms as this one does. */
    public static void requireSameSettings(byte[] ours, byte[] theirs) {
        CollectiveSettings.requireSame(ours, theirs, FileHandle.BYTES, "in one job", "in the other");
    }

    /** An id for a communicator that is being created. Ranks that finish first may report on it before it exists here. */
    public int newContextId() {
        int id = p2p.contexts.newId();
        resources.peerChecks.expect(id);
        return id;
    }

    /** Gives back an id whose communicator has not come about. */
    public void freeContextId(int id) {
        resources.peerChecks.forget(id);
        p2p.contexts.free(id);
    }

    /** Starts to compute {@code inOut = in op inOut}. */
    public Operation reduceLocal(Payload in, Payload inOut, Reduction reduction) {
        Operation pending = resources.workspace().combine(reduction, in, inOut, inOut);
        return pending == null ? Operation.DONE : pending;
    }

    /**
     * What would serve an operation on the whole world at each size, for a sum of numbers. NCCL counts only once a call
     * or {@link #tryNccl} has found that the world can use it.
     */
    public List<AlgorithmTable.SizeRange> explain(CollectiveKind kind, boolean onDevice) {
        int ranks = world.state.local.size();
        boolean shared = world.state.sharingRanks().length == ranks;
        boolean nccl = onDevice && world.state.nccl().isUsable();
        return table.explain(new Situation(kind, 0, ranks, p2p.processes.nodeCount, true, shared, onDevice, nccl));
    }

    /**
     * Finds out whether the world can use NCCL, if each rank has its buffers on the GPU that it names. All must call this.
     *
     * @return why not; null if it can
     */
    public @Nullable String tryNccl(GpuContext gpu) {
        return world.state.nccl().awaitSetUp(gpu);
    }

    /** Only once {@link #tryNccl} has found no obstacle. */
    public String ncclVersion() {
        return resources.nccl().library().version();
    }

    /** The greatest size at which a blocking call on the whole world takes the {@link ImmediateCollective}; else negative. */
    public int immediateLimit(CollectiveKind kind) {
        return ImmediateCollective.limit(world.state, table, kind);
    }

    /** Chooses algorithms by the rules in other settings from now on, also for calls that have a schedule already. */
    public void reconfigure(Settings settings) {
        table.reconfigure(settings);
        all.forEach(CommCollectives::forget);
    }

    /** The algorithms that have run on this rank, those that served as parts of others included. */
    public List<AlgorithmCounter> usage() {

        return resources.usage();
    }

    /** The counter of an algorithm that lies above this module, which {@link #usage} then lists too. */
    public AlgorithmCounter counter(String name) {
        return resources.counter(name);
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

    /**
     * What a rank attaches to its address, which spares the launcher an exchange: its settings, and a small segment for the
     * world, so that a job's first collective needs no set-up. Only the lowest rank of each node keeps its segment.
     */
    public static final class StartUp {
        public final byte[] attachment;

        private final SharedSegment segment;

        public StartUp(Settings settings, int jobSize) {
            byte[] values = CollectiveSettings.encode(settings);
            segment = SegmentQuota.create(Math.min(jobSize, SegmentQuota.MOST_RANKS), SegmentQuota.SMALL_SLOT_BYTES);
            ByteBuffer both =
                    ByteBuffer.allocate(values.length + FileHandle.BYTES).put(values);
            segment.handle.write(both);
            attachment = both.array();
        }
    }
}
