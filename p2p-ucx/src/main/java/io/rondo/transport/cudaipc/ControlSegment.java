package io.rondo.transport.cudaipc;

import io.rondo.cuda.Arena;
import io.rondo.cuda.ControlBlock;
import io.rondo.memory.SharedSegment;
import java.util.ArrayList;
import java.util.List;

/** The shared memory in which a rank's {@link ControlBlock}s lie. */
final class ControlSegment {
    final SharedSegment shared = SharedSegment.create(ControlBlock.SEGMENT_BYTES);
    final Arena blocks = new Arena(shared.memory, ControlBlock.PAGE_BYTES);

    /** The calls that are over here, but whose staging other ranks have yet to read. */
    final List<EnqueuedCall> unread = new ArrayList<>();

    /** Takes back the memory of those that have been read since. */
    void reclaim() {
        for (int i = unread.size() - 1; i >= 0; i--) {
            if (unread.get(i).giveBackIfRead()) {
                unread.remove(i);
            }
        }
    }
}
