package io.rondo.collective;

import io.rondo.collective.device.MappedReduction;
import io.rondo.collective.device.NcclCollective;
import io.rondo.collective.intercomm.DirectBetweenGroups;
import io.rondo.collective.intercomm.ThroughLeaders;
import io.rondo.collective.neighbor.DirectNeighborExchange;
import io.rondo.collective.schedule.CollectiveArguments;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.CommState;
import io.rondo.collective.schedule.EnqueuedCollective;
import io.rondo.collective.schedule.JointAllreduce;
import io.rondo.collective.schedule.Neighbors;
import io.rondo.collective.schedule.Planner;
import io.rondo.collective.schedule.Schedule;
import io.rondo.collective.schedule.Selector;
import io.rondo.collective.schedule.Situation;
import io.rondo.collective.selection.AlgorithmTable;
import io.rondo.progress.Operation;
import io.rondo.transport.cudaipc.JointLaunch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Starts the collectives of one communicator, each on the schedule of an earlier call if one of those suits it. */
public final class CommCollectives {
    private static final int KEPT_SCHEDULES = 32;

    /** Bounds the heap that they take, since the schedules of huge vectors are long. */
    private static final int KEPT_STEPS = 1 << 16;

    /** By kind of collective, each made on first use. */
    private final @Nullable ImmediateCollective[] immediate = new ImmediateCollective[CollectiveKind.values().length];

    final CommState state;

    private final AlgorithmTable table;

    /** Those of the rank that have not been freed. */
    private final Set<CommCollectives> live;

    /** Oldest first. */
    private final List<Schedule> kept = new ArrayList<>();

    private int keptSteps;

    /** What {@link CommState#settledQuestions} was when the schedules were written. */
    private int settledQuestions;

    /** Where the last call found its schedule. Programs repeat a call or a cycle of calls, so the search starts there. */
    private int last;

    private @Nullable JointAllreduce joint;
    private boolean jointDecided;

    CommCollectives(CommState state, AlgorithmTable table, Set<CommCollectives> live) {
        this.live = live;
        live.add(this);
        this.state = state;
        this.table = table;
    }

    /** The immediate path for a kind of collective that has one; null while the segment is not set up. Needs no lock. */
    public @Nullable ImmediateCollective immediate(CollectiveKind kind) {
        ImmediateCollective path = immediate[kind.ordinal()];
        return path != null ? path : prepareImmediate(kind);
    }

    /**
     * Starts a collective, whose arguments must be valid and can be reused at once. The caller awaits and releases the
     * operation. What a reduction throws becomes the cause of its error, whose class is then {@code OP}.
     */
    public Operation start(CollectiveArguments call) {
        call.summarize();
        if (settledQuestions != state.settledQuestions()) {
            settledQuestions = state.settledQuestions();
            forgetSchedules();
        }
        for (int tried = 0; tried < kept.size(); tried++) {
            Schedule schedule = kept.get(last);
            if (schedule.canServe(call)) {
                return schedule.start(call);
            }
            last = last + 1 < kept.size() ? last + 1 : 0;
        }
        return keep(Planner.plan(state, call, fixedAlgorithm(call))).start(call);
    }

    /** As {@link #start}, for a caller that waits at once. The call may then be over when this returns. */
    public Operation startBlocking(CollectiveArguments call) {
        if (call.kind() != CollectiveKind.ALLREDUCE || !call.receive.isOnDevice()) {
            return start(call);
        }
        if (!jointDecided) {
            jointDecided = true;
            joint = prepareJoint();
        }
        return joint != null && joint.run(call) ? Operation.DONE : start(call);
    }

    /** Prepares a collective that is to be enqueued on a stream. Otherwise as {@link #start}. */
    public EnqueuedCollective prepareEnqueued(CollectiveArguments call, long stream) {
        return new EnqueuedCollective(state, call, stream, choosesNccl(call), this::start);
    }

    /** Whether a call on device buffers would try NCCL. It sends nothing, and ranks that share memory answer alike. */
    public boolean choosesNccl(CollectiveArguments call) {
        call.summarize();
        Situation situation = state.remote == null && call.neighbors() == null ? state.situationOnDevices(call) : null;
        return situation != null
                && table.choose(situation, false).name().equals(NcclCollective.NAME)
                && NcclCollective.computes(call.reduction())
                && (situation.sharedMemory() || state.mayUseNccl(call));
    }

    /**
     * Gives up what the communicator holds, as soon as its pending collectives have ended.
     *
     * @param whenIdle runs then, perhaps at once; from then on the contexts are no longer used
     */
    public void free(Runnable whenIdle) {
        // Each free sends a message, which a rank that never has to wait would otherwise leave unread.
        state.resources.p2p.progress.poll();
        live.remove(this);
        forget();
        state.free(whenIdle);
    }

    void forget() {
        Arrays.fill(immediate, null);
        jointDecided = false;
        forgetSchedules();
    }

    private void forgetSchedules() {
        kept.clear();
        keptSteps = 0;
        last = 0;
    }

    private @Nullable ImmediateCollective prepareImmediate(CollectiveKind kind) {
        state.resources.p2p.progress.enter();
        try {
            int limit = ImmediateCollective.limit(state, table, kind);
            if (limit < 0 || state.segment(false).isOpen()) {
                immediate[kind.ordinal()] = new ImmediateCollective(state, kind, limit);
            }
            return immediate[kind.ordinal()];
        } finally {
            state.resources.p2p.progress.exit();
        }
    }

    private @Nullable JointAllreduce prepareJoint() {
        int ranks = state.local.size();
        JointLaunch launch = state.resources.p2p.devices.jointLaunch();
        if (launch == null
                || state.remote != null
                || ranks > JointLaunch.MOST_RANKS
                || state.sharingRanks().length < ranks
                || state.resources.parameters.check()) {
            return null;
        }
        Situation onDevices = new Situation(CollectiveKind.ALLREDUCE, 0, ranks, 1, true, true, true, true);
        return new JointAllreduce(
                state,
                launch,
                MappedReduction.NAME,
                table.chosenUpTo(onDevices, MappedReduction.NAME, Integer.MAX_VALUE));
    }

    private Selector.@Nullable Choice fixedAlgorithm(CollectiveArguments call) {
        Neighbors neighbors = call.neighbors();
        if (neighbors != null) {
            return Selector.Choice.fixed("direct", new DirectNeighborExchange(neighbors));
        } else if (state.remote == null) {
            return null;
        }
        CollectiveKind kind = call.kind();
        return kind == CollectiveKind.BARRIER || kind == CollectiveKind.BCAST || kind.reduces()
                ? Selector.Choice.fixed("inter_leaders", new ThroughLeaders())
                : Selector.Choice.fixed("inter_direct", new DirectBetweenGroups());
    }

    private Schedule keep(Schedule schedule) {
        keptSteps += schedule.length();
        // A program may go through all the roots in turn.
        while (kept.size() == KEPT_SCHEDULES + state.local.size() || (keptSteps > KEPT_STEPS && !kept.isEmpty())) {
            keptSteps -= kept.remove(0).length();
        }
        last = kept.size();
        kept.add(schedule);
        return schedule;
    }
}
