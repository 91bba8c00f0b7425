package io.rondo.staging;

import io.rondo.cuda.Gpu;
import io.rondo.datatype.Payload;
import org.jspecify.annotations.Nullable;

/** The pinned memory through which one context's payloads reach the host and back, allocated on first use. */
final class Stage {
    private final Gpu gpu;
    private @Nullable ChunkPool downloads;
    private @Nullable UploadRing uploads;

    Stage(Gpu gpu) {
        this.gpu = gpu;
    }

    Gpu gpu() {
        return gpu;
    }

    Devices.Outflow read(Payload payload, long bytes) {
        if (downloads == null) {
            downloads = new ChunkPool(gpu);
        }
        return downloads.newDownload().start(payload, bytes);
    }

    Devices.Inflow write(Payload payload) {
        if (uploads == null) {
            uploads = new UploadRing(gpu);
        }
        return uploads.newUpload().start(payload);
    }

    boolean poll() {
        return uploads != null && uploads.poll();
    }

    boolean isBusy() {
        return uploads != null && uploads.isBusy();
    }

    void close() {
        if (gpu.isAlive()) {
            gpu.lane().drain();
        }
        if (downloads != null) {
            downloads.close();
        }
        if (uploads != null) {
            uploads.close();
        }
    }
}
