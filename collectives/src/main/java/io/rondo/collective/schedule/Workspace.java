package io.rondo.collective.schedule;

import io.rondo.collective.op.PredefinedReduction;
import io.rondo.collective.op.Reduction;
import io.rondo.collective.segment.SegmentQuota;
import io.rondo.cuda.DeviceRegion;
import io.rondo.cuda.GpuContext;
import io.rondo.cuda.ReduceKernel;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.PointToPoint;
import io.rondo.transport.Pollable;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Lends scratch memory and does the arithmetic of reductions, on a GPU where it can. Left to the host are users'
 * operations, operands that lie in different places, and scratch memory that the GPU has no room for.
 */
public final class Workspace {
    private final PointToPoint p2p;

    /** Host memory as large as two slots of a shared segment, which any step may use until it returns. */
    final Memory stepScratch = Memory.allocate(2L * SegmentQuota.LARGE_SLOT_BYTES);

    Workspace(PointToPoint p2p) {
        this.p2p = p2p;
    }

    /**
     * Computes {@code result = left op right}, as {@link Reduction#combine} does but in memory of any kinds. What the
     * reduction throws becomes the cause of an error of class {@code OP}.
     *
     * @return what to wait for; null if the result is there already
     */
    public @Nullable Operation combine(Reduction reduction, Payload left, Payload right, Payload result) {
        if (!left.memory.onDevice() && !right.memory.onDevice() && !result.memory.onDevice()) {
            combineOnHost(
                    reduction,
                    left.memory,
                    left.offset(),
                    right.memory,
                    right.offset(),
                    result.memory,
                    result.offset(),
                    result.count());
            return null;
        }
        if (reduction instanceof PredefinedReduction predefined
                && result.count() > 0
                && result.memory.onDevice()
                && liesWith(left, result)
                && liesWith(right, result)) {
            return new KernelCombine(predefined, left, right, result);
        }
        return new StagedCombine(reduction, left, right, result);
    }

    static void combineOnHost(
            Reduction reduction, Memory left, long leftAt, Memory right, long rightAt, Memory to, long at, long count) {
        try {
            reduction.combine(left, leftAt, right, rightAt, to, at, count);
        } catch (RuntimeException | Error thrown) {
            throw new RondoException(ErrorClass.OP, "the reduction threw " + thrown, thrown);
        }
    }

    Memory takeOnHost(long bytes) {
        return p2p.blocks.take(bytes);
    }

    /** Lends at least so many bytes, on the GPU where a buffer lies if there is room. */
    Memory takeBeside(Memory buffer, long bytes) {
        Memory onDevice = buffer.onDevice() ? gpuOf(buffer).takeScratch(bytes) : null;
        return onDevice != null ? onDevice : takeOnHost(bytes);
    }

    void give(Memory scratch) {
        if (scratch.onDevice()) {
            gpuOf(scratch).giveScratch(scratch);
        } else {
            p2p.blocks.give(scratch);
        }
    }

    private static boolean liesWith(Payload operand, Payload result) {
        return operand.memory.onDevice() && gpuOf(operand.memory).equals(gpuOf(result.memory));
    }

    private static GpuContext gpuOf(Memory span) {
        return DeviceRegion.of(span).gpu();
    }

    /** Combines two operands on the GPU where they and the result lie, once the application's earlier work is done. */
    private final class KernelCombine extends Operation implements Pollable {
        private final PredefinedReduction reduction;
        private final Memory left;
        private final Memory right;
        private final Memory result;

        /** 0 until the launch. */
        private long launch;

        KernelCombine(PredefinedReduction reduction, Payload left, Payload right, Payload result) {
            long bytes = reduction.type().span(result.count());
            this.reduction = reduction;
            this.left = left.memory.slice(left.offset(), bytes);
            this.right = right.memory.slice(right.offset(), bytes);
            this.result = result.memory.slice(result.offset(), bytes);
            p2p.progress.add(this);
            tryLaunch();
        }

        @Override
        public boolean poll() {
            if (launch == 0) {
                return tryLaunch();
            }
            if (!gpuOf(result).copyStream.isDone(launch)) {
                return false;
            }
            p2p.progress.remove(this);
            complete();
            return true;
        }

        @Override
        public String describe() {
            return "a reduction on the GPU";
        }

        private boolean tryLaunch() {
            if (!DeviceRegion.of(left).isReady()
                    || !DeviceRegion.of(right).isReady()
                    || !DeviceRegion.of(result).isReady()) {
                return false;
            }
            ReduceKernel kernel = gpuOf(result).reducer;
            kernel.source(left.address());
            kernel.source(right.address());
            kernel.target(result.address(), 0, result.size());
            launch = kernel.launch(
                    reduction.operator().ordinal(), reduction.type().ordinal(), 0, result.size());
            return true;
        }
    }

    /** Copies both operands to the host, combines them there, and copies the result back. */
    private final class StagedCombine extends Operation implements Pollable {
        private final Reduction reduction;
        private final Payload left = new Payload();
        private final Payload right = new Payload();
        private final Payload result = new Payload();
        private final ArrayDeque<Operation> copies = new ArrayDeque<>();
        private final Memory scratch;
        private boolean combined;

        StagedCombine(Reduction reduction, Payload leftOperand, Payload rightOperand, Payload target) {
            Region first = Region.inScratch(Region.Place.HOST_SCRATCH, 0, target.layout(), target.count());
            this.reduction = reduction;
            this.scratch = takeOnHost(2 * first.scratchEnd());
            result.set(target);
            left.set(scratch, first.offset(), target.layout(), target.count());
            right.set(scratch, first.scratchEnd() + first.offset(), target.layout(), target.count());
            copies.add(p2p.copy(leftOperand, left));
            copies.add(p2p.copy(rightOperand, right));
            p2p.progress.add(this);
        }

        @Override
        public boolean poll() {
            if (!copies.isEmpty() && !copies.element().isDone()) {
                return false;
            }
            try {
                if (!copies.isEmpty()) {
                    copies.remove().releaseOrThrow();
                } else if (!combined && error() == null) {
                    combined = true;
                    combine(reduction, left, right, right);
                    copies.add(p2p.copy(right, result));
                } else {
                    give(scratch);
                    p2p.progress.remove(this);
                    complete();
                }
            } catch (RondoException e) {
                fail(e);
            }
            return true;
        }

        @Override
        public String describe() {
            return "a reduction of device memory on the host";
        }
    }
}
