package io.rondo.transport.cudaipc;

import io.rondo.cuda.Download;
import io.rondo.cuda.Upload;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.transport.Pollable;
import io.rondo.transport.ZeroCopyPath;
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
    ZeroCopyPath pathTo(int peer);

    /** As {@link #pathTo}, for pageable memory of ours and what the peer has exposed. It loads no CUDA. */
    @Nullable
    ZeroCopyPath pageablePathTo(int peer);

    /** A means to reach the device buffers of the node's other ranks; null if CUDA IPC is not allowed. */
    @Nullable
    PeerBuffers newWindows();

    /** Starts to bring the first {@code bytes} of the packed form of a device payload to the host. */
    Download read(Payload payload, long bytes);

    /** Prepares to fill the first {@code bytes} of the packed form of a device payload from the host. */
    Upload write(Payload payload, long bytes);

    @Override
    void close();
}
