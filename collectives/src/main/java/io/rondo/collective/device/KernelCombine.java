package io.rondo.collective.device;

import io.rondo.collective.op.PredefinedReduction;
import io.rondo.cuda.DeviceRegion;
import io.rondo.cuda.GpuContext;
import io.rondo.cuda.ReduceKernel;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.progress.ProgressEngine;
import io.rondo.transport.Pollable;

/** Combines two operands on the GPU where they and the result lie, once the application's earlier work is done. */
final class KernelCombine extends Operation implements Pollable {
    private final ProgressEngine progress;
    private final PredefinedReduction reduction;
    private final Memory left;
    private final Memory right;
    private final Memory result;
    private final GpuContext gpu;

    /** 0 until the launch. */
    private long ticket;

    KernelCombine(ProgressEngine progress, PredefinedReduction reduction, Payload left, Payload right, Payload result) {
        long bytes = reduction.type().span(result.count());
        this.progress = progress;
        this.reduction = reduction;
        this.left = left.memory().slice(left.offset(), bytes);
        this.right = right.memory().slice(right.offset(), bytes);
        this.result = result.memory().slice(result.offset(), bytes);
        this.gpu = DeviceRegion.of(result.memory()).gpu();
    }

    Operation start() {
        progress.add(this);
        tryLaunch();
        return this;
    }

    @Override
    public boolean poll() {
        if (ticket == 0) {
            return tryLaunch();
        }
        if (!gpu.copyStream().isDone(ticket)) {
            return false;
        }
        progress.remove(this);
        complete();
        return true;
    }

    @Override
    public String describe() {
        return "a reduction on the GPU";
    }

    private boolean tryLaunch() {
        if (!isReady(left) || !isReady(right) || !isReady(result)) {
            return false;
        }
        ReduceKernel reducer = gpu.reducer();
        reducer.source(left.address());
        reducer.source(right.address());
        reducer.target(result.address(), 0, result.size());
        ticket = reducer.launch(reduction.operator().ordinal(), reduction.type().ordinal(), 0, result.size());
        return true;
    }

    private static boolean isReady(Memory span) {
        return DeviceRegion.of(span).isReady();
    }
}
