package io.rondo.protocol;

import io.rondo.memory.BlockPool;
import io.rondo.memory.Memory;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Unexpected messages are held up to a limit; beyond it their senders are paused, and then send only RTSs. That holds
 * back a blocking sender, while any number of nonblocking sends can still be matched in any order.
 */
final class FlowControl {
    /** About what a held message takes besides its data. */
    private static final int OVERHEAD = 256;

    private final long limit;
    private final BlockPool blocks;
    private final Set<Peer> paused = new LinkedHashSet<>();
    private long held;

    FlowControl(long limit, BlockPool blocks) {
        this.limit = limit;
        this.blocks = blocks;
    }

    boolean hasRoomFor(long bytes) {
        return bytes <= limit - held - OVERHEAD;
    }

    /** Memory for a message from this peer. It is granted even beyond the limit, since the message is on its way. */
    Memory take(Peer peer, long bytes) {
        Memory block = blocks.take(bytes);
        held += block.size() + OVERHEAD;
        if (held > limit && paused.add(peer)) {
            peer.queue.sendControl(Frames.PAUSE, 0, 1);
        }
        return block;
    }

    void give(Memory block) {
        held -= block.size() + OVERHEAD;
        blocks.give(block);
        if (held <= limit / 2 && !paused.isEmpty()) {
            paused.forEach(peer -> peer.queue.sendControl(Frames.PAUSE, 0, 0));
            paused.clear();
        }
    }
}
