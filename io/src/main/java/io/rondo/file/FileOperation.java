package io.rondo.file;

import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.progress.ProgressEngine;
import io.rondo.protocol.PointToPoint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call on a file. Its body is plain blocking code, written once: a blocking call runs it on the caller's thread, and a
 * nonblocking one on a thread {@code rondo-io}. Either way the body runs <em>without</em> the rank's lock, since the file
 * system may take any time, and takes it only through the methods here.
 */
public final class FileOperation extends Operation {
    final PointToPoint p2p;
    final OpenFile file;
    boolean inBackground;

    private final String call;
    private final ProgressEngine progress;
    private final OpenFiles files;

    private final List<FileOperation> earlier = new ArrayList<>(0);
    private final List<Memory> scratch = new ArrayList<>(0);
    private @Nullable Body body;

    /** The next of its queue, if that waits to be started in the background. */
    private @Nullable FileOperation next;

    private @Nullable Operation awaited;
    private @Nullable String algorithm;
    private long counted;

    /** The work of a call. What it returns becomes {@link #bytes}. */
    interface Body {
        long run(FileOperation operation);
    }

    /** Makes an operation, which the caller must run at once. */
    FileOperation(OpenFiles files, OpenFile file, String call, Body body) {
        this.p2p = files.p2p;
        this.progress = p2p.progress;
        this.files = files;
        this.file = file;
        this.call = call;
        this.body = body;
        files.active.add(this);
    }

    /** Runs it to its end on this thread, which gives up the rank's lock meanwhile. */
    public FileOperation runHere() {
        for (FileOperation other : earlier) {
            progress.await(other, call);
        }
        progress.exit();
        run();
        startThread(takeNext());
        return this;
    }

    /** Starts it on another thread. It must be in a queue, and so come {@link #after} one operation at most. */
    public FileOperation runInBackground() {
        inBackground = true;
        if (earlier.isEmpty()) {
            startThread(this);
        } else {
            earlier.get(0).next = this;
        }
        return this;
    }

    @Override
    public String describe() {
        Operation cause = waitsFor();
        return call + " on file \"" + file.name + "\", which is "
                + (cause == null ? "in the file system" : "held up by " + cause.describe());
    }

    /** Has it begin only when others have ended. */
    FileOperation after(Collection<FileOperation> others) {
        for (FileOperation other : others) {
            if (!other.isDone() && !other.equals(this)) {
                earlier.add(other);
            }
        }
        return this;
    }

    /** For the body: does something with the rank's lock held. */
    <T> T callLocked(Supplier<T> action) {
        enter();
        try {
            return action.get();
        } finally {
            progress.exit();
        }
    }

    void runLocked(Runnable action) {
        enter();
        try {
            action.run();
        } finally {
            progress.exit();
        }
    }

    /** For the body: says how it has moved its data, for the rank's statistics. */
    void count(boolean writing, String how, long moved) {
        algorithm = (writing ? "file write " : "file read ") + how;
        counted = moved;
    }

    /** For the body: native memory, which it has until it ends. */
    Memory scratch(long size) {
        Memory block = callLocked(() -> p2p.blocks.take(size));
        scratch.add(block);
        return block.slice(0, size);
    }

    /** For the body: starts an operation of the rank, waits for it, and throws its failure. */
    void await(Supplier<Operation> start) {
        enter();
        try {
            Operation started = start.get();
            awaitLocked(started);
            started.releaseOrThrow();
        } finally {
            progress.exit();
        }
    }

    /** The same for several that have been started. None is left using its buffer, even if one fails. */
    void awaitAll(List<Operation> started) {
        enter();
        try {
            started.forEach(this::awaitLocked);
            started.forEach(Operation::releaseOrThrow);
        } finally {
            progress.exit();
        }
    }

    /** The program may be computing, so in the background this sleeps, and leaves polling to whoever else does it. */
    private void awaitLocked(Operation operation) {
        awaited = operation;
        if (!inBackground) {
            progress.await(operation, call);
        } else if (!operation.isDone()) {
            Semaphore done = new Semaphore(0);
            operation.reportTo(index -> done.release(), 0);
            progress.exit();
            done.acquireUninterruptibly();
            enter();
        }
        awaited = null;
    }

    /** Null while it works. Of a queue of operations, it is the one in front. */
    @Override
    protected @Nullable Operation waitsFor() {
        FileOperation front = this;
        for (int index = 0; index < front.earlier.size(); index++) {
            if (!front.earlier.get(index).isDone()) {
                front = front.earlier.get(index);
                index = -1;
            }
        }
        return !front.equals(this) ? front : awaited == null || awaited.isDone() ? null : awaited;
    }

    private void enter() {
        if (inBackground) {
            progress.enterQuietly();
        } else {
            progress.enter();
        }
    }

    /** Has a thread work through a queue from an operation on, if there is one. Called with the lock held. */
    private void startThread(@Nullable FileOperation first) {
        try {
            if (first != null) {
                files.threads.execute(first::runQueue);
            }
        } catch (OutOfMemoryError noThread) {
            for (FileOperation each = first; each != null; each = each.takeNext()) {
                each.finish(0, RondoException.of(noThread));
            }
        }
    }

    private void runQueue() {
        for (FileOperation each = this; each != null; progress.exit()) {
            each.run();
            each = each.takeNext();
        }
    }

    private @Nullable FileOperation takeNext() {
        FileOperation taken = next;
        next = null;
        return taken;
    }

    /** Called without the lock, and returns with it. */
    private void run() {
        long result = 0;
        RondoException failure = null;
        try {
            result = Objects.requireNonNull(body).run(this);
        } catch (RuntimeException | Error e) {
            failure = RondoException.of(e);
        }
        enter();
        finish(result, failure);
    }

    private void finish(long result, @Nullable RondoException failure) {
        bytes = result;
        if (failure != null) {
            fail(failure);
        }
        body = null;
        earlier.clear();
        for (Memory block : scratch) {
            p2p.blocks.give(block);
        }
        if (algorithm != null) {
            files.collectives.counter(algorithm).count(counted);
        }
        files.active.remove(this);
        complete();
    }
}
