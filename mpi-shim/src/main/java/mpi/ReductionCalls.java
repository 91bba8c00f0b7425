package mpi;

import io.rondo.collective.op.Reduction;
import io.rondo.comm.Communicator;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.Operation;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** The collectives of {@link Comm} that combine data. */
final class ReductionCalls {
    private ReductionCalls() {}

    static Operation reduce(CollectiveCall call, Communicator on) {
        boolean atRoot = RootedCalls.isRoot(on, call.root);
        boolean sends = RootedCalls.hasBlock(on, call.root, !isInPlace(call, on));
        if (!atRoot) {
            call.send.orElse(call.receive);
        }
        Payload send = sends ? call.send.whole() : null;
        return on.team().reduce(send, atRoot ? call.receive.whole() : null, call.reduction(), call.root);
    }

    static Operation allReduce(CollectiveCall call, Communicator on) {
        checkDistinct(call);
        return on.team().allReduce(input(call, on, call.send.count), call.receive.whole(), call.reduction());
    }

    static Operation reduceScatter(CollectiveCall call, Communicator on) {
        int[] counts = call.receive.counts(on.local().size());
        long total = 0;
        for (int part = 0; part < on.local().size(); part++) {
            total += Datatype.checkCount(counts[part]);
        }
        Payload send = input(call, on, total);
        Payload receive = call.receive.elements(send == null ? total : counts[on.rank()]);
        return on.team().reduceScatter(send, receive, counts, call.reduction());
    }

    static Operation reduceScatterBlock(CollectiveCall call, Communicator on) {
        int parts = on.local().size();
        Payload send = input(call, on, (long) call.send.count * parts);
        return on.team().reduceScatterBlock(send, call.receive.blocks(send == null ? parts : 1), call.reduction());
    }

    static Operation scan(CollectiveCall call, Communicator on) {
        return on.team().scan(input(call, on, call.send.count), call.receive.whole(), call.reduction());
    }

    static Operation exScan(CollectiveCall call, Communicator on) {
        Payload send = input(call, on, call.send.count);
        // Rank 0 receives nothing, so its buffer need not exist.
        boolean absent = on.rank() == 0 && call.receive.buffer == null;
        return on.team().exScan(send, absent && send != null ? send : call.receive.whole(), call.reduction());
    }

    static void reduceLocal(@Nullable Object inBuf, @Nullable Object inOutBuf, int count, Datatype type, Op op) {
        Session session = Library.enter();
        try {
            // Not the flyweights themselves: a program's own function may make calls that use them.
            Payload in = new Payload().set(session.buffers.source(inBuf, count, type));
            Payload inOut = new Payload().set(session.buffers.target(inOutBuf, count, type));
            session.finish(session.rank.collectives().reduceLocal(in, inOut, reduction(op, type)), "reduceLocal");
        } catch (RondoException e) {
            throw Library.raise("reduceLocal", e);
        } finally {
            session.exit();
        }
    }

    static Reduction reduction(@Nullable Op op, Datatype type) {
        if (op == null) {
            throw ErrorClass.OP.error("the operation is null");
        }
        return op.reduction(type);
    }

    /** Null in place. */
    private static @Nullable Payload input(CollectiveCall call, Communicator on, long count) {
        return isInPlace(call, on) ? null : call.send.elements(count);
    }

    private static boolean isInPlace(CollectiveCall call, Communicator on) {
        return (call.send.buffer == null || isAliased(call)) && !on.isInter();
    }

    /** Open MPI refuses this one alias too. */
    private static void checkDistinct(CollectiveCall call) {
        if (isAliased(call) && call.send.count > 1 && call.send.buffer instanceof Buffer buffer && buffer.isDirect()) {
            throw ErrorClass.BUFFER.error("one direct buffer is given twice: use the form with one buffer");
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private static boolean isAliased(CollectiveCall call) {
        return call.send.buffer == call.receive.buffer;
    }
}
