package io.rondo.staging;

import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.transport.Completion;
import io.rondo.transport.DirectPath;
import io.rondo.transport.Pollable;
import io.rondo.transport.cudaipc.Windows;
import org.jspecify.annotations.Nullable;

/**
 * All that messages need from this rank's GPUs. It loads no CUDA until it is shown device memory, and is polled by the
 * progress engine from then on.
 */
public interface Devices extends Pollable, AutoCloseable {
    /**
     * Points a span at what a device pointer points to, up to the end of its allocation.
     *
     * @return false, with nothing changed and no CUDA loaded, if the object is no such pointer
     */
    boolean tryWrap(Object pointer, Memory into);

    /** The path for a transfer with this peer in which either buffer is on a device; null if they share no node. */
    @Nullable
    DirectPath pathTo(int peer);

    /** As {@link #pathTo}, for pageable memory of ours and what the peer has exposed. It loads no CUDA. */
    @Nullable
    DirectPath pageablePathTo(int peer);

    /** A means to reach the device buffers of the node's other ranks; null if CUDA IPC is not allowed. */
    @Nullable
    Windows newWindows();

    /** Starts to bring the first {@code bytes} of the packed form of a device payload to the host. */
    Outflow read(Payload payload, long bytes);

    /** Prepares to fill the first {@code bytes} of the packed form of a device payload from the host. */
    Inflow write(Payload payload, long bytes);

    @Override
    void close();

    /** A device payload's packed bytes on their way to the host. It gives up its resources with the last of them. */
    interface Outflow {
        /** How many of the next bytes can be taken now. If none, polling the devices will bring more. */
        long available();

        /** Takes the next bytes, no more than are available. */
        void take(Memory to, long toOffset, int bytes);
    }

    /** Packed bytes on their way from the host into a device payload. */
    interface Inflow {
        /** Takes the next bytes. It cannot refuse them, so it may wait for the device, though never for a peer. */
        void put(Memory from, long fromOffset, long bytes);

        /** Called after the last bytes; completes when all are on the device. */
        void finish(Completion done);
    }
}
