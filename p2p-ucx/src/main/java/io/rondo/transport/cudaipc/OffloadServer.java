package io.rondo.transport.cudaipc;

import io.rondo.diagnostics.RondoException;
import io.rondo.os.FileHandle;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs the batches that {@link OffloadClient}s and {@link BounceClient}s post for this rank. A batch is launched in the poll
 * that claims it, and its client then follows the GPU directly, so this rank may leave the library at any time.
 */
final class OffloadServer {
    private final CudaIpc ipc;
    private final NodePeers peers;
    private final NodePeers.Peer own;

    /** By their numbers on the node. */
    private final @Nullable OffloadQueue[] queues;

    /** The source and the target of each copy of one batch. */
    private final IpcKey[] keys = new IpcKey[2 * OffloadQueue.BATCH_COPIES];

    private final long[] sizes = new long[OffloadQueue.BATCH_COPIES];

    OffloadServer(CudaIpc ipc, NodePeers peers) {
        this.ipc = ipc;
        this.peers = peers;
        this.own = peers.own;
        this.queues = new OffloadQueue[NodePeers.QUEUES * peers.size()];
        Arrays.setAll(keys, i -> new IpcKey());
    }

    boolean poll() {
        long callers = own.takeCallers();
        if (callers != 0) {
            own.setAwaitsBatch(false);
        }
        for (int number = 0; callers != 0 && number < queues.length; number++) {
            if ((callers & 1L << number) != 0) {
                serve(number);
            }
        }

        return callers != 0;
    }

    void close() {
        Arrays.stream(queues).filter(Objects::nonNull).forEach(OffloadQueue::close);
    }

    private void serve(int number) {
        NodePeers.Peer client = peers.get(number / NodePeers.QUEUES);
        OffloadQueue queue = queues[number] != null ? queues[number] : open(client, number);
        for (int count; queue != null && (count = queue.claimNext(own.index)) > 0; ) {
            MappingCache cache = ipc.cacheOf(queue.context());
            if (cache == null) {
                own.leave();
            }
            // CUDA may queue a launch behind a stream that waits, perhaps for this very client.
            boolean refused = number % NodePeers.QUEUES == NodePeers.OFFLOAD_QUEUE && ipc.pointers.areStreamsHeld();
            if (cache == null || refused || !tryQueue(queue, count, cache)) {
                queue.answer(OffloadQueue.RETURNED, 0);
                continue;
            }
            queue.answer(OffloadQueue.ACCEPTED, cache.stream.launchNumber());
            cache.stream.hurry();
        }
        if (number % NodePeers.QUEUES == NodePeers.BOUNCE_QUEUE) {
            client.doorbell.ring();
        }
    }

    private @Nullable OffloadQueue open(NodePeers.Peer client, int number) {
        FileHandle handle = client.handleOf(number % NodePeers.QUEUES);
        try {
            queues[number] = handle == null ? null : new OffloadQueue(handle);
        } catch (RondoException finalizing) {
            // The client has taken its batch back, run it, and closed the queue.
        }
        return queues[number];
    }

    /** Queues all copies of the claimed batch, or else none. */
    private boolean tryQueue(OffloadQueue queue, int count, MappingCache cache) {
        boolean mapped = true;
        for (int i = 0; mapped && i < count; i++) {
            sizes[i] = queue.read(i, keys[2 * i], keys[2 * i + 1]);
            mapped = cache.acquire(keys[2 * i]) && cache.acquire(keys[2 * i + 1]);
        }
        for (int i = 0; i < count; i++) {
            if (mapped) {
                cache.stream.copy(keys[2 * i].mappedAddress, keys[2 * i + 1].mappedAddress, sizes[i]);
            }
            cache.release(keys[2 * i]);
            cache.release(keys[2 * i + 1]);
        }
        return mapped;
    }
}
