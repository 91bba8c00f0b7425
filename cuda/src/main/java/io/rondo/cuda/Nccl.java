package io.rondo.cuda;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the library asks of NCCL. A failure is a {@link RondoException}. The methods that make, use or destroy a
 * communicator may wait for other ranks, and need the primary context of its GPU to be current. Tests on a host without
 * a GPU override every method.
 */
public class Nccl {
    public static final int ID_BYTES = 128;

    /** Only under {@code NCCL_COMM_BLOCKING=0}. */
    private static final int IN_PROGRESS = 7;

    /** Throws if the library is missing, or lacks a function: the latest that we need came with NCCL 2.13. */
    static Nccl load(String library) {
        String failure = open(library);
        if (failure != null) {
            throw ErrorClass.OTHER.error("%s", failure);
        }
        return new Nccl();
    }

    /** Such as {@code 2.28.3}. */
    public String version() {
        int code = getVersion();
        return code / 10_000 + "." + code / 100 % 100 + "." + code % 100;
    }

    /** What one rank makes, and all pass to {@link #createComm}. */
    public byte[] uniqueId() {
        byte[] id = new byte[ID_BYTES];
        check("ncclGetUniqueId", getUniqueId(id));
        return id;
    }

    public long createComm(byte[] uniqueId, int rank, int size) {
        long[] comm = {0};
        int status = commInitRank(comm, size, uniqueId, rank);
        check("ncclCommInitRank", await(comm[0], status));
        return comm[0];
    }

    /** Puts some calls on a stream, as one group. */
    public void launch(long comm, long stream, List<Primitive> calls) {
        check("ncclGroupStart", group(true));
        for (Primitive call : calls) {
            int function = call.function.ordinal();
            int status = enqueue(
                    function,
                    call.from,
                    call.to,
                    call.count,
                    call.type.code,
                    call.op.ordinal(),
                    call.peer,
                    comm,
                    stream);
            check("launching an NCCL call", status);
        }
        check("ncclGroupEnd", await(comm, group(false)));
    }

    /** Throws if a call that was launched can no longer end, as when a peer has died. Never waits. */
    public void checkComm(long comm) {
        check("an NCCL collective", commGetAsyncError(comm));
    }

    /** Waits until the peers have all that was sent, or else with {@code abort} stops the kernels that are running. */
    public void destroyComm(long comm, boolean abort) {
        commDestroy(comm, abort);
    }

    private static int await(long comm, int firstStatus) {
        int status = firstStatus;
        while (status == IN_PROGRESS) {
            Thread.yield();
            status = commGetAsyncError(comm);
        }
        return status;
    }

    private static void check(String what, int status) {
        if (status != 0 && status != IN_PROGRESS) {
            String detail = getLastError().strip();
            throw ErrorClass.OTHER.error(
                    "%s failed: %s%s", what, getErrorString(status), detail.isEmpty() ? "" : ": " + detail);
        }
    }

    /** Returns why it failed, or null. */
    private static native @Nullable String open(String library);

    private static native int getVersion();

    private static native String getErrorString(int status);

    private static native String getLastError();

    private static native int getUniqueId(byte[] into);

    private static native int commInitRank(long[] into, int size, byte[] id, int rank);

    private static native int commGetAsyncError(long comm);

    private static native void commDestroy(long comm, boolean abort);

    private static native int group(boolean start);

    private static native int enqueue(
            int function, long from, long to, long count, int type, int op, int peer, long comm, long stream);

    /**
     * One call of NCCL's, which ignores the arguments that it does not have.
     *
     * @param count of one rank's block, if a buffer has a block for each
     * @param peer the root of a collective, or the other rank of a send or receive
     */
    public record Primitive(Function function, long from, long to, long count, Type type, Op op, int peer) {}

    public enum Function {
        ALL_REDUCE,
        REDUCE,
        BROADCAST,
        ALL_GATHER,
        REDUCE_SCATTER,
        SEND,
        RECEIVE
    }

    /** In the order of {@code ncclRedOp_t}. */
    public enum Op {
        SUM,
        PROD,
        MAX,
        MIN
    }

    public enum Type {
        UINT8(1, 1),
        INT32(2, 4),
        INT64(4, 8),
        FLOAT16(6, 2),
        FLOAT(7, 4),
        DOUBLE(8, 8),
        BFLOAT16(9, 2);

        public final int bytes;

        /** Its {@code ncclDataType_t}. */
        private final int code;

        Type(int code, int bytes) {
            this.code = code;
            this.bytes = bytes;
        }
    }
}
