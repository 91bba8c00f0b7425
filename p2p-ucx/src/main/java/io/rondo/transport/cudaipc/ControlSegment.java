package io.rondo.transport.cudaipc;

import io.rondo.cuda.Arena;
import io.rondo.cuda.ControlBlock;
import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The shared memory in which a rank's {@link ControlBlock}s lie. Before them stands what lets a receiver map a sender's staging
 * memory as it enqueues its call. Later may be too late: CUDA maps nothing while the program frees memory, which waits for the
 * stream, and to compute-sanitizer what is mapped after a launch is out of bounds.
 *
 * <pre>
 * | the key of this rank's staging memory | for each rank of the node: this one's pending calls that are blind to it |
 * </pre>
 *
 * <p>A call is <em>blind</em> to a rank that had no segment yet. Until it has ended, that rank sends it nothing from its staging
 * memory on the GPU.
 */
final class ControlSegment {
    final SharedSegment shared = SharedSegment.create(ControlBlock.SEGMENT_BYTES);
    final Arena blocks = new Arena(shared.memory, ControlBlock.PAGE_BYTES);

    /** The calls that are over here, but whose staging other ranks have yet to read. */
    final List<EnqueuedCall> unread = new ArrayList<>();

    ControlSegment(IpcKey staging, int ranks) {
        long[] words = new long[IpcKey.WORDS];
        staging.write(words, 0);
        Objects.requireNonNull(blocks.take(blindCallsAt(ranks))).putLongs(0, words, IpcKey.WORDS);
    }

    /** The key in any rank's segment. */
    static IpcKey stagingIn(Memory segment) {
        return IpcKey.readFrom(segment, 0);
    }

    /** Whether the owner of a segment has calls that are blind to the rank with an index. */
    static boolean isBlindTo(Memory segment, int index) {
        return segment.getLong(blindCallsAt(index)) > 0;
    }

    void countBlindCalls(int index, int change) {
        shared.memory.getAndAddLong(blindCallsAt(index), change);
    }

    /** Takes back the memory of those that have been read since. */
    void reclaim() {
        for (int i = unread.size() - 1; i >= 0; i--) {
            if (unread.get(i).giveBackIfRead()) {
                unread.remove(i);
            }
        }
    }

    private static long blindCallsAt(int index) {
        return IpcKey.BYTES + (long) index * Long.BYTES;
    }
}
