package io.rondo.collective;

import io.rondo.collective.device.DeviceWorkspace;
import io.rondo.collective.node.BoardSupply;
import io.rondo.collective.node.Boards;
import io.rondo.collective.op.Reduction;
import io.rondo.collective.schedule.AlgorithmCounter;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.CommState;
import io.rondo.collective.schedule.Engine;
import io.rondo.collective.schedule.HostWorkspace;
import io.rondo.collective.schedule.Situation;
import io.rondo.collective.selection.AlgorithmTable;
import io.rondo.collective.selection.CollectiveSettings;
import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.datatype.Payload;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import io.rondo.transport.JobContext;
import io.rondo.transport.ProcessTable;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The collectives of one rank. Like all below package {@code mpi}, it is used only inside the progress engine's lock. */
public final class Collectives implements AutoCloseable {
    /** The settings that the collectives read. */
    public static final List<Setting<?>> SETTINGS = CollectiveSettings.ALL;

    private final ProcessTable processes;
    private final PointToPoint p2p;
    private final AlgorithmTable table;
    private final HostWorkspace hostWorkspace;
    private final DeviceWorkspace workspace;
    private final BoardSupply boards;
    private final Engine engine;
    private final Set<Schedules> allSchedules = Collections.newSetFromMap(new WeakHashMap<>());

    /** Starts up on all ranks together, and throws on all if their settings differ. */
    public Collectives(JobContext job, PointToPoint p2p) {
        CollectiveSettings.requireSameOnAllRanks(job);
        this.processes = job.processes();
        this.p2p = p2p;
        this.table = new AlgorithmTable(job.settings(), job.notices());
        this.hostWorkspace = new HostWorkspace(p2p);
        this.workspace = new DeviceWorkspace(p2p.progress(), hostWorkspace);
        this.boards = new BoardSupply(p2p, job.notices());
        this.engine = new Engine(p2p, table, CollectiveSettings.parameters(job.settings()), workspace, hostWorkspace);
    }

    /** The collectives of an intracommunicator, given the context of its user messages. Involves no other rank. */
    public CommCollectives team(Context context) {
        return teamOf(context, null);
    }

    /** The collectives of an intercommunicator, given also a context of its own for the local group. */
    public CommCollectives team(Context remote, Context local) {
        return teamOf(local, remote);
    }

    /** Starts to compute {@code inOut = in op inOut}. */
    public Operation reduceLocal(Payload in, Payload inOut, Reduction reduction) {
        return workspace.combine(reduction, in, inOut, inOut);
    }

    /** What would serve an operation on the whole world at each size, for a commutative operation on numbers. */
    public List<AlgorithmTable.SizeRange> explain(CollectiveKind kind, boolean onDevice) {
        int ranks = processes.size();
        int nodes = IntStream.range(0, ranks).map(processes::nodeOf).max().orElse(0) + 1;
        boolean shared = nodes == 1 && new Boards(boards, p2p.world()).areUsable();
        return table.explain(new Situation(kind, 0, ranks, nodes, true, shared, onDevice && shared));
    }

    /** Chooses algorithms by the rules in other settings from now on, also for calls that have a schedule already. */
    public void reconfigure(Settings settings) {
        table.reconfigure(settings);
        allSchedules.forEach(Schedules::forget);
    }

    /** The algorithms that have run on this rank, those that served as parts of others included. */
    public List<AlgorithmCounter> usage() {
        return engine.usage();
    }

    @Override
    public void close() {
        boards.close();
        workspace.close();
        hostWorkspace.close();
    }

    private CommCollectives teamOf(Context local, @Nullable Context remote) {
        Schedules schedules = new Schedules(new CommState(engine, boards, local, remote), new Calls(local, remote));
        allSchedules.add(schedules);
        return new CommCollectives(schedules);
    }
}
