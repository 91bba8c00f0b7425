package io.rondo.collective.schedule;

import io.rondo.collective.node.CollectiveSegment;
import io.rondo.datatype.Dense;
import io.rondo.datatype.Layout;
import io.rondo.protocol.Context;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * What an algorithm writes one rank's steps on. Steps run in the order written. Sends and receives only start there, and
 * overlap whatever follows until they are awaited; copies and combinations end before the next step.
 *
 * <p>Messages between two ranks match in the order written, so both must write them in the same order. An empty region
 * makes no message. A plan is also a view of some of the ranks, numbered from 0, so that one algorithm can run another on
 * a part of the communicator.
 */
public final class ScheduleBuilder {
    private final Script script;
    private final Context context;
    private final int[] members;
    private final int rank;

    ScheduleBuilder(Script script, Context context) {
        this(script, context, IntStream.range(0, context.size()).toArray(), context.rank());
    }

    private ScheduleBuilder(Script script, Context context, int[] members, int rank) {
        this.script = script;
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
        return script.engine.p2p.processes().nodeOf(context.peer(members[peer]));
    }

    public boolean isCommutative() {
        return script.commutative;
    }

    public Parameters parameters() {
        return script.engine.parameters;
    }

    /** A view of some ranks, this one among them, numbered in the order given. */
    public ScheduleBuilder among(int[] ranks) {
        int[] chosen = new int[ranks.length];
        int own = -1;
        for (int index = 0; index < ranks.length; index++) {
            chosen[index] = members[ranks[index]];
            own = ranks[index] == rank ? index : own;
        }
        return new ScheduleBuilder(script, context, chosen, Objects.checkIndex(own, ranks.length));
    }

    /** A view of all ranks, numbered round the ring from this root. */
    public ScheduleBuilder startingAt(int root) {
        int[] ranks = new int[size()];
        Arrays.setAll(ranks, index -> (root + index) % ranks.length);
        return among(ranks);
    }

    /** A view of the other group of an intercommunicator, for sends and receives. */
    public ScheduleBuilder remote() {
        return new ScheduleBuilder(script, Objects.requireNonNull(script.venue.remote));
    }

    public Transfer send(int to, Region data) {
        return start(new Transfer(context, members[to], data, true), !data.isEmpty());
    }

    public Transfer receive(int from, Region into) {
        return start(new Transfer(context, members[from], into, false), !into.isEmpty());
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

    public void await(Transfer transfer) {
        script.await(transfer);
    }

    public void awaitAll() {
        script.awaitAll();
    }

    /** Copies between any two layouts, unless the data is in its place already. */
    public void copy(Region from, Region to) {
        if (!from.isEmpty() && !from.sameAs(to)) {
            add(LocalStep.copy(from, to));
        }
    }

    /** Computes {@code result = left op right}. The result may be either operand. */
    public void combine(Region left, Region right, Region result) {
        if (!result.isEmpty()) {
            add(LocalStep.combine(left, right, result));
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
        return script.scratch.take(model.layout(), model.count());
    }

    public Region scratchBytes(long bytes) {
        return script.scratch.take(Layout.BYTE, bytes);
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
        script.scope(steps);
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
        new Choice(this, script, call, false).write();
    }

    /**
     * Adds the step of a shared-memory algorithm, staging its buffers if they are on a device.
     *
     * @param step makes the step from the board and the input and output in host memory
     */
    public void onBoard(Region input, Region output, BoardStep.Factory step) {
        Region in = onHost(input);
        Region out = onHost(output);
        copy(input, in);
        add(step.make(Objects.requireNonNull(script.board), in, out));
        copy(out, output);
    }

    /**
     * Adds a step that tries to do a call on device buffers. If that gives up, the call is done with messages.
     *
     * @param afterwards writes the steps that follow a success
     */
    public void attempt(Call call, Function<CollectiveSegment, Attempt> step, Runnable afterwards) {
        Attempt attempt = step.apply(Objects.requireNonNull(script.board));
        script.either(attempt, afterwards, new Choice(this, script, call, false)::writeWithDeviceMessages);
    }

    /** Whether this view is the communicator's ranks on this node, in their own order. */
    boolean isWholeNode() {
        return script.venue.boards.serves(members);
    }

    void add(Step step) {
        script.steps.add(step);
    }

    private Region onHost(Region region) {
        return script.onDevice
                ? script.hostScratch.take(new Dense(region.layout().size()), region.count())
                : region;
    }

    private Transfer start(Transfer transfer, boolean needed) {
        if (needed) {
            add(transfer);
            script.open.add(transfer);
        }
        return transfer;
    }
}
