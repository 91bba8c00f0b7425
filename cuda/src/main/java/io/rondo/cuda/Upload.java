package io.rondo.cuda;

import io.rondo.datatype.Payload;
import io.rondo.memory.Completion;
import io.rondo.memory.Memory;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Packed bytes on their way through the {@link UploadRing} into a device payload. */
public final class Upload {
    private final UploadRing ring;
    private final Payload payload = new Payload();
    private long written;
    private @Nullable Completion done;

    /** Of the launch that brings the last bytes. */
    long ticket;

    Upload(UploadRing ring) {
        this.ring = ring;
    }

    Upload start(Payload target) {
        payload.set(target);
        written = 0;
        return this;
    }

    /** Takes the next bytes. */
    public void put(Memory from, long fromOffset, long bytes) {
        DeviceRegion region = DeviceRegion.of(payload.memory());
        region.gpu().await(region.gate());
        ring.write(from, fromOffset, bytes, payload, written);
        written += bytes;
    }

    /** Called after the last bytes; completes when all are on the device. */
    public void finish(Completion whenDone) {
        done = whenDone;
        ring.finish(this);
    }

    void complete() {
        Completion whenDone = Objects.requireNonNull(done);
        done = null;
        payload.clear();
        whenDone.complete();
    }
}
