package mpi;

import io.rondo.collective.Agreement;
import io.rondo.comm.Communicator;
import io.rondo.datatype.Serialization;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.LazyBuffer;
import io.rondo.protocol.SendMode;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@link Comm} on serialisable values. A value is one ordinary message of bytes. A collective first exchanges
 * the lengths, then agrees that no rank has failed so far, and only then moves the bytes.
 */
final class ObjectCalls {
    private static final byte[] NOTHING = {};

    private final Comm comm;
    private final String call;
    private final Communicator on;
    private final int peers;

    /** This rank's place among the peers; -1 on an intercommunicator, where it has none. */
    private final int self;

    /** What this rank has yet to tell the others. */
    private @Nullable RondoException failure;

    ObjectCalls(Comm comm, String call) {
        this.comm = comm;
        this.call = call;
        on = comm.valid(call);
        peers = on.remote().size();
        self = on.isInter() ? -1 : on.rank;
    }

    void send(@Nullable Object value, int dest, int tag) {
        byte[] bytes = write(value);
        if (failure != null) {
            throw comm.raise(call, failure);
        }
        PointToPointCalls.send(comm, call, SendMode.STANDARD, bytes, bytes.length, MPI.BYTE, dest, tag);
    }

    <T> @Nullable T recv(Class<T> type, int source, int tag, Status status) {
        LazyBuffer message = new LazyBuffer(byte.class, Byte.BYTES);
        status.copy(PointToPointCalls.recv(comm, call, message, 0, MPI.BYTE, source, tag));
        byte[] bytes = (byte[]) message.array;
        Object value = source == MPI.PROC_NULL ? null : this.<Object>read(bytes, 0, bytes.length);
        if (value != null && !type.isInstance(value)) {
            throw comm.raise(
                    call,
                    ErrorClass.TYPE.error(
                            "rank %d sent a %s with tag %d, which is no %s",
                            status.getSource(), value.getClass().getTypeName(), status.getTag(), type.getTypeName()));
        }
        return type.cast(value);
    }

    <T> @Nullable T bcast(@Nullable T value, int root) {
        byte[] bytes = isRoot(root) ? write(value) : NOTHING;
        int[] length = {bytes.length};
        comm.bcast(length, 1, MPI.INT, root);
        bytes = facesRoot(root) ? allocate(length[0]) : bytes;
        agree();
        comm.bcast(bytes, bytes.length, MPI.BYTE, root);
        return facesRoot(root) ? read(bytes, 0, bytes.length) : value;
    }

    <T extends @Nullable Object> List<T> gather(T value, int root) {
        byte[] own = facesRoot(root) ? write(value) : NOTHING;
        int[] lengths = new int[peers];
        comm.gather(new int[] {own.length}, 1, MPI.INT, lengths, 1, MPI.INT, root);
        int[] starts = new int[peers];
        byte[] all = allocate(layOut(lengths, starts));
        agree();
        comm.gatherv(own, own.length, MPI.BYTE, all, lengths, starts, MPI.BYTE, root);
        return isRoot(root) ? readAll(all, lengths, starts, value) : new ArrayList<>();
    }

    <T extends @Nullable Object> List<T> allGather(T value) {
        byte[] own = write(value);
        int[] lengths = new int[peers];
        comm.allGather(new int[] {own.length}, 1, MPI.INT, lengths, 1, MPI.INT);
        int[] starts = new int[peers];
        byte[] all = allocate(layOut(lengths, starts));
        agree();
        comm.allGatherv(own, own.length, MPI.BYTE, all, lengths, starts, MPI.BYTE);
        return readAll(all, lengths, starts, value);
    }

    <T> @Nullable T scatter(@Nullable List<? extends @Nullable T> values, int root) {
        List<@Nullable T> given = new ArrayList<>(isRoot(root) && values != null ? values : List.of());
        if (isRoot(root) && given.size() != peers) {
            failure = ErrorClass.COUNT.error("%d ranks need as many values, but there are %d", peers, given.size());
        }
        List<byte[]> parts = new ArrayList<>();
        int[] lengths = new int[peers];
        for (int peer = 0; peer < given.size() && failure == null; peer++) {
            parts.add(peer == self ? NOTHING : write(given.get(peer)));
            lengths[peer] = parts.get(peer).length;
        }
        int[] starts = new int[peers];
        byte[] all = allocate(layOut(lengths, starts));
        int[] length = new int[1];
        comm.scatter(lengths, 1, MPI.INT, length, 1, MPI.INT, root);
        byte[] own = allocate(length[0]);
        agree();
        for (int peer = 0; peer < parts.size(); peer++) {
            System.arraycopy(parts.get(peer), 0, all, starts[peer], lengths[peer]);
        }
        comm.scatterv(all, lengths, starts, MPI.BYTE, own, own.length, MPI.BYTE, root);
        return facesRoot(root) ? read(own, 0, own.length) : on.isInter() ? null : given.get(self);
    }

    private boolean isRoot(int root) {
        return root == (on.isInter() ? MPI.ROOT : self);
    }

    private boolean facesRoot(int root) {
        return root >= 0 && root != self;
    }

    private byte[] write(@Nullable Object value) {
        try {
            return Serialization.write(value);
        } catch (RondoException e) {
            failure = e;
            return NOTHING;
        }
    }

    /** Puts the parts one after the other, and returns their total. */
    private static long layOut(int[] lengths, int[] starts) {
        long total = 0;
        for (int peer = 0; peer < lengths.length; peer++) {
            starts[peer] = (int) total;
            total += lengths[peer];
        }
        return total;
    }

    private byte[] allocate(long bytes) {
        try {
            return new byte[(int) Math.min(bytes, Integer.MAX_VALUE)];
        } catch (OutOfMemoryError e) {
            failure = ErrorClass.NO_MEM.error("%d bytes of serialised objects fit no array in this heap", bytes);
            return NOTHING;
        }
    }

    /** Fails on all ranks, of both groups, if it has on any. */
    private void agree() {
        Agreement everyone = new Agreement(
                on.whole().collectives,
                on.rank,
                0,
                start -> comm.run(call, session -> session.finish(start.get(), call)),
                true);
        try {
            everyone.on(() -> {
                if (failure != null) {
                    throw failure;
                }
                return Agreement.NOTHING;
            });
        } catch (RondoException e) {
            throw comm.raise(call, e);
        }
    }

    @SuppressWarnings("NullAway") // A value is null only if its sender's was.
    private <T extends @Nullable Object> List<T> readAll(byte[] all, int[] lengths, int[] starts, T own) {
        List<T> values = new ArrayList<>();
        for (int peer = 0; peer < peers; peer++) {
            values.add(peer == self ? own : read(all, starts[peer], lengths[peer]));
        }
        return values;
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // All ranks of a collective pass the same type.
    private <T> @Nullable T read(byte[] bytes, int start, int length) {
        try {
            return (T) Serialization.read(new ByteArrayInputStream(bytes, start, length));
        } catch (RondoException e) {
            throw comm.raise(call, e);
        }
    }
}
