package mpi;

import io.rondo.comm.Communicator;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.file.OpenFiles;
import io.rondo.progress.Operation;
import io.rondo.progress.ProgressEngine;
import io.rondo.protocol.JointExchange;
import io.rondo.protocol.PointToPoint;
import io.rondo.runtime.Rank;
import org.jspecify.annotations.Nullable;

/** What exists between {@code Init} and {@code Finalize}. A call has it from {@link Library#enter} to {@link #exit}. */
final class Session {
    final Rank rank;
    final PointToPoint p2p;
    final ProgressEngine progress;
    final Buffers buffers;

    final int threadLevel;
    final Thread mainThread = Thread.currentThread();
    final long startNanos = System.nanoTime();

    volatile @Nullable Intercomm parent;

    Completions.@Nullable AnyRequest spareAny;

    /** Null until a file is opened. */
    @Nullable
    OpenFiles files;

    private volatile @Nullable CollectiveCall collectiveCall;
    private @Nullable JointExchange jointExchange;
    private byte @Nullable [] attached;

    Session(Rank rank, int threadLevel) {
        this.rank = rank;
        this.threadLevel = threadLevel;
        p2p = rank.p2p;
        progress = p2p.progress;
        buffers = new Buffers(p2p.devices, p2p.blocks);
        MPI.COMM_WORLD.open(Communicator.predefined(p2p, rank.collectives, p2p.contexts.world), "MPI_COMM_WORLD");
        MPI.COMM_SELF.open(Communicator.predefined(p2p, rank.collectives, p2p.contexts.self), "MPI_COMM_SELF");
    }

    /** Needs no lock, so that an error in loading its classes cannot leave that taken. */
    CollectiveCall collectiveCall() {
        CollectiveCall call = collectiveCall;
        if (call == null) {
            call = new CollectiveCall(this);
            collectiveCall = call;
        }
        return call;
    }

    OpenFiles files() {
        if (files == null) {
            files = new OpenFiles(p2p, rank.collectives, rank.notices());
        }
        return files;
    }

    JointExchange jointExchange() {
        if (jointExchange == null) {
            jointExchange = new JointExchange(p2p);
        }
        return jointExchange;
    }

    void exit() {
        try {
            buffers.clear();
        } finally {
            progress.exit();
        }
    }

    /** Waits for an operation, or else polls once for it; returns whether it is done. */
    boolean settle(Operation operation, boolean wait, String call) {
        try {
            if (!wait) {
                return progress.test(operation, call);
            }
            progress.await(operation, call);
            return true;
        } catch (RondoException finalized) {
            throw Library.raise(call, finalized);
        }
    }

    /** Waits for an operation on the buffers that this call has resolved, gives it up, and throws its failure. */
    void finish(Operation operation, String call) {
        Lease lease = buffers.takeLease();
        settle(operation, true, call);
        end(operation, lease);
    }

    Status finishWithStatus(Operation operation, String call) {
        Lease lease = buffers.takeLease();
        settle(operation, true, call);
        Status status = new Status(operation);
        end(operation, lease);
        return status;
    }

    /** A request for an operation on the buffers that this call has resolved. */
    Request request(Comm comm, String call, Operation operation) {
        return new Request(comm.errors, call, operation, buffers.takeLease());
    }

    /** The value under a predefined key of communicators; null for any other key. */
    @Nullable
    Object predefinedAttribute(int key) {
        return switch (key) {
            case MPI.TAG_UB -> Integer.MAX_VALUE;
            case MPI.HOST -> MPI.PROC_NULL;
            case MPI.IO -> MPI.ANY_SOURCE;
            case MPI.WTIME_IS_GLOBAL -> false;
            case MPI.APPNUM -> rank.applicationNumber();
            case MPI.LASTUSEDCODE -> MPI.ERR_LASTCODE;
            case MPI.UNIVERSE_SIZE -> rank.universeSize();
            default -> null;
        };
    }

    /** Only the array's length counts: buffered messages wait in native memory, from where they can be sent directly. */
    void attach(byte @Nullable [] buffer) {
        if (buffer == null || attached != null) {
            throw ErrorClass.BUFFER.error(buffer == null ? "the buffer is null" : "a buffer is already attached");
        }
        p2p.buffered.attach(buffer.length);
        attached = buffer;
    }

    byte[] detach() {
        byte[] buffer = attached;
        if (buffer == null) {
            throw ErrorClass.BUFFER.error("no buffer is attached");
        }
        finish(p2p.buffered.detach(), "detachBuffer");
        attached = null;
        return buffer;
    }

    /** Gives up an operation that is done, and throws its failure. */
    static void end(Operation operation, @Nullable Lease lease) {
        RondoException failure = Lease.end(lease, operation);
        operation.release();
        if (failure != null) {
            throw failure;
        }
    }
}
