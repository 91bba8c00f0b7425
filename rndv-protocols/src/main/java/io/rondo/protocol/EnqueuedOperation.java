package io.rondo.protocol;

import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import io.rondo.transport.cudaipc.ApplicationStream;
import io.rondo.transport.cudaipc.EnqueuedCall;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The host's side of an {@link EnqueuedCall}: the ordinary operations that are its <em>parts</em>. It is done when the stream
 * has passed it, which may be before a staged send has been received. A part that fails lets the stream go on all the same.
 */
@SuppressWarnings("NullAway.Init") // StreamQueues sets the rest before the start.
public abstract class EnqueuedOperation extends Operation implements Operation.Listener {
    // What the call needs; set by {@code plan} at the latest.
    protected int readers;
    protected int sources;
    protected long gpuBytes;
    protected long hostBytes;

    protected ApplicationStream stream;
    protected EnqueuedCall call;

    StreamQueues.StreamQueue queue;
    Owner owner;

    private final List<@Nullable Operation> parts = new ArrayList<>(4);
    private int unfinishedParts;

    /** The program's side of the call. */
    public interface Owner {
        /** The stream has passed the call. */
        void releaseBuffers();

        /** Ends the job, or returns what the program is to be thrown later. */
        RuntimeException onFailure(String part, RondoException cause);
    }

    /** Puts the call on the stream. The caller must not hold the rank's lock. */
    public final void submit() {
        call.submit();
    }

    /** Whether the stream needs this rank to hear from another, which is then probably about to happen. */
    public abstract boolean awaitsMatch();

    @Override
    public final void onDone(int index) {
        Operation part = parts.set(index, null);
        if (part != null) {
            RondoException failure = part.isCancelled()
                    ? ErrorClass.FINALIZED.error("no rank had matched it when all had called MPI.Finalize")
                    : part.error();
            boolean arrived =
                    failure == null || (failure.errorClass == ErrorClass.TRUNCATE && part instanceof ReceiveRequest);
            part.release();
            end(index, arrived, failure);
        }
    }

    @Override
    public final void checkPeers() {
        for (Operation part : new ArrayList<>(parts)) {
            if (part != null && !part.isDone()) {
                part.checkPeers();
            }
        }
        // Nothing can cancel a part, so the others go on without one that has no hope.
        for (int index = 0; index < parts.size(); index++) {
            Operation part = parts.get(index);
            RondoException deadEnd = part == null ? null : part.deadEnd();
            if (part != null && deadEnd != null) {
                part.giveUp(deadEnd);
            }
        }
    }

    @Override
    public final String describe() {
        for (Operation part : parts) {
            if (part != null) {
                return part.describe();
            }
        }
        return "earlier work on its stream, or on the stream of a rank that it receives from";
    }

    /** Decides where the call's data is staged. */
    protected abstract void plan();

    /** Whether this rank may yet have to launch a copy for the call, on the library's own stream. */
    protected abstract boolean mayNeedLaunches();

    /** For how long the call waits for that to be settled while nothing gets further. */
    protected long patienceNanos() {
        return StreamQueues.PATIENCE_NANOS;
    }

    /** Says what the stream is to do, and starts the parts. */
    protected abstract void start();

    /** Lets the stream go on past a part, with its data if that has arrived. */
    protected abstract void onEnd(int part, boolean arrived);

    /** What follows the name of the call in the error of a part. */
    protected String nameOf(int part) {
        return "";
    }

    /** Whether nothing can happen before a peer sends something. */
    protected boolean isLeftToPeers() {
        return false;
    }

    /** What the call itself must wait for, once it has been submitted. */
    protected Operation awaitedByCaller() {
        return Operation.DONE;
    }

    /** Whether a part may still send in a collective. */
    protected boolean runsCollective() {
        return false;
    }

    protected final void startPart(Supplier<Operation> starter) {
        int index = parts.size();
        parts.add(null);
        unfinishedParts++;
        Operation part;
        try {
            part = starter.get();
        } catch (RondoException e) {
            end(index, false, e);
            return;
        }
        parts.set(index, part);
        if (part.isDone()) {
            onDone(index);
        } else {
            part.reportTo(this, index);
        }
    }

    /** Refuses a buffer that no kernel can reach. */
    protected static void checkReachable(Payload buffer) {
        if (buffer.bytes() > 0 && !buffer.memory.onDevice()) {
            throw ErrorClass.BUFFER.error(
                    "an enqueued call needs GPU or pinned memory, as a DeviceBuffer or a JCuda pointer; a stream cannot reach"
                            + " an array or a java.nio buffer");
        }
    }

    final void onStreamPassed() {
        owner.releaseBuffers();
        complete();
        closeIfFinished();
    }

    final boolean isFinished() {
        return isDone() && unfinishedParts == 0;
    }

    /** Cancels the messages that nothing has matched. */
    final void withdraw() {
        for (int index = 0; index < parts.size(); index++) {
            if (parts.get(index) instanceof SendRequest send) {
                send.withdraw();
            } else if (parts.get(index) instanceof ReceiveRequest receive) {
                receive.cancel();
            }
        }
    }

    private void end(int index, boolean arrived, @Nullable RondoException failure) {
        if (failure != null) {
            queue.noteFailure(owner.onFailure(nameOf(index), failure));
        }
        onEnd(index, arrived);
        unfinishedParts--;
        closeIfFinished();
    }

    private void closeIfFinished() {
        if (isFinished()) {
            call.close();
            queue.forget(this);
        }
    }
}
