package io.rondo.collective.device;

import io.rondo.collective.op.PredefinedReduction;
import io.rondo.collective.op.Reduction;
import io.rondo.collective.schedule.Workspace;
import io.rondo.cuda.DeviceRegion;
import io.rondo.cuda.GpuContext;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.BlockPool;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.progress.ProgressEngine;
import java.util.HashMap;
import java.util.Map;

/**
 * Keeps scratch memory on the GPU of a call's buffers, and computes predefined reductions there. All else is left to
 * the host: users' operations, operands that lie in different places, and scratch memory that the GPU has no room for.
 */
public final class DeviceWorkspace implements Workspace, AutoCloseable {
    /** The most idle scratch memory that a rank keeps on a GPU. Freeing some makes it wait for all work there. */
    private static final long KEPT_BYTES = 128 << 20;

    private final ProgressEngine progress;
    private final Workspace host;
    private final Map<GpuContext, BlockPool> pools = new HashMap<>();

    public DeviceWorkspace(ProgressEngine progress, Workspace host) {
        this.progress = progress;
        this.host = host;
    }

    @Override
    public Memory take(long bytes, Memory beside) {
        if (!beside.onDevice()) {
            return host.take(bytes, beside);
        }
        try {
            return poolOf(beside).take(bytes);
        } catch (RondoException refused) {
            if (refused.errorClass() != ErrorClass.NO_MEM) {
                throw refused;
            }
            return host.take(bytes, beside);
        }
    }

    @Override
    public void give(Memory scratch) {
        if (scratch.onDevice()) {
            poolOf(scratch).give(scratch);
        } else {
            host.give(scratch);
        }
    }

    @Override
    public Operation combine(Reduction reduction, Payload left, Payload right, Payload result) {
        if (result.memory().onDevice()
                && result.count() > 0
                && reduction instanceof PredefinedReduction predefined
                && liesWith(left, result)
                && liesWith(right, result)) {
            return new KernelCombine(progress, predefined, left, right, result).start();
        }
        return host.combine(reduction, left, right, result);
    }

    @Override
    public void close() {
        pools.values().forEach(BlockPool::close);
    }

    private BlockPool poolOf(Memory span) {
        return pools.computeIfAbsent(gpuOf(span), gpu -> new BlockPool(KEPT_BYTES, gpu::allocateBuffer, gpu::free));
    }

    private static boolean liesWith(Payload operand, Payload result) {
        return operand.memory().onDevice() && gpuOf(operand.memory()).equals(gpuOf(result.memory()));
    }

    private static GpuContext gpuOf(Memory span) {
        return DeviceRegion.of(span).gpu();
    }
}
