package io.rondo.cuda;

import io.rondo.datatype.Payload;
import org.jspecify.annotations.Nullable;

/** The pinned memory through which one context's payloads reach the host and back, allocated on first use. */
public final class Staging {
    private final GpuContext gpu;
    private @Nullable ChunkPool downloads;
    private @Nullable UploadRing uploads;

    public Staging(GpuContext gpu) {
        this.gpu = gpu;
    }

    public GpuContext gpu() {
        return gpu;
    }

    public Download read(Payload payload, long bytes) {
        if (downloads == null) {
            downloads = new ChunkPool(gpu);
        }
        return downloads.newDownload().start(payload, bytes);
    }

    public Upload write(Payload payload) {
        if (uploads == null) {
            uploads = new UploadRing(gpu);
        }
        return uploads.newUpload().start(payload);
    }

    public boolean poll() {
        return uploads != null && uploads.poll();
    }

    public boolean isBusy() {
        return uploads != null && uploads.isBusy();
    }

    public void close() {
        if (gpu.isAlive()) {
            gpu.copyStream().drain();
        }
        if (downloads != null) {
            downloads.close();
        }
        if (uploads != null) {
            uploads.close();
        }
    }
}
