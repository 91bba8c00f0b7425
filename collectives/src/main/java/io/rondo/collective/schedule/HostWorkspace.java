package io.rondo.collective.schedule;

import io.rondo.collective.op.Reduction;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.BlockPool;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.PointToPoint;
import org.jspecify.annotations.Nullable;

/** Keeps scratch memory on the host, and computes there. Operands on a device are fetched, and the result put back. */
public final class HostWorkspace implements Workspace, AutoCloseable {
    /** The most idle scratch memory that a rank keeps for its next collectives. */
    private static final long KEPT_BYTES = 64 << 20;

    private final PointToPoint p2p;
    private final BlockPool pool = new BlockPool(KEPT_BYTES);
    private final Operation succeeded = new Ended(null);

    public HostWorkspace(PointToPoint p2p) {
        this.p2p = p2p;
    }

    @Override
    public Memory take(long bytes, Memory beside) {
        return pool.take(bytes);
    }

    @Override
    public void give(Memory scratch) {
        pool.give(scratch);
    }

    @Override
    public Operation combine(Reduction reduction, Payload left, Payload right, Payload result) {
        if (left.memory().onDevice()
                || right.memory().onDevice()
                || result.memory().onDevice()) {
            return new StagedCombine(p2p, this, reduction).start(left, right, result);
        }
        RondoException failure = compute(
                reduction,
                left.memory(),
                left.offset(),
                right.memory(),
                right.offset(),
                result.memory(),
                result.offset(),
                result.count());
        return failure == null ? succeeded : new Ended(failure);
    }

    /** Runs a reduction and returns what it throws, if anything: the schedule must go on, or the other ranks would hang. */
    static @Nullable RondoException compute(
            Reduction reduction, Memory left, long leftAt, Memory right, long rightAt, Memory to, long at, long count) {
        try {
            reduction.combine(left, leftAt, right, rightAt, to, at, count);
            return null;
        } catch (RuntimeException | Error thrown) {
            return new RondoException(ErrorClass.OP, "the reduction threw " + thrown, thrown);
        }
    }

    @Override
    public void close() {
        pool.close();
    }

    private static final class Ended extends Operation {
        Ended(@Nullable RondoException error) {
            if (error != null) {
                fail(error);
            }
            complete();
        }

        @Override
        public String describe() {
            return "a reduction that has ended";
        }
    }
}
