package mpi;

import io.rondo.collective.op.Reduction;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A program's function, bound to one datatype. The function works on copies in buffers that the collector owns, so it
 * can neither spoil an operand that other ranks are reading nor keep a view of memory that is later freed.
 */
final class UserReduction implements Reduction {
    /** Operands go to the function in pieces of about this size, which bounds the copies. */
    private static final int PIECE_BYTES = 4 << 20;

    /** Two of them, and a piece more of each, fit one buffer. */
    private static final int LARGEST_ELEMENT = 1_000_000_000;

    private final UserFunction function;
    private final boolean commutative;
    private final Datatype type;
    private final Layout layout;

    /** Room for both operands, taken for the length of a call. A call that finds none makes its own. */
    private final AtomicReference<@Nullable ByteBuffer> spare = new AtomicReference<>();

    UserReduction(UserFunction function, boolean commutative, Datatype type) {
        this.function = function;
        this.commutative = commutative;
        this.type = type;
        layout = type.layout();
        long element = Math.max(operandBytes(1), layout.size());
        if (element > LARGEST_ELEMENT) {
            throw ErrorClass.TYPE.error("an element of %d bytes is too large for a UserFunction", element);
        }
    }

    @SuppressWarnings("ReferenceEquality") // The function must get the caller's own object.
    boolean isFor(Datatype other) {
        return type == other;
    }

    @Override
    public boolean isCommutative() {
        return commutative;
    }

    @Override
    public void combine(Memory left, long leftAt, Memory right, long rightAt, Memory to, long at, long count) {
        if (layout.size() == 0) {
            return;
        }
        long perPiece = Math.max(1, PIECE_BYTES / Math.max(layout.size(), Math.abs(layout.extent())));
        for (long done = 0; done < count; done += perPiece) {
            long piece = Math.min(perPiece, count - done);
            long skip = done * layout.extent();
            combinePiece(
                    new Payload().set(left, leftAt + skip, layout, piece),
                    new Payload().set(right, rightAt + skip, layout, piece),
                    new Payload().set(to, at + skip, layout, piece));
        }
    }

    private void combinePiece(Payload left, Payload right, Payload result) {
        int count = (int) result.count();
        int bytes = (int) operandBytes(count);
        int half = (int) ((Math.max(bytes, result.bytes()) + Long.BYTES - 1) & -Long.BYTES);
        ByteBuffer room = spare.getAndSet(null);
        if (room == null || room.capacity() < 2 * half) {
            room = ByteBuffer.allocateDirect(2 * half);
        }
        ByteBuffer in = room.slice(0, bytes).order(ByteOrder.nativeOrder());
        ByteBuffer inOut = room.slice(half, bytes).order(ByteOrder.nativeOrder());
        Memory copies = Memory.of(room);
        long origin = -lowest(count);
        copyIn(left, copies, origin);
        copyIn(right, copies, half + origin);

        if (type.base == BasicType.BOOLEAN) {
            function.callOnArrays(in, inOut, count, type);
        } else {
            function.call(in, inOut, count, type);
        }

        // Going through the packed form leaves the gaps of the result alone.
        long packed = half + origin + layout.trueLowerBound();
        if (!result.isContiguous()) {
            packed = 0;
            right.set(copies, half + origin, layout, count).pack(0, copies, packed, result.bytes());
        }
        result.unpack(0, copies, packed, result.bytes());
        spare.set(room);
    }

    private static void copyIn(Payload operand, Memory copies, long origin) {
        long start = operand.start();
        HostCopy.copy(operand.memory, start, copies, origin + start - operand.offset(), operand.end() - start);
    }

    /** The offset from the first element's origin at which the function's buffers begin. */
    private long lowest(long count) {
        return Math.min(0, layout.trueLowerBound() + Math.min(0, (count - 1) * layout.extent()));
    }

    private long operandBytes(long count) {
        long end = layout.trueLowerBound() + layout.trueExtent() + Math.max(0, (count - 1) * layout.extent());
        return Math.max(count * layout.extent(), end - lowest(count));
    }
}
