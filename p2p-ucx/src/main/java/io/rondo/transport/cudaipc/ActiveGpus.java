package io.rondo.transport.cudaipc;

import io.rondo.cuda.DeviceRegion;
import io.rondo.cuda.Driver;
import io.rondo.cuda.GpuContext;
import io.rondo.cuda.PointerCache;
import io.rondo.cuda.Staging;
import io.rondo.datatype.Payload;
import io.rondo.transport.JobContext;
import io.rondo.transport.Pollable;
import java.util.ArrayList;
import java.util.List;

/** The parts of {@link Gpus} that exist once CUDA is loaded. */
final class ActiveGpus implements Pollable {
    private final PointerCache regions;
    private final CudaIpc ipc;
    private final List<Staging> stages = new ArrayList<>();

    ActiveGpus(JobContext job, Driver driver) {
        regions = new PointerCache(driver);
        ipc = new CudaIpc(job, System::nanoTime);
    }

    PointerCache regions() {
        return regions;
    }

    CudaIpc ipc() {
        return ipc;
    }

    Staging stageOf(Payload payload) {
        GpuContext gpu = DeviceRegion.of(payload.memory()).gpu();
        for (int i = 0; i < stages.size(); i++) {
            if (stages.get(i).gpu().equals(gpu)) {
                return stages.get(i);
            }
        }
        Staging stage = new Staging(gpu);
        stages.add(stage);
        return stage;
    }

    /** Launches last, so that all that became ready in this round goes out together. */
    @Override
    public boolean poll() {
        boolean any = ipc.poll();
        for (int i = 0; i < stages.size(); i++) {
            any |= stages.get(i).poll();
        }
        return regions.poll() || any;
    }

    @Override
    public int prepareToSleep() {
        boolean busy = regions.isBusy();
        for (int i = 0; i < stages.size(); i++) {
            busy |= stages.get(i).isBusy();
        }
        return busy ? STAY_AWAKE : ipc.prepareToSleep();
    }

    void close() {
        ipc.close();
        stages.forEach(Staging::close);
        regions.close();
    }
}
