package io.rondo.transport;

import java.util.Locale;

/** The ways that bytes travel. */
public enum TransportKind {
    SELF,
    SHM,
    CUDA_IPC,
    UCX;

    /** The name that users see and type. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
