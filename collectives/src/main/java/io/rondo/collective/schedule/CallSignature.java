package io.rondo.collective.schedule;

import io.rondo.collective.op.NumberType;
import io.rondo.collective.op.Operator;
import io.rondo.collective.op.PredefinedReduction;
import io.rondo.datatype.ValueOrder;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Two words that describe a collective call and travel with all its data, so that no rank uses data from a call unlike
 * its own. The first word is the signature proper. A field that is 0 agrees with any value.
 *
 * <pre>
 * signature  | digest 24 | root 24 | byte order 2 | element type 5 | operator 4 | kind 5 |
 * size       | hash of the counts 16 | bytes 48 |
 * </pre>
 *
 * <p>The digest stands for the rank's earlier calls; see {@link CallLog}.
 */
final class CallSignature {
    /** The kind of the last entry in a {@link CallLog}. */
    static final long CLOSED = 31;

    /** The size of a call in which only the sizes of single messages can be compared. */
    static final long ANY_SIZE = -1;

    static final long KIND = 31;
    static final long DIGEST = -1L << 40;

    static final int OPERATOR_SHIFT = 5;
    static final int TYPE_SHIFT = 9;
    static final int ORDER_SHIFT = 14;
    static final int ROOT_SHIFT = 16;
    private static final long OPERATOR = 15L << OPERATOR_SHIFT;
    private static final long TYPE = 31L << TYPE_SHIFT;
    private static final long ORDER = 3L << ORDER_SHIFT;
    private static final long ROOT = 0xffffffL << ROOT_SHIFT;

    private static final int USER_OPERATION = 14;
    private static final int COMMUTATIVE_USER_OPERATION = 15;

    /** Marks the root on an intercommunicator, which only its rank in the world names alike in both groups. */
    private static final int WORLD_RANK = 1 << 23;

    private static final int HASH_SHIFT = 48;
    private static final long BYTES = (1L << HASH_SHIFT) - 1;

    private CallSignature() {}

    /** The bits of the fields that have a value. */
    private static long mask(long signature) {
        return KIND
                | ((signature & OPERATOR) == 0 ? 0 : OPERATOR)
                | ((signature & TYPE) == 0 ? 0 : TYPE)
                | ((signature & ORDER) == 0 ? 0 : ORDER)
                | ((signature & ROOT) == 0 ? 0 : ROOT)
                | ((signature & DIGEST) == 0 ? 0 : DIGEST);
    }

    static long of(CollectiveArguments call, CommState comm, long size) {
        int root = call.kind.hasRoot() && call.root != CollectiveArguments.PROC_NULL ? call.root : -1;
        if (comm.remote != null && root != -1) {
            int process = root < 0 ? comm.worldRank() : comm.remote.peer(root);
            root = WORLD_RANK | comm.resources.p2p.processes.rankInItsJob(process);
        }
        int operator = -1;
        NumberType type = call.send.elementType != null ? call.send.elementType : call.receive.elementType;
        if (call.reduction instanceof PredefinedReduction predefined) {
            operator = predefined.operator().ordinal();
            type = predefined.type();
        } else if (call.reduction != null) {
            operator = (call.commutative ? COMMUTATIVE_USER_OPERATION : USER_OPERATION) - 1;
        }
        ValueOrder order = call.send.order != ValueOrder.UNKNOWN ? call.send.order : call.receive.order;
        boolean hasData = size != 0 && size != ANY_SIZE;
        return call.kind.signature(root, hasData ? operator : -1, hasData && type != null ? type.ordinal() : -1, order);
    }

    static long sizeOf(CollectiveArguments call, CommState comm) {
        CollectiveKind kind = call.kind;
        boolean common = comm.remote == null
                ? kind.hasSize()
                : kind.hasRoot() ? kind.hasSize() && call.root != CollectiveArguments.PROC_NULL : kind.reduces();
        if (!common) {
            return kind == CollectiveKind.BARRIER ? 0 : ANY_SIZE;
        }
        long bytes = kind == CollectiveKind.ALLGATHERV ? call.receive.totalBytes() : call.bytes;
        // Only the size of an element can tell whether the counts of a user's operation are equal.
        long hash = call.reduction == null || call.reduction instanceof PredefinedReduction
                ? 0
                : call.data().layout.size();
        if (comm.remote == null && (kind == CollectiveKind.ALLGATHERV || kind == CollectiveKind.REDUCE_SCATTER)) {
            BufferArgument blocks = kind == CollectiveKind.ALLGATHERV ? call.receive : call.send;
            for (int block = 0; block < blocks.blocks; block++) {
                hash = mix(hash, blocks.blockBytes(block));
            }
        }
        return bytes == 0 ? 0 : hash << HASH_SHIFT | (bytes & BYTES);
    }

    /** The signature of one message in a call whose two buffers may have different types. */
    static long withType(long signature, @Nullable NumberType type) {
        return type == null || (signature & TYPE) != 0 ? signature : signature | (type.ordinal() + 1L) << TYPE_SHIFT;
    }

    /** Plain bytes that pass data on must pass on its byte order too. */
    static long withOrderOf(long signature, long received) {
        return signature | (received & ORDER);
    }

    /** The bits in which two signatures contradict each other. */
    static long conflicts(long one, long other) {
        return one == other ? 0 : (one ^ other) & mask(one) & mask(other);
    }

    /** Whether two calls themselves differ, whatever came before them. */
    static boolean differ(long one, long oneSize, long other, long otherSize) {
        return (conflicts(one, other) & ~DIGEST) != 0 || sizesDiffer(oneSize, otherSize);
    }

    static boolean sizesDiffer(long one, long other) {
        return one != other && one != ANY_SIZE && other != ANY_SIZE;
    }

    /** Whether the only mistake is that the other call has more data. */
    static boolean isTruncation(long own, long ownSize, long other, long otherSize) {
        return (conflicts(own, other) & ~DIGEST) == 0 && (ownSize & BYTES) < (otherSize & BYTES);
    }

    /** Names both calls, the lower world rank's first. */
    static String describeBoth(int rank, long signature, long size, int otherRank, long other, long otherSize) {
        if (otherRank < rank) {
            return describeBoth(otherRank, other, otherSize, rank, signature, size);
        }
        long conflicts = conflicts(signature, other);
        String hint = size != otherSize && (size & BYTES) == (otherSize & BYTES) && (conflicts & KIND) == 0
                ? " with other counts"
                : "";
        return "rank " + rank + " called " + describe(signature, size, conflicts) + ", but rank " + otherRank
                + " called " + describe(other, otherSize, conflicts) + hint;
    }

    /** The call in words. The element type and the byte order appear only if they are among the given bits. */
    static String describe(long signature, long size, long conflicts) {
        if ((signature & KIND) == CLOSED) {
            return "Finalize, or freed the communicator";
        }
        CollectiveKind kind = CollectiveKind.values()[(int) (signature & KIND) - 1];
        int operator = (int) ((signature & OPERATOR) >> OPERATOR_SHIFT);
        int type = (int) ((signature & TYPE) >> TYPE_SHIFT);
        int root = (int) ((signature & ROOT) >> ROOT_SHIFT) - 1;
        StringBuilder text = new StringBuilder(kind.label);
        if (kind != CollectiveKind.BARRIER && size != ANY_SIZE) {
            text.append(" of ").append(size & BYTES).append(" bytes");
        }
        if (root >= 0) {
            text.append((root & WORLD_RANK) == 0 ? " with root " : " with its root at world rank ");
            text.append(root & ~WORLD_RANK);
        }
        if (operator >= USER_OPERATION) {
            text.append(operator == USER_OPERATION ? " by a user operation" : " by a commutative user operation");
        } else if (operator > 0) {
            text.append(" by ").append(Operator.values()[operator - 1]);
        }
        if (type > 0 && ((operator > 0 && operator < USER_OPERATION) || (conflicts & TYPE) != 0)) {
            text.append(" on ").append(NumberType.values()[type - 1]);
        }
        if ((conflicts & ORDER) != 0) {
            boolean isNative = (signature & ORDER) >> ORDER_SHIFT == 1;
            boolean big = isNative == ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN);
            text.append(" in ").append(big ? "BIG_ENDIAN" : "LITTLE_ENDIAN").append(" byte order");
        }
        return text.toString();
    }

    private static long mix(long hash, long value) {
        long product = (hash ^ value) * 0x9e3779b97f4a7c15L + 1;
        return product ^ product >>> 32;
    }
}
