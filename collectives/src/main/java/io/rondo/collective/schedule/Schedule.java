package io.rondo.collective.schedule;

import io.rondo.collective.nccl.NcclCommunicator;
import io.rondo.collective.op.Reduction;
import io.rondo.collective.segment.CollectiveSegment;
import io.rondo.collective.segment.SequenceFlags;
import io.rondo.cuda.GpuContext;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.DeviceContext;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.ReceiveRequest;
import io.rondo.transport.Pollable;
import io.rondo.transport.cudaipc.EnqueuedCall;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The steps of a collective, and the state of one run of them. Once that run is done and released, the schedule can be
 * started again on other buffers.
 *
 * <p>A run that fails stops at once and sends nothing more, so no rank gets data that cannot be trusted. Those that
 * would wait for it are told by {@link PeerChecks}.
 */
public final class Schedule extends Operation implements Pollable {
    static final int NOBODY = -1;

    public final RankResources resources;
    final CommState comm;

    /** Whether it takes its turn at the communicator's shared segments. */
    final boolean usesSegment;

    /** Whether it takes part in its call's {@link Ballot}. */
    final boolean votes;

    /** Flyweights for the steps' operands. */
    final Payload first = new Payload();

    final Payload second = new Payload();
    final Payload third = new Payload();

    private final CollectiveArguments arguments = new CollectiveArguments();
    private final int length;

    // What a planner has written, which may be replaced once; see Planner.Fallback.
    Step[] steps;

    /** By the ordinal of their place. */
    private long[] scratchBytes;

    private final @Nullable Memory[] scratch = new Memory[Region.SCRATCH_PLACES];
    private @Nullable Reduction packedReduction;

    /** The sizes that the steps suit whatever the counts are; an empty range if they depend on the counts. */
    private long fromBytes;

    private long toBytes;

    private boolean inUse;
    private boolean listed;
    private boolean moved;
    private int next;
    private long number;
    private long signature;
    private long size;

    private @Nullable AlgorithmCounter algorithm;

    /** What is known about a run that has waited for long; null for all others. */
    private PeerChecks.@Nullable Stall stall;

    Schedule(Planner planner, CollectiveArguments model) {
        this.comm = planner.comm;
        this.resources = comm.resources;
        this.usesSegment = planner.segment != null;
        this.votes = planner.votes;
        this.length = planner.steps.size();
        adopt(planner);
        arguments.copyFrom(model);
    }

    /** Whether it is free, and its steps suit a call. */
    public boolean canServe(CollectiveArguments call) {
        return !inUse
                && arguments.hasFormOf(call)
                && ((fromBytes <= call.bytes && call.bytes <= toBytes)
                        || (arguments.send.hasShapeOf(call.send) && arguments.receive.hasShapeOf(call.receive)));
    }

    /** The number of steps, as a measure of the heap that it takes. */
    public int length() {
        return length;
    }

    /**
     * Starts a run. On host buffers it borrows its scratch memory now, and without any it throws before the call counts as
     * made. On device buffers that waits until a step needs some, since most is for branches that are seldom taken.
     */
    public Schedule start(CollectiveArguments call) {
        arguments.copyFrom(call);
        if (!call.onDevice && scratchBytes[0] > 0) {
            scratch(Region.Place.SCRATCH);
        }
        restart();
        inUse = true;
        next = 0;
        size = CallSignature.sizeOf(arguments, comm);
        boolean handedOver = comm.begin(this, arguments.kind, CallSignature.of(arguments, comm, size), size);
        checkOwnBlock();
        comm.checkForEarlierFaults(this);
        resources.progress.pollOnly(this);
        if (handedOver && !isDone()) {
            // The call has been waiting for a while already.
            checkPeers();
        }
        return this;
    }

    @Override
    public boolean poll() {
        int before = next;
        moved = false;
        boolean ended = (next > 0 || mayBegin()) && (advance() || (error() != null && stop()));
        if (ended == listed) {
            // A run that ends at once is never on the progress engine's list.
            listed = !ended;
            if (listed) {
                resources.progress.add(this);
            } else {
                resources.progress.remove(this);
            }
        }
        if (ended) {
            finish();
        }
        return ended || moved || next != before;
    }

    @Override
    public void checkPeers() {
        resources.peerChecks.check(this);
    }

    @Override
    public void giveUp(RondoException cause) {
        comm.failEverywhere(number, cause);
    }

    @Override
    public boolean isHeldUpBy(BitSet worldRanks) {
        Step step = comm.inFrontOf(this).currentStep();
        return step != null
                && step.needsPeersInCall()
                && Arrays.stream(step.awaitedRanks()).anyMatch(worldRanks::get);
    }

    @Override
    public String describe() {
        String call = description() + " (collective " + number + resources.p2p.contexts.describe(comm.id)
                + (algorithm == null ? ")" : ", algorithm " + algorithm.name + ")");
        if (isDone()) {
            return call;
        }
        Step step = currentStep();
        return call + ", waiting for "
                + (step != null
                        ? step.awaited()
                        : comm.hasTurn(this)
                                ? "earlier work on its stream"
                                : "an earlier collective on the same communicator")
                + (stall == null || stall.absent == NOBODY ? "" : ", which is held up by rank " + stall.absent);
    }

    /** The number of this call on its communicator. */
    public long number() {
        return number;
    }

    public Reduction reduction() {
        return Objects.requireNonNull(arguments.reduction);
    }

    /** The GPU of one of the buffers, in a call that has some there. */
    public GpuContext gpu() {
        return arguments.gpu();
    }

    /** The GPU's side of an enqueued call whose staging memory the buffers are; otherwise null. */
    public @Nullable EnqueuedCall enqueued() {
        return arguments.enqueued;
    }

    /** The stream of an enqueued call that holds nothing, on which a step may launch; else {@code PointerCache.NO_STREAM}. */
    public long stream() {
        return arguments.stream;
    }

    /** NCCL's side of the communicator. */
    public NcclCommunicator nccl() {
        return comm.nccl();
    }

    /** Says that a step which has not ended has given other tasks work. */
    public void noteProgress() {
        moved = true;
    }

    /** Host memory as large as two slots of a shared segment, which a step may use until it returns. */
    public Memory stepScratch() {
        return workspace().stepScratch;
    }

    /** Points a payload at a region as it lies in this run, and returns it. */
    public Payload bind(Region region, Payload into) {
        BufferArgument buffer = arguments.buffer(region.place());
        Memory memory = buffer != null ? buffer.memory : scratch(region.place());
        long origin = buffer != null ? buffer.origin : 0;
        Region.Blocks blocks = region.blocks();
        return blocks == null
                ? into.set(memory, origin + region.offset(), region.layout(), region.count())
                : Objects.requireNonNull(arguments.buffer(blocks.buffer())).bind(blocks, memory, origin, into);
    }

    /** Points a span at a region of plain bytes as it lies in this run. */
    public void view(Region bytes, Memory span) {
        BufferArgument buffer = bytes.place() == Region.Place.SEND ? arguments.send : arguments.receive;
        if (bytes.count() == 0) {
            span.clear();
        } else if (bytes.place() == Region.Place.SCRATCH) {
            span.wrap(scratch(bytes.place()), bytes.offset(), bytes.count());
        } else {
            span.wrap(buffer.memory, buffer.origin + bytes.offset(), bytes.count());
        }
    }

    /** Applies this run's reduction at once, as {@link Reduction#combine} does, but to packed elements. */
    public void combineOnHost(Memory left, long leftAt, Memory right, long rightAt, Memory to, long at, long count) {
        Reduction applied = packedReduction == null ? reduction() : packedReduction;
        Workspace.combineOnHost(applied, left, leftAt, right, rightAt, to, at, count);
    }

    /** Publishes the phase that was reserved, with this call's signature. */
    public void publish(SequenceFlags flags) {
        flags.publish(signature, size);
        moved = true;
    }

    /** Whether a source has published the same phase, for a call like this one. */
    public boolean hasArrived(CollectiveSegment segment, int source) {
        SequenceFlags flags = segment.flags();
        int peer = flags.poll(source);
        if (peer >= 0) {
            disagree(segment.worldRank(peer), signature, size, flags.signatureOf(peer), flags.sizeOf(peer));
        }
        return peer == SequenceFlags.ARRIVED;
    }

    @Override
    protected void recycle() {
        inUse = false;
    }

    void assign(long callNumber, long signed) {
        number = callNumber;
        signature = signed;
    }

    PeerChecks.Stall stall() {
        if (stall == null) {
            stall = new PeerChecks.Stall();
        }
        return stall;
    }

    Workspace workspace() {
        return resources.workspace();
    }

    /** The call in the words that all ranks would use. */
    String description() {
        return CallSignature.describe(signature, size, 0);
    }

    boolean synchronizes() {
        return comm.synchronizes(arguments.kind, size);
    }

    /** The step that the run waits in; null before its turn. */
    @Nullable
    Step currentStep() {
        return mayBegin() && next < steps.length ? steps[next] : null;
    }

    /** Whether this run will start no more sends to a rank of the world, or else no more receives from it. */
    boolean isThroughWith(int worldRank, boolean sending) {
        return !usesSegment
                && !votes
                && Arrays.stream(steps, next, steps.length)
                        .noneMatch(step -> step instanceof Transfer each && each.isWith(worldRank, sending, this));
    }

    /** In a call without a common size, each block is signed with its own type and size. */
    long messageSignature(boolean outward, long blockBytes) {
        return size != CallSignature.ANY_SIZE || blockBytes == 0
                ? signature
                : CallSignature.withType(signature, (outward ? arguments.send : arguments.receive).elementType);
    }

    long messageSize(long blockBytes) {
        return size != CallSignature.ANY_SIZE || blockBytes == 0 ? size : blockBytes;
    }

    /** Whether a message that has been received belongs to a call like this one. */
    boolean acceptsMessage(int worldRank, ReceiveRequest message, long blockBytes) {
        return accepts(worldRank, message.signedCall, message.signedSize, blockBytes);
    }

    /** The same for any two words that a rank has signed a block with. */
    boolean accepts(int worldRank, long signed, long signedSize, long blockBytes) {
        long expected = messageSignature(false, blockBytes);
        long expectedSize = messageSize(blockBytes);
        if (CallSignature.conflicts(expected, signed) != 0 || CallSignature.sizesDiffer(expectedSize, signedSize)) {
            disagree(worldRank, expected, expectedSize, signed, signedSize);
            return false;
        }
        signature = CallSignature.withOrderOf(signature, signed);
        return true;
    }

    /** Whether no earlier work on a GPU uses the buffers any more. */
    boolean buffersAreReady() {
        return !DeviceContext.isBusy(arguments.send.memory) && !DeviceContext.isBusy(arguments.receive.memory);
    }

    /** Writes the steps anew, with the fallbacks that were left out, and goes on in one of them. */
    void continueIn(Planner.Fallback fallback) {
        Planner planner = Planner.write(comm, arguments, null, false);
        adopt(planner);
        next = planner.fallbackStarts[fallback.ordinal()];
    }

    void continueAt(int index) {
        next = index;
    }

    /** Counts this run for an algorithm, whose name a report of a hang then gives. */
    @SuppressWarnings("ReferenceEquality") // Storing an unchanged reference would still cost a collector's barrier.
    public void count(AlgorithmCounter counter, long plannedBytes) {
        counter.count(fromBytes <= toBytes ? arguments.bytes : plannedBytes);
        if (algorithm != counter) {
            algorithm = counter;
        }
    }

    /** Releases an operation that is done, and fails if it did. */
    void retire(Operation operation) {
        RondoException error = operation.error();
        operation.release();
        if (error != null) {
            abort(resources.p2p.report(error));
        }
    }

    /** Fails for a reason that only this rank knows. */
    void abort(RondoException cause) {
        if (error() == null) {
            fail(cause);
            giveUp(cause.errorClass.error(
                    "rank %d failed in %s: %s", comm.worldRank(), description(), cause.getMessage()));
        }
    }

    private void adopt(Planner planner) {
        steps = planner.steps.toArray(new Step[0]);
        scratchBytes = planner.scratchPeak;
        packedReduction = planner.gappedElement == null ? null : new PackedReduction(this, planner.gappedElement);
        fromBytes = planner.fromBytes;
        toBytes = planner.toBytes;
    }

    /** Steps wait for device buffers by themselves, but not for a stream to write host memory. */
    private boolean mayBegin() {
        return comm.hasTurn(this)
                && (arguments.enqueued == null || arguments.onDevice || arguments.enqueued.isStaged());
    }

    /** Returns whether all steps have ended well. */
    private boolean advance() {
        while (error() == null && next < steps.length) {
            int current = next++;
            try {
                if (!steps[current].advance(this)) {
                    next = current;
                    if (stall != null && stall.failure != null && steps[current].canStop()) {
                        fail(stall.failure);
                    }
                    return false;
                }
            } catch (RondoException e) {
                // Anything else leaves a transport or a device in an unknown state, and ends the job.
                if (e.errorClass != ErrorClass.OP && e.errorClass != ErrorClass.NO_MEM) {
                    throw e;
                }
                abort(e);
            }
        }
        return error() == null;
    }

    private boolean stop() {
        boolean stopped = true;
        for (Step step : steps) {
            stopped &= step.stop();
        }
        return stopped;
    }

    private void disagree(int peer, long own, long ownSize, long theirs, long theirSize) {
        if (!CallSignature.differ(own, ownSize, theirs, theirSize)) {
            resources.peerChecks.compareEarlierCalls(this, peer);
            return;
        }
        boolean truncated =
                CallSignature.isTruncation(own, ownSize, theirs, theirSize) && !resources.parameters.check();
        ErrorClass errorClass = truncated ? ErrorClass.TRUNCATE : ErrorClass.NOT_SAME;
        String text = CallLog.disagreement(
                CallSignature.describeBoth(comm.worldRank(), own, ownSize, peer, theirs, theirSize));
        giveUp(new RondoException(errorClass, text));
    }

    /** The block that a rank sends to itself is in no message, so nothing else compares its two descriptions. */
    private void checkOwnBlock() {
        BufferArgument send = arguments.send;
        BufferArgument receive = arguments.receive;
        CollectiveKind kind = arguments.kind;
        if (send.blocks == 0 || receive.blocks == 0 || kind.reduces()) {
            return;
        }
        if (send.order.conflictsWith(receive.order)) {
            abort(ErrorClass.BUFFER.error("its send and receive buffers differ in byte order"));
        } else if (comm.remote == null && !kind.isAmongNeighbors()) {
            long sent = send.blockBytes(kind.scatters() ? comm.local.rank : 0);
            long room = receive.blockBytes(kind.gathers() ? comm.local.rank : 0);
            if (sent != room) {
                abort((sent > room ? ErrorClass.TRUNCATE : ErrorClass.NOT_SAME)
                        .error(
                                "it sends itself %d bytes but receives %d; a count is that of one rank's block",
                                sent, room));
            } else if (sent > 0
                    && send.elementType != receive.elementType
                    && send.elementType != null
                    && receive.elementType != null) {
                abort(ErrorClass.TYPE.error(
                        "it sends itself %s but receives %s", send.elementType, receive.elementType));
            }
        }
    }

    private Memory scratch(Region.Place place) {
        Memory memory = scratch[place.ordinal()];
        if (memory == null) {
            long bytes = scratchBytes[place.ordinal()];
            memory = place == Region.Place.SCRATCH && arguments.onDevice
                    ? workspace()
                            .takeBeside((arguments.send.onDevice ? arguments.send : arguments.receive).memory, bytes)
                    : workspace().takeOnHost(bytes);
            scratch[place.ordinal()] = memory;
        }
        return memory;
    }

    private void finish() {
        arguments.send.memory.clear();
        arguments.receive.memory.clear();
        arguments.enqueued = null;
        first.clear();
        second.clear();
        third.clear();
        for (int place = 0; place < scratch.length; place++) {
            if (scratch[place] != null) {
                workspace().give(scratch[place]);
                scratch[place] = null;
            }
        }
        stall = null;
        comm.end(this);
        complete();
    }
}
