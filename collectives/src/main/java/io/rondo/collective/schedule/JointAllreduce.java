package io.rondo.collective.schedule;

import io.rondo.collective.op.PredefinedReduction;
import io.rondo.collective.segment.CollectiveSegment;
import io.rondo.cuda.GpuContext;
import io.rondo.memory.Memory;
import io.rondo.protocol.PointToPoint;
import io.rondo.transport.cudaipc.JointLaunch;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A blocking allreduce of device buffers as a {@link JointLaunch}, with the kernel that its schedule would launch. */
public final class JointAllreduce implements JointLaunch.Party {
    // The terms, which must be equal on all ranks.
    private static final int NUMBER = 0;
    private static final int SIGNATURE = 1;
    private static final int BYTES = 2;
    private static final int DIGEST = 3;

    private static final int CHECKS_PER_POLL = 8;

    private final CommState comm;
    private final PointToPoint p2p;
    private final JointLaunch joint;
    private final long mostBytes;
    private final AlgorithmCounter counter;
    private final int[] ranks;
    private final CollectiveSegment[] segments;
    private final Memory input = new Memory();
    private final Memory output = new Memory();
    private @Nullable PredefinedReduction reduction;
    private int checks;

    /** All ranks of the communicator share memory. The rules choose the algorithm of this name up to some size. */
    public JointAllreduce(CommState comm, JointLaunch joint, String algorithm, long mostBytes) {
        this.comm = comm;
        this.joint = joint;
        this.mostBytes = mostBytes;
        p2p = comm.resources.p2p;
        counter = comm.resources.counter(CollectiveKind.ALLREDUCE, algorithm);
        segments = new CollectiveSegment[] {comm.segment(false), comm.segment(true)};
        ranks = new int[comm.local.size()];
        for (int rank = 0; rank < ranks.length; rank++) {
            ranks[rank] = comm.local.peer(rank);
        }
    }

    /** Makes the call, or else returns false with nothing done. */
    public boolean run(CollectiveArguments call) {
        call.summarize();
        BufferArgument from = call.data();
        BufferArgument to = call.receive;
        long bytes = call.bytes;
        if (!(call.reduction instanceof PredefinedReduction predefined)
                || !(call.plainOnDevice && from.onDevice && to.onDevice)
                || bytes == 0
                || bytes > mostBytes
                || call.overlap == CollectiveArguments.Overlap.POSSIBLE
                || !p2p.isAtRest()
                || !comm.allowsImmediate(true)) {
            return false;
        }
        reduction = predefined;
        checks = 0;
        long signature = CallSignature.of(call, comm, bytes);
        long[] terms = joint.own;
        terms[NUMBER] = comm.log.last() + 1;
        terms[SIGNATURE] = signature;
        terms[BYTES] = bytes;
        terms[DIGEST] = comm.log.digest();
        input.wrap(from.memory, from.origin, bytes);
        output.wrap(to.memory, to.origin, bytes);
        if (hasAnyBegun() || !joint.run(this, ranks, comm.local.rank == 0, comm.local.idAt(0), input, output)) {
            return false;
        }
        comm.log.add(signature, bytes, true, true);
        counter.count(bytes);
        return true;
    }

    @Override
    public boolean isCalledOff() {
        return hasAnyBegun() || (++checks % CHECKS_PER_POLL == 0 && p2p.progress.pollOnly(p2p));
    }

    @Override
    public boolean accepts(long[] terms) {
        return Arrays.equals(terms, 0, JointLaunch.TERMS, joint.own, 0, JointLaunch.TERMS);
    }

    @Override
    public void launch(GpuContext gpu, long[] addresses) {
        long bytes = joint.own[BYTES];
        for (int rank = 0; rank < ranks.length; rank++) {
            gpu.reducer.source(addresses[2 * rank]);
            gpu.reducer.target(addresses[2 * rank + 1], 0, bytes);
        }
        PredefinedReduction applied = Objects.requireNonNull(reduction);
        gpu.reducer.launch(applied.operator().ordinal(), applied.type().ordinal(), 0, bytes);
    }

    /** Whether a rank has gone another way, which begins in a segment or else with a message. */
    private boolean hasAnyBegun() {
        for (CollectiveSegment segment : segments) {
            if (segment.isOpen() && segment.flags().hasAnyBegun(joint.own[NUMBER])) {
                return true;
            }
        }
        return false;
    }
}
