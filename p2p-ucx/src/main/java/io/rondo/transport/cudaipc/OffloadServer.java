package io.rondo.transport.cudaipc;

import io.rondo.cuda.CopyStream;
import io.rondo.diagnostics.RondoException;
import io.rondo.os.FileHandle;
import org.jspecify.annotations.Nullable;

/**
 * Runs the batches that {@link OffloadClient}s and {@link BounceClient}s post for this rank. A batch is launched in the poll
 * that claims it, and its client then follows the GPU directly, so this rank may leave the library at any time.
 */
final class OffloadServer {
    private final CudaIpc ipc;
    private final NodePeers peers;
    private final NodePeers.Peer own;

    // By the client's index on the node.
    private final @Nullable OffloadQueue[] offloadQueues;
    private final @Nullable OffloadQueue[] bounceQueues;

    /** The source and the target of each copy of one batch. */
    private final IpcKey[] keys = new IpcKey[2 * OffloadQueue.BATCH_COPIES];

    private final long[] sizes = new long[OffloadQueue.BATCH_COPIES];
    private @Nullable CopyStream unflushed;

    OffloadServer(CudaIpc ipc, NodePeers peers) {
        this.ipc = ipc;
        this.peers = peers;
        this.own = peers.own();
        this.offloadQueues = new OffloadQueue[peers.size()];
        this.bounceQueues = new OffloadQueue[peers.size()];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = new IpcKey();
        }
    }

    boolean poll() {
        own.markBack();
        long callers = own.takeCallers();
        for (int index = 0; callers != 0 && index < peers.size(); index++) {
            if ((callers & 1L << index) != 0) {
                NodePeers.Peer client = peers.get(index);
                serve(client, offloadQueues, NodePeers.Shared.OFFLOAD_QUEUE);
                serve(client, bounceQueues, NodePeers.Shared.BOUNCE_QUEUE);
                client.ring();
            }
        }
        launchUnless(null);
        return callers != 0;
    }

    void close() {
        for (int index = 0; index < peers.size(); index++) {
            closeIfOpen(offloadQueues[index]);
            closeIfOpen(bounceQueues[index]);
        }
    }

    private void serve(NodePeers.Peer client, @Nullable OffloadQueue[] queues, NodePeers.Shared which) {
        FileHandle handle = queues[client.index] == null ? client.handleOf(which) : null;
        if (handle != null) {
            try {
                queues[client.index] = new OffloadQueue(handle);
            } catch (RondoException finalizing) {
                // The client has taken its batch back, run it, and closed the queue.
            }
        }
        OffloadQueue queue = queues[client.index];
        while (queue != null && queue.claimNext(own.index)) {
            MappingCache cache = ipc.cacheOf(queue.context());
            if (cache != null && tryQueue(queue, cache)) {
                queue.answer(
                        own.index, OffloadQueue.ACCEPTED, cache.gpu.copyStream().launchNumber());
            } else {
                queue.answer(own.index, OffloadQueue.RETURNED, 0);
            }
            if (cache == null) {
                own.leave();
            }
        }
    }

    /** Queues all copies of the current batch, or else none. */
    private boolean tryQueue(OffloadQueue queue, MappingCache cache) {
        int count = queue.count();
        boolean mapped = true;
        for (int i = 0; mapped && i < count; i++) {
            sizes[i] = queue.read(i, keys[2 * i], keys[2 * i + 1]);
            mapped = cache.acquire(keys[2 * i]) && cache.acquire(keys[2 * i + 1]);
        }
        CopyStream stream = cache.gpu.copyStream();
        launchUnless(stream);
        for (int i = 0; i < count; i++) {
            if (mapped) {
                stream.copy(keys[2 * i].mappedAddress, keys[2 * i + 1].mappedAddress, sizes[i]);
            }
            cache.release(keys[2 * i]);
            cache.release(keys[2 * i + 1]);
        }
        return mapped;
    }

    /** Launches what was queued, unless more is about to be queued on the same stream. */
    private void launchUnless(@Nullable CopyStream next) {
        if (unflushed != null && !unflushed.equals(next)) {
            unflushed.flush();
        }
        unflushed = next;
    }

    private static void closeIfOpen(@Nullable OffloadQueue queue) {
        if (queue != null) {
            queue.close();
        }
    }
}
