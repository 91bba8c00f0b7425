package mpi;

import io.rondo.comm.Communicator;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.progress.Operation;
import io.rondo.progress.ProgressEngine;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import io.rondo.runtime.Rank;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What exists between {@code Init} and {@code Finalize}. A call has it from {@link Library#enter} to {@link #exit}. */
final class Session {
    private static final List<String> THREAD_LEVELS = List.of("SINGLE", "FUNNELED", "SERIALIZED", "MULTIPLE");

    final Rank rank;
    final PointToPoint p2p;
    final ProgressEngine progress;
    final Buffers buffers;
    final CollectiveCall collective;
    final int threadLevel;
    final Thread mainThread = Thread.currentThread();
    final long startNanos = System.nanoTime();

    private byte @Nullable [] attached;

    Session(Rank rank, int threadLevel) {
        this.rank = rank;
        this.threadLevel = threadLevel;
        p2p = rank.p2p();
        progress = rank.progress();
        buffers = new Buffers(p2p.devices(), p2p.blocks());
        collective = new CollectiveCall(this, buffers);
    }

    /** Brings the predefined objects of class {@code MPI} to life. */
    void openPredefined() {
        MPI.COMM_WORLD.open(communicatorOf(p2p.world()), "MPI_COMM_WORLD");
        MPI.COMM_SELF.open(communicatorOf(p2p.self()), "MPI_COMM_SELF");
        Map<String, String> environment = MPI.INFO_ENV.entries();
        environment.put("command", "java");
        environment.put("maxprocs", Integer.toString(rank.processes().size()));
        environment.put("host", hostName());
        environment.put("arch", System.getProperty("os.arch"));
        environment.put("wdir", System.getProperty("user.dir"));
        environment.put("thread_level", "MPI_THREAD_" + THREAD_LEVELS.get(threadLevel));
    }

    void exit() {
        buffers.clear();
        progress.exit();
    }

    /** Waits for an operation, or else polls once for it; returns whether it is done. */
    boolean settle(Operation operation, boolean wait, String call) {
        if (wait) {
            progress.await(operation, call);
        } else if (!operation.isDone()) {
            progress.pollOrYield();
        }
        return operation.isDone();
    }

    /** Waits for an operation, gives it up, and throws its failure if it has one. */
    void finish(Operation operation, String call) {
        settle(operation, true, call);
        operation.releaseOrThrow();
    }

    Status finishWithStatus(Operation operation, String call) {
        settle(operation, true, call);
        Status status = new Status(operation);
        operation.releaseOrThrow();
        return status;
    }

    String hostName() {
        return rank.processes().hostName(rank.processes().rank());
    }

    /** The value under a predefined key of communicators; null for any other key. */
    @Nullable
    Object predefinedAttribute(int key) {
        return switch (key) {
            case MPI.TAG_UB -> Integer.MAX_VALUE;
            case MPI.HOST -> MPI.PROC_NULL;
            case MPI.IO -> MPI.ANY_SOURCE;
            case MPI.WTIME_IS_GLOBAL -> false;
            case MPI.APPNUM -> Math.max(0, rank.applicationNumber());
            case MPI.LASTUSEDCODE -> MPI.ERR_LASTCODE;
            case MPI.UNIVERSE_SIZE -> rank.processes().size();
            default -> null;
        };
    }

    /** Only the array's length counts: buffered messages wait in native memory, from where they can be sent directly. */
    void attach(byte @Nullable [] buffer) {
        if (buffer == null || attached != null) {
            throw ErrorClass.BUFFER.error(buffer == null ? "the buffer is null" : "a buffer is already attached");
        }
        p2p.attachBuffer(buffer.length);
        attached = buffer;
    }

    byte[] detach() {
        byte[] buffer = attached;
        if (buffer == null) {
            throw ErrorClass.BUFFER.error("no buffer is attached");
        }
        finish(p2p.detachBuffer(), "detachBuffer");
        attached = null;
        return buffer;
    }

    private Communicator communicatorOf(Context context) {
        return Communicator.predefined(p2p, rank.collectives(), context);
    }
}
