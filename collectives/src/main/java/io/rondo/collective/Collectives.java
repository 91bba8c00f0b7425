package io.rondo.collective;

import io.rondo.collective.device.DeviceWorkspace;
import io.rondo.collective.node.BoardSupply;
import io.rondo.collective.node.Boards;
import io.rondo.collective.reduce.Reduction;
import io.rondo.collective.schedule.Engine;
import io.rondo.collective.schedule.HostWorkspace;
import io.rondo.collective.schedule.Kind;
import io.rondo.collective.schedule.Situation;
import io.rondo.collective.schedule.Usage;
import io.rondo.collective.schedule.Venue;
import io.rondo.collective.selection.CollectiveSettings;
import io.rondo.collective.selection.Table;
import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.datatype.Payload;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.Messenger;
import io.rondo.transport.Roster;
import io.rondo.transport.Site;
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

    private final Roster roster;
    private final Messenger messenger;
    private final Table table;
    private final HostWorkspace hostWorkspace;
    private final DeviceWorkspace workspace;
    private final BoardSupply boards;
    private final Engine engine;
    private final Set<Schedules> allSchedules = Collections.newSetFromMap(new WeakHashMap<>());

    /** Starts up on all ranks together, and throws on all if their settings differ. */
    public Collectives(Site site, Messenger messenger) {
        CollectiveSettings.requireSameOnAllRanks(site);
        this.roster = site.roster();
        this.messenger = messenger;
        this.table = new Table(site.settings(), site.notices());
        this.hostWorkspace = new HostWorkspace(messenger);
        this.workspace = new DeviceWorkspace(messenger.progress(), hostWorkspace);
        this.boards = new BoardSupply(messenger, site.notices());
        this.engine =
                new Engine(messenger, table, CollectiveSettings.parameters(site.settings()), workspace, hostWorkspace);
    }

    /** The collectives of an intracommunicator, given the context of its user messages. Involves no other rank. */
    public Team team(Context context) {
        return teamOf(context, null);
    }

    /** The collectives of an intercommunicator, given also a context of its own for the local group. */
    public Team team(Context remote, Context local) {
        return teamOf(local, remote);
    }

    /** Starts to compute {@code inOut = in op inOut}. */
    public Operation reduceLocal(Payload in, Payload inOut, Reduction reduction) {
        return workspace.combine(reduction, in, inOut, inOut);
    }

    /** What would serve an operation on the whole world at each size, for a commutative operation on numbers. */
    public List<Table.SizeRange> explain(Kind kind, boolean onDevice) {
        int ranks = roster.size();
        int nodes = IntStream.range(0, ranks).map(roster::nodeOf).max().orElse(0) + 1;
        boolean shared = nodes == 1 && new Boards(boards, messenger.world()).areUsable();
        return table.explain(new Situation(kind, 0, ranks, nodes, true, shared, onDevice && shared));
    }

    /** Chooses algorithms by the rules in other settings from now on, also for calls that have a schedule already. */
    public void reconfigure(Settings settings) {
        table.reconfigure(settings);
        allSchedules.forEach(Schedules::forget);
    }

    /** The algorithms that have run on this rank, those that served as parts of others included. */
    public List<Usage> usage() {
        return engine.usage();
    }

    @Override
    public void close() {
        boards.close();
        workspace.close();
        hostWorkspace.close();
    }

    private Team teamOf(Context local, @Nullable Context remote) {
        Schedules schedules = new Schedules(new Venue(engine, boards, local, remote), new Calls(local, remote));
        allSchedules.add(schedules);
        return new Team(schedules);
    }
}
