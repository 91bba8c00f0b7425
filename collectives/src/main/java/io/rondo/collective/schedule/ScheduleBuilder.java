package io.rondo.collective.schedule;

import io.rondo.collective.segment.CollectiveSegment;
import io.rondo.datatype.Dense;
import io.rondo.datatype.Layout;
import io.rondo.protocol.Context;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * What an algorithm writes one rank's steps on. Steps run in the order written. Sends and receives only start there, and
 * overlap whatever follows until they are awaited; copies and combinations end before the next step.
 *
 * <p>Messages between two ranks match in the order written, so both must write them in the same order. An empty region
 * makes no message. A builder is also a view of some of the ranks, numbered from 0, so that one algorithm can run another on
 * a part of the communicator.
 */
public final class ScheduleBuilder {
    private final Planner planner;
    private final Context context;
    private final int[] members;
    private final int rank;

    ScheduleBuilder(Planner planner, Context context) {
        this(planner, context, IntStream.range(0, context.size()).toArray(), context.rank);
    }

    private ScheduleBuilder(Planner planner, Context context, int[] members, int rank) {
        this.planner = planner;
        this.context = context;
        this.members = members;
        this.rank = rank;
    }

    public int rank() {
        return rank;
    }

    public int size() {
        return members.length;
    }

    /** The rank so many places on from this one, round a ring; backwards if negative. */
    public int next(int distance) {
        return Math.floorMod(rank + distance, size());
    }

    /** A number that is equal exactly for the ranks of one node. */
    public int nodeOf(int peer) {
        return planner.comm.resources.p2p.processes.nodeOf(context.peer(members[peer]));
    }

    public boolean isCommutative() {
        return planner.commutative;
    }

    public Parameters parameters() {
        return planner.comm.resources.parameters;
    }

    /** Whether a call has at most so many bytes. Unlike cutting its regions, asking this lets the steps serve other counts. */
    public boolean isAtMost(Call call, long bytes) {
        return planner.isAtMost(call.bytes(), bytes);
    }

    /** A view of some ranks, this one among them, numbered in the order given. */
    public ScheduleBuilder among(int[] ranks) {
        int[] chosen = new int[ranks.length];
        int own = -1;
        for (int index = 0; index < ranks.length; index++) {
            chosen[index] = members[ranks[index]];
            own = ranks[index] == rank ? index : own;
        }
        return new ScheduleBuilder(planner, context, chosen, Objects.checkIndex(own, ranks.length));
    }

    /** A view of all ranks, numbered round the ring from this root. */
    public ScheduleBuilder startingAt(int root) {
        return among(
                IntStream.range(0, size()).map(index -> (root + index) % size()).toArray());
    }

    /** A view of the other group of an intercommunicator, for sends and receives. */
    public ScheduleBuilder remote() {
        return new ScheduleBuilder(planner, Objects.requireNonNull(planner.comm.remote));
    }

    public Transfer send(int to, Region data) {
        return start(new Transfer(context, members[to], data, true), isNeeded(data));
    }

    public Transfer receive(int from, Region into) {
        return start(new Transfer(context, members[from], into, false), isNeeded(into));
    }

    /** Starts to send each rank its block, except for one rank unless that is negative. */
    public void sendEach(List<Region> blocks, int except) {
        for (int peer = 0; peer < blocks.size(); peer++) {
            if (peer != except) {
                send(peer, blocks.get(peer));
            }
        }
    }

    /** Starts to receive each rank's block, except for one rank unless that is negative. */
    public void receiveEach(List<Region> blocks, int except) {
        for (int peer = 0; peer < blocks.size(); peer++) {
            if (peer != except) {
                receive(peer, blocks.get(peer));
            }
        }
    }

    /** Sends and receives at the same time, and waits for both. */
    public void exchange(int to, Region data, int from, Region into) {
        Transfer sent = send(to, data);
        await(receive(from, into));
        await(sent);
    }

    /** Sends a message without data, and waits for one. */
    public void exchangeSignals(int to, int from) {
        start(new Transfer(context, members[to], Region.NONE, true), true);
        await(start(new Transfer(context, members[from], Region.NONE, false), true));
    }

    /** Signals ranks 1, 2, 4, ... places on. At the end this one has heard from all, at first or second hand. */
    public void signalEveryone() {
        for (int distance = 1; distance < size(); distance *= 2) {
            exchangeSignals(next(distance), next(-distance));
        }
        awaitAll();
    }

    public void await(Transfer transfer) {
        if (planner.open.remove(transfer)) {
            planner.steps.add(transfer.new End());
        }
    }

    public void awaitAll() {
        planner.open.forEach(transfer -> planner.steps.add(transfer.new End()));
        planner.open.clear();
    }

    /** Copies between any two layouts, unless the data is in its place already. */
    public void copy(Region from, Region to) {
        planner.use(to);
        if (isNeeded(from) && !from.sameAs(to)) {
            planner.steps.add(new Step.Local(from, null, to));
        }
    }

    /** Computes {@code result = left op right}. The result may be either operand. */
    public void combine(Region left, Region right, Region result) {
        planner.use(left);
        planner.use(right);
        if (isNeeded(result)) {
            planner.steps.add(new Step.Local(left, right, result));
        }
    }

    /** Combines this rank's operand with a peer's, the lower rank's on the left, so that both get the same bits. */
    public void combineWith(int peer, Region theirs, Region ours, Region result) {
        if (peer < rank) {
            combine(theirs, ours, result);
        } else {
            combine(ours, theirs, result);
        }
    }

    /** Temporary memory for the same elements as a region holds. It lasts until the algorithm or its scope ends. */
    public Region scratchLike(Region model) {
        return planner.takeScratchLike(model);
    }

    public Region scratchBytes(long bytes) {
        return planner.takeScratch(Region.Place.SCRATCH, Layout.BYTE, bytes);
    }

    /**
     * Plain bytes for a region's packed form. They are the region itself if it has no gaps, and otherwise scratch
     * memory; copying between the two is right in both cases.
     */
    public Region packed(Region region) {
        return region.isContiguous() ? region.asBytes() : scratchBytes(region.bytes());
    }

    /** Writes steps whose transfers are awaited, and whose scratch memory is free again, at their end. */
    public void scope(Runnable steps) {
        long[] mark = planner.scratchUsed.clone();
        steps.run();
        awaitAll();
        planner.scratchUsed = mark;
    }

    /** Runs a reduction on one segment of the vector after another, which bounds its scratch memory. */
    public void inSegments(Region input, Region output, BiConsumer<Region, Region> reduction) {
        long length = input.elementsIn(parameters().segmentBytes());
        for (long first = 0; first < input.count(); first += length) {
            Region in = input.slice(first, length);
            Region out = output.slice(first, length);
            scope(() -> reduction.accept(in, out));
        }
    }

    /** Runs a collective among the ranks of this view, with the algorithm that the table chooses. */
    public void run(Call call) {
        planner.choose(this, call, false);
    }

    /** The segment for an algorithm that needs shared memory. */
    public CollectiveSegment segment() {
        return Objects.requireNonNull(planner.segment);
    }

    /** Adds the step of a shared-memory algorithm, staging its buffers if they are on a device. */
    public void inSharedMemory(Region input, Region output, SegmentStep step) {
        step.inputRegion = onHost(input);
        step.outputRegion = onHost(output);
        copy(input, step.inputRegion);
        planner.steps.add(step);
        copy(step.outputRegion, output);
    }

    /**
     * Adds a step that tries to do a call on device buffers. If it answers no, the call is done with messages.
     *
     * @param afterwards writes the steps that follow a success
     */
    public void attempt(Call call, Branch step, Runnable afterwards) {
        Runnable messages = () -> planner.chooseDeviceMessages(this, call);
        planner.either(
                this,
                step,
                afterwards,
                isWholeCall() ? () -> planner.fallBack(Planner.Fallback.NOT_MAPPED, messages) : messages);
        if (!isWholeCall()) {
            planner.dependOnCounts();
        }
    }

    /** Whether the algorithm that is being written does the program's whole call. */
    public boolean isWholeCall() {
        return planner.isWritingWholeCall();
    }

    /** As {@link #packed}, for a step that binds the region itself. It stays what it is if it has no gaps at any count. */
    public Region contiguous(Region region) {
        Region result = planner.hasPlainBuffers() && region.isContiguous() ? region : packed(region);
        planner.use(result);
        return result;
    }

    /** As {@link #attempt}, for a step that tries NCCL. If it answers no, any other algorithm may do the call. */
    public void attemptNccl(Call call, VotingBranch step, Runnable afterwards) {
        planner.dependOnCounts();
        planner.votes = true;
        planner.either(this, step, afterwards, () -> planner.chooseWithoutNccl(this, call));
    }

    /** Whether this view is the communicator's ranks on this node, in their own order, and they can share memory. */
    boolean isWholeNode() {
        return Arrays.equals(members, planner.comm.sharingRanks());
    }

    private Region onHost(Region region) {
        return planner.onDevice
                ? planner.takeScratch(
                        Region.Place.HOST_SCRATCH, new Dense(region.layout().size()), region.count())
                : region;
    }

    /** A whole block that is empty now may not be in the next call. */
    private boolean isNeeded(Region region) {
        planner.use(region);
        return region.blocks() != null || !region.isEmpty();
    }

    private Transfer start(Transfer transfer, boolean needed) {
        if (needed) {
            planner.steps.add(transfer);
            planner.open.add(transfer);
        }
        return transfer;
    }
}
