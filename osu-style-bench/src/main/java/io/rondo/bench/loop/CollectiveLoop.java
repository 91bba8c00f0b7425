package io.rondo.bench.loop;

import io.rondo.bench.buffer.BufferRange;
import java.util.List;
import mpi.Comm;

/** A loop over one collective, in which every rank keeps time. */
abstract class CollectiveLoop extends SerialLoop {
    final Comm comm;
    final CollectiveOperands operands;

    CollectiveLoop(Comm comm, CollectiveOperands operands) {
        this.comm = comm;
        this.operands = operands;
    }

    @Override
    public final void resize(long size) {
        operands.resize(size);
    }

    @Override
    public final boolean isTimed() {
        return true;
    }

    @Override
    public final boolean isInPlace() {
        return operands.inPlace();
    }

    @Override
    public final List<BufferRange> sent(int round) {
        return operands.sent(round);
    }

    @Override
    public final List<BufferRange> received(int round) {
        return operands.received(round);
    }
}
