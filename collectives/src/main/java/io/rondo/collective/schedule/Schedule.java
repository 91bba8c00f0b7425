package io.rondo.collective.schedule;

import io.rondo.collective.op.PredefinedReduction;
import io.rondo.collective.op.Reduction;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.transport.Pollable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A schedule, and the state of one run of it. Once that run is done and released, it can be started again on other
 * buffers. After an error the steps still run to their end, so that no other rank is left waiting.
 */
public final class Schedule extends Operation implements Pollable {
    final Engine engine;

    /** Flyweights for the steps' operands. */
    final Payload first = new Payload();

    final Payload second = new Payload();
    final Payload third = new Payload();

    private final CommState venue;
    private final String description;
    private final Step[] steps;
    private final boolean takesTurns;
    private final Binding binding;
    private final @Nullable Reduction packed;

    private @Nullable Reduction reduction;
    private @Nullable AlgorithmCounter algorithm;
    private boolean inUse;
    private boolean listed;
    private boolean moved;
    private int messageTag;
    private long ticket;
    private int next;

    Schedule(Script script, String description) {
        this.engine = script.engine;
        this.venue = script.venue;
        this.description = description;
        this.steps = script.steps.toArray(new Step[0]);
        this.takesTurns = script.board != null;
        this.binding = new Binding(script);
        this.packed = script.gappedElement == null ? null : new PackedReduction(this, script.gappedElement);
    }

    /** Whether it can be started. */
    public boolean isIdle() {
        return !inUse;
    }

    /** The number of steps, as a measure of the heap that it takes. */
    public int length() {
        return steps.length;
    }

    /**
     * Starts a run on buffers of the shape that it was written for. If there is no memory for it, this throws before the
     * call counts as made, so that it can be made again. Whatever a step throws later ends the job, since the other
     * ranks could never finish.
     */
    @SuppressWarnings("ReferenceEquality") // Skips a collector's barrier, as Memory does.
    public void start(@Nullable Payload send, @Nullable Payload receive, @Nullable Reduction operation) {
        binding.set(send, receive);
        restart();
        inUse = true;
        if (reduction != operation) {
            reduction = operation;
        }
        messageTag = venue.begin();
        if (takesTurns) {
            ticket = venue.takeTicket();
        }
        next = 0;
        engine.progress.pollOnly(this);
    }

    @Override
    public boolean poll() {
        int before = next;
        moved = false;
        boolean ended = advance();
        enlist(!ended);
        if (ended) {
            finish();
        }
        return ended || moved || next != before;
    }

    @Override
    public String describe() {
        String call = description + operatorText() + " (collective " + (messageTag + 1L) + " on its communicator"
                + (algorithm == null ? ")" : ", algorithm " + algorithm.name() + ")");
        if (isDone()) {
            return call;
        }
        return call + ", waiting for "
                + (hasTurn() ? steps[next].awaited(this) : "an earlier collective on the same communicator");
    }

    /** Points a payload at a region as it lies in this run, and returns it. */
    public Payload bind(Region region, Payload into) {
        return binding.bind(region, into);
    }

    /** Applies this run's reduction at once, as {@link Reduction#combine} does, but to packed elements. */
    public void combineOnHost(Memory left, long leftAt, Memory right, long rightAt, Memory to, long at, long count) {
        Reduction applied = packed == null ? reduction() : packed;
        RondoException failure = HostWorkspace.compute(applied, left, leftAt, right, rightAt, to, at, count);
        if (failure != null) {
            fail(failure);
        }
    }

    /** Reports that data did not fit this rank's buffer. */
    public void truncated(long bytes, long room) {
        report(ErrorClass.TRUNCATE.error("%s got %d bytes where it has room for %d", description, bytes, room));
    }

    @Override
    protected void recycle() {
        inUse = false;
    }

    int messageTag() {
        return messageTag;
    }

    Reduction reduction() {
        return Objects.requireNonNull(reduction);
    }

    /** The reduction, in the words that all ranks would use; empty if there is none. */
    String operatorText() {
        if (reduction instanceof PredefinedReduction predefined) {
            return " by " + predefined.operator() + " on " + predefined.type();
        }
        if (reduction == null) {
            return "";
        }
        return reduction.isCommutative() ? " by a commutative user operation" : " by a user operation";
    }

    void continueAt(int index) {
        next = index;
    }

    /** Says that a step got further, though not to its end. */
    void noteProgress() {
        moved = true;
    }

    @SuppressWarnings("ReferenceEquality") // Skips a collector's barrier, as Memory does.
    void nowIn(AlgorithmCounter current) {
        if (algorithm != current) {
            algorithm = current;
        }
    }

    void report(RondoException error) {
        fail(error);
    }

    /** If an operation is done, takes over its error and releases it. Returns whether it was. */
    boolean retire(Operation operation) {
        if (!operation.isDone()) {
            return false;
        }
        RondoException error = operation.error();
        if (error != null) {
            fail(error);
        }
        operation.release();
        return true;
    }

    private boolean hasTurn() {
        return !takesTurns || venue.isTurnOf(ticket);
    }

    /** Has the progress engine poll this run, or no longer. One that ends at once is never on its list. */
    private void enlist(boolean wanted) {
        if (wanted && !listed) {
            engine.progress.add(this);
        } else if (listed && !wanted) {
            engine.progress.remove(this);
        }
        listed = wanted;
    }

    private boolean advance() {
        if (!hasTurn()) {
            return false;
        }
        while (next < steps.length) {
            int current = next++;
            if (!take(steps[current])) {
                next = current;
                return false;
            }
        }
        return true;
    }

    /**
     * Names the two kinds of step that a short call consists of, so that they are called directly. Under a hypervisor
     * that turns the prediction of indirect branches off, each virtual call costs 10 ns.
     */
    private boolean take(Step step) {
        if (step instanceof BoardStep onBoard) {
            return onBoard.advance(this);
        }
        return step instanceof Tally tally ? tally.advance(this) : step.advance(this);
    }

    private void finish() {
        binding.clear();
        first.clear();
        second.clear();
        third.clear();
        if (takesTurns) {
            venue.passTurn();
        }
        venue.end();
        complete();
    }
}
