package io.rondo.staging;

import io.rondo.cuda.Region;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.transport.Completion;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Packed bytes on their way through the {@link UploadRing} into a device payload. */
final class Upload implements Devices.Inflow {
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

    @Override
    public void put(Memory from, long fromOffset, long bytes) {
        Region region = Region.of(payload.memory());
        region.gpu().await(region.gate());
        ring.write(from, fromOffset, bytes, payload, written);
        written += bytes;
    }

    @Override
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
