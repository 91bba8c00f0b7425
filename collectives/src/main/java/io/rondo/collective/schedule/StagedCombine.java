package io.rondo.collective.schedule;

import io.rondo.collective.op.Reduction;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.PointToPoint;
import io.rondo.transport.Pollable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Combines operands of which some are on a device: copies both to the host, computes there, and copies back. */
final class StagedCombine extends Operation implements Pollable {
    private final PointToPoint p2p;
    private final Workspace host;
    private final Reduction reduction;
    private final Payload left = new Payload();
    private final Payload right = new Payload();
    private final Payload target = new Payload();
    private final ArrayDeque<Operation> pending = new ArrayDeque<>();
    private final List<Memory> borrowed = new ArrayList<>();
    private boolean computed;

    StagedCombine(PointToPoint p2p, Workspace host, Reduction reduction) {
        this.p2p = p2p;
        this.host = host;
        this.reduction = reduction;
    }

    Operation start(Payload leftOperand, Payload rightOperand, Payload result) {
        target.set(result);
        fetch(leftOperand, left);
        fetch(rightOperand, right);
        p2p.progress().add(this);
        return this;
    }

    @Override
    public boolean poll() {
        if (!pending.isEmpty()) {
            return retireOldest();
        }
        if (computed) {
            borrowed.forEach(host::give);
            p2p.progress().remove(this);
            complete();
        } else {
            computed = true;
            pending.add(host.combine(reduction, left, right, right));
            pending.add(p2p.copy(right, target));
        }
        return true;
    }

    @Override
    public String describe() {
        return "a reduction of device memory on the host";
    }

    private void fetch(Payload operand, Payload copy) {
        Footprint footprint = Footprint.of(operand.layout(), operand.count());
        Memory block = host.take(footprint.bytes(), operand.memory());
        borrowed.add(block);
        pending.add(p2p.copy(operand, copy.set(block, footprint.origin(), operand.layout(), operand.count())));
    }

    private boolean retireOldest() {
        if (!pending.element().isDone()) {
            return false;
        }
        Operation ended = pending.remove();
        RondoException error = ended.error();
        if (error != null) {
            fail(error);
        }
        ended.release();
        return true;
    }
}
