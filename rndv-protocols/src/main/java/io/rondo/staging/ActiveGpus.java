package io.rondo.staging;

import io.rondo.cuda.Driver;
import io.rondo.cuda.Gpu;
import io.rondo.cuda.Region;
import io.rondo.cuda.Regions;
import io.rondo.datatype.Payload;
import io.rondo.transport.Pollable;
import io.rondo.transport.Site;
import io.rondo.transport.cudaipc.CudaIpc;
import java.util.ArrayList;
import java.util.List;

/** The parts of {@link Gpus} that exist once CUDA is loaded. */
final class ActiveGpus implements Pollable {
    private final Regions regions;
    private final CudaIpc ipc;
    private final List<Stage> stages = new ArrayList<>();

    ActiveGpus(Site site, Driver driver) {
        regions = new Regions(driver);
        ipc = new CudaIpc(site, System::nanoTime);
    }

    Regions regions() {
        return regions;
    }

    CudaIpc ipc() {
        return ipc;
    }

    Stage stageOf(Payload payload) {
        Gpu gpu = Region.of(payload.memory()).gpu();
        for (int i = 0; i < stages.size(); i++) {
            if (stages.get(i).gpu().equals(gpu)) {
                return stages.get(i);
            }
        }
        Stage stage = new Stage(gpu);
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
        stages.forEach(Stage::close);
        regions.close();
    }
}
