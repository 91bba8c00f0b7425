package io.rondo.collective.schedule;

import io.rondo.collective.segment.CollectiveSegment;
import io.rondo.collective.segment.SegmentQuota;
import io.rondo.datatype.Layout;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes the schedule for one call: chooses its algorithms, and collects what they write through the
 * {@link ScheduleBuilder}s.
 *
 * <p>Two things are known only once a shared-memory algorithm runs: whether the other ranks have device buffers too, and
 * whether the node has room for a shared segment. So the schedule gets the algorithm for each answer, and branches.
 * Ranks that share no memory answer the first question by a {@link Ballot}.
 */
public final class Planner {
    final CommState comm;
    final boolean commutative;
    final boolean onDevice;
    final List<Step> steps = new ArrayList<>();
    /** The bytes of scratch memory in use, and the most so far, by the ordinal of their place. */
    long[] scratchUsed = new long[Region.SCRATCH_PLACES];

    final long[] scratchPeak = new long[Region.SCRATCH_PLACES];

    /** The transfers that no step waits for yet. */
    final Set<Transfer> open = new LinkedHashSet<>();

    /** The segment of the shared-memory algorithm that is being written, or was last. */
    @Nullable
    CollectiveSegment segment;

    /** The element of a reduction in a shared segment, unless it is plain bytes. */
    @Nullable
    Layout gappedElement;

    /** The sizes of call for which the steps so far would be the same; see {@link Region#blocks}. */
    long fromBytes;

    long toBytes = Long.MAX_VALUE;

    /** Whether a step takes part in a {@link Ballot}. */
    boolean votes;

    private final CollectiveArguments arguments;

    /** By {@link Fallback}, the index of its first step. */
    final int[] fallbackStarts = new int[Fallback.values().length];

    private final boolean omitsFallbacks;
    private boolean hasOmitted;

    /** How many algorithms are being written, one as a part of the other. */
    private int depth;

    /**
     * What a call on device buffers seldom comes to. Its steps depend on the counts, where those of the usual case need not.
     * So it is written only when a run gets there, and until then one schedule serves all counts.
     */
    enum Fallback {
        HOST_BUFFERS_ON_SOME_RANK,
        NOT_MAPPED
    }

    private Planner(CommState comm, CollectiveArguments arguments, boolean omitsFallbacks) {
        this.omitsFallbacks = omitsFallbacks;
        this.comm = comm;
        this.arguments = arguments;
        this.commutative = arguments.commutative;
        this.onDevice = arguments.onDevice;
    }

    /**
     * Writes a schedule.
     *
     * @param fixed the algorithm, if the rules have no say
     */
    public static Schedule plan(CommState comm, CollectiveArguments arguments, Selector.@Nullable Choice fixed) {
        Planner planner = write(comm, arguments, fixed, arguments.plainOnDevice);
        return new Schedule(
                planner.hasOmitted && planner.toBytes < 0 ? write(comm, arguments, fixed, false) : planner, arguments);
    }

    static Planner write(
            CommState comm, CollectiveArguments arguments, Selector.@Nullable Choice fixed, boolean omitsFallbacks) {
        Planner planner = new Planner(comm, arguments, omitsFallbacks);
        ScheduleBuilder all = new ScheduleBuilder(planner, comm.local);
        Call call = Call.of(arguments, comm.local.rank, comm.remote != null);
        if (comm.resources.parameters.check()) {
            // Every message is signed, so after a barrier all ranks have compared their calls.
            all.signalEveryone();
        }
        boolean inPlace = call.input().place() == Region.Place.RECEIVE;
        if (inPlace
                ? call.kind().isAllToAll() && comm.remote == null
                : arguments.overlap != CollectiveArguments.Overlap.NONE) {
            call = withInputCopied(all, call);
        }
        if (fixed == null) {
            planner.choose(all, call, true);
        } else {
            planner.limitToSizesLike(arguments.bytes);
            planner.follow(all, call, fixed, arguments.bytes);
        }
        return planner;
    }

    /** Writes a call among the ranks of a view, with the algorithm that the rules choose. */
    void choose(ScheduleBuilder view, Call call, boolean wholeCall) {
        use(call.input());
        use(call.output());
        if (call.kind().hasSize()) {
            limitToSizesLike(call.bytes());
            if (call.bytes() == 0) {
                return;
            }
        }
        Situation situation = situation(view, call);
        if (onDevice && wholeCall && !situation.sharedMemory() && view.size() > 1) {
            chooseByVote(view, call, situation);
            return;
        }
        boolean mayAllBeOnDevice = onDevice && situation.sharedMemory();
        Selector.Choice chosen = select(situation, wholeCall && !mayAllBeOnDevice);
        Selector.Choice forDevices = situation.sharedMemory()
                ? select(situation.allOnDevice(wholeCall), wholeCall && mayAllBeOnDevice)
                : chosen;
        if (!chosen.usesSharedMemory() && forDevices.name().equals(chosen.name())) {
            follow(view, call, chosen, call.bytes());
            return;
        }
        long mostInSmall = chosen.usesSharedMemory()
                ? SegmentQuota.SMALL_SLOT_BYTES / call.inputs().size()
                : Long.MAX_VALUE;
        CollectiveSegment shared = comm.segment(!isAtMost(call.bytes(), mostInSmall));
        segment = shared;
        if (shared.isOpen()) {
            writeInSegment(view, call, chosen, forDevices);
        } else {
            either(
                    view,
                    SegmentBranch.asking(shared, shared::open),
                    () -> writeInSegment(view, call, chosen, forDevices),
                    () -> writeWithoutSegment(view, call, chosen.algorithm().standIn(shared)));
        }
    }

    /** Writes a call whose buffers are all on devices, with messages. */
    void chooseDeviceMessages(ScheduleBuilder view, Call call) {
        follow(view, call, select(situation(view, call).allOnDevice(false).withoutSharedMemory(), false), call.bytes());
    }

    /** Writes a call that NCCL has declined. Without shared memory, that may be because a rank has host buffers. */
    void chooseWithoutNccl(ScheduleBuilder view, Call call) {
        Situation situation = situation(view, call);
        follow(
                view,
                call,
                select(situation.sharedMemory() ? situation.allOnDevice(false) : situation, false),
                call.bytes());
    }

    /** Notes that a step depends on a region. */
    @SuppressWarnings("ReferenceEquality")
    void use(Region region) {
        if (region.blocks() == null && region != Region.NONE) {
            dependOnCounts();
        }
    }

    void dependOnCounts() {
        toBytes = -1;
    }

    /** Whether a call has at most so many bytes. The steps then suit only the calls of which the same is true. */
    boolean isAtMost(long bytes, long most) {
        limitToSizes(bytes > most ? most + 1 : 0, bytes > most ? Long.MAX_VALUE : most);
        return bytes <= most;
    }

    /** The image of a reduce-scatter's short vector has room up to a power of two, and keeps the blocks. */
    Region takeScratchLike(Region model) {
        Region.Blocks blocks = model.blocks();
        if (arguments.kind != CollectiveKind.REDUCE_SCATTER
                || blocks == null
                || blocks.buffer() != Region.Place.SEND
                || blocks.end() - blocks.first() < arguments.send.blocks
                || model.isEmpty()
                || model.bytes() > comm.resources.parameters.segmentBytes()) {
            return takeScratch(Region.Place.SCRATCH, model.layout(), model.count());
        }
        Region room = reserve(Region.Place.SCRATCH, model.layout(), Long.highestOneBit(2 * model.count() - 1));
        limitToSizes(0, room.bytes());
        return room.resized(model.count()).in(room.place(), blocks.from(room.offset()));
    }

    Region takeScratch(Region.Place place, Layout layout, long count) {
        dependOnCounts();
        return reserve(place, layout, count);
    }

    private Region reserve(Region.Place place, Layout layout, long count) {
        Region region = Region.inScratch(place, scratchUsed[place.ordinal()], layout, count);
        scratchUsed[place.ordinal()] = region.scratchEnd();
        scratchPeak[place.ordinal()] = Math.max(scratchPeak[place.ordinal()], region.scratchEnd());
        return region;
    }

    /** Whether the algorithm that is being written is no part of another. */
    boolean isWritingWholeCall() {
        return depth == 1;
    }

    boolean hasPlainBuffers() {
        return arguments.plainOnDevice;
    }

    /** Writes a fallback of the whole call, or else the step that has it written. */
    void fallBack(Fallback fallback, Runnable writer) {
        fallbackStarts[fallback.ordinal()] = steps.size();
        hasOmitted |= omitsFallbacks;
        if (omitsFallbacks) {
            steps.add(new Step.Omitted(fallback));
        } else {
            dependOnCounts();
            writer.run();
        }
    }

    void either(ScheduleBuilder view, Branch question, Runnable yes, Runnable no) {
        Branch toEnd = Branch.jump();
        steps.add(question);
        view.scope(yes);
        steps.add(toEnd);
        question.skipTo(steps.size());
        view.scope(no);
        toEnd.skipTo(steps.size());
    }

    /** For a rank with device buffers. A vote is worth its time only if devices have an algorithm of their own. */
    private void chooseByVote(ScheduleBuilder view, Call call, Situation situation) {
        Selector.Choice chosen = select(situation, false);
        // NCCL is not loaded unless the rules would have it.
        boolean tryNccl = !select(situation.allOnDevice(true), false)
                        .name()
                        .equals(select(situation.allOnDevice(false), false).name())
                && comm.mayUseNccl(arguments);
        Selector.Choice forDevices = select(situation.allOnDevice(tryNccl), true);
        Runnable asOnHost = () -> follow(view, call, chosen, call.bytes());
        if (forDevices.name().equals(chosen.name())) {
            asOnHost.run();
        } else if (forDevices.algorithm().votes()) {
            follow(view, call, forDevices, call.bytes());
        } else {
            votes = true;
            either(
                    view,
                    new VotingBranch(forDevices.name()),
                    () -> follow(view, call, forDevices, call.bytes()),
                    asOnHost);
        }
    }

    private void writeInSegment(ScheduleBuilder view, Call call, Selector.Choice chosen, Selector.Choice forDevices) {
        CollectiveSegment shared = view.segment();
        if (call.kind().reduces() && !call.input().hasPlainElements()) {
            gappedElement = call.input().layout();
        }
        Runnable otherwise = () -> {
            segment = shared;
            if (!chosen.usesSharedMemory()) {
                // An empty phase tells ranks with device buffers that this one has none.
                steps.add(new SegmentStep(shared));
            }
            follow(view, call, chosen, call.bytes());
        };
        if (onDevice) {
            Branch allOnDevice =
                    SegmentBranch.asking(shared, number -> shared.flags().allOnDevice(number));
            Runnable fallback = depth == 0 ? () -> fallBack(Fallback.HOST_BUFFERS_ON_SOME_RANK, otherwise) : otherwise;
            either(view, allOnDevice, () -> follow(view, call, forDevices, call.bytes()), fallback);
        } else {
            otherwise.run();
        }
    }

    private void writeWithoutSegment(ScheduleBuilder view, Call call, @Nullable Algorithm standIn) {
        Selector.Choice choice = standIn != null
                ? Selector.Choice.fixed("ordered", standIn)
                : select(situation(view, call).withoutSharedMemory(), false);
        follow(view, call, choice, call.bytes());
    }

    private void follow(ScheduleBuilder view, Call call, Selector.Choice choice, long bytes) {
        if (!choice.algorithm().votes()) {
            steps.add(new Step.Begin(comm.resources.counter(call.kind(), choice.name()), bytes));
        }
        depth++;
        view.scope(() -> choice.algorithm().write(view, call));
        depth--;
    }

    private Selector.Choice select(Situation situation, boolean wholeCall) {
        Selector.Choice choice = comm.resources.selector.choose(situation, wholeCall);
        limitToSizes(choice.fromBytes(), choice.toBytes());
        return choice;
    }

    private Situation situation(ScheduleBuilder view, Call call) {
        BitSet nodes = new BitSet();
        for (int peer = 0; peer < view.size(); peer++) {
            nodes.set(view.nodeOf(peer));
        }
        // Only the size of a reduction's element is the same on all ranks: a user's operation allows different layouts.
        boolean shared = view.isWholeNode()
                && (!call.kind().reduces()
                        || call.input().layout().size() * view.size() <= SegmentQuota.SMALL_SLOT_BYTES);
        return new Situation(call.kind(), call.bytes(), view.size(), nodes.cardinality(), commutative, shared, false);
    }

    /** An empty call has no steps, so it never shares a schedule with another. */
    private void limitToSizesLike(long bytes) {
        limitToSizes(Math.min(bytes, 1), bytes == 0 ? 0 : Long.MAX_VALUE);
    }

    private void limitToSizes(long from, long to) {
        fromBytes = Math.max(fromBytes, from);
        toBytes = Math.min(toBytes, to);
    }

    /** The same call on a copy of its input, which the output would otherwise overwrite. */
    private static Call withInputCopied(ScheduleBuilder all, Call call) {
        boolean typed = call.kind().reduces();
        Region room = typed
                ? all.scratchLike(Region.join(call.inputs()))
                : all.scratchBytes(Region.totalBytes(call.inputs()));
        List<Region> copies = new ArrayList<>();
        long used = 0;
        for (Region input : call.inputs()) {
            Region copy = room.slice(used, typed ? input.count() : input.bytes());
            all.copy(input, copy);
            copies.add(copy);
            used += copy.count();
        }
        return new Call(call.kind(), copies, call.outputs(), call.root());
    }
}
