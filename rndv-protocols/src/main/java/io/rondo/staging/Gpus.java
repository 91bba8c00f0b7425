package io.rondo.staging;

import io.rondo.datatype.Payload;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Memory;
import io.rondo.transport.DirectPath;
import io.rondo.transport.Site;
import org.jspecify.annotations.Nullable;

/** This rank's GPUs. */
public final class Gpus implements Devices {
    private Gpus() {}

    /** Loads nothing of CUDA. */
    public static Devices open(Site site, boolean ipcAllowed) {
        return new Gpus();
    }

    @Override
    public boolean tryWrap(Object pointer, Memory into) {
        return false;
    }

    @Override
    public @Nullable DirectPath pathTo(int peer) {
        return null;
    }

    @Override
    public Outflow read(Payload payload, long bytes) {
        throw ErrorClass.BUFFER.error("this memory is on no known device");
    }

    @Override
    public Inflow write(Payload payload, long bytes) {
        throw ErrorClass.BUFFER.error("this memory is on no known device");
    }

    @Override
    public boolean poll() {
        return false;
    }

    @Override
    public void close() {}
}
