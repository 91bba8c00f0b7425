package io.rondo.transport.shm;

import io.rondo.memory.Memory;
import io.rondo.transport.Doorbells;
import io.rondo.transport.FrameHandler;
import io.rondo.transport.ring.RingReader;

/** Frames from one rank of this node, through its ring in our mailbox. */
final class RingFromPeer {
    /** Keeps one busy peer from shutting out the others, and our own sending. */
    private static final int FRAMES_PER_TURN = 16;

    private final int rank;
    private final RingReader ring;
    private final Doorbells doorbells;

    /**
     * Whether the last poll found a frame. If not, we were waiting for this one, and a look at the next cell would only
     * delay it: the writer's processor has usually fetched that line ahead.
     */
    private boolean behind;

    RingFromPeer(int rank, RingReader ring, Doorbells doorbells) {
        this.rank = rank;
        this.ring = ring;
        this.doorbells = doorbells;
    }

    /** Hands over the frames that have come, and returns whether there were any. */
    boolean poll(FrameHandler handler) {
        int most = behind ? FRAMES_PER_TURN : 1;
        int handled = 0;
        for (Memory frame; handled < most && (frame = ring.next()) != null; handled++) {
            handler.onFrame(rank, frame);
            ring.consume();
        }
        behind = handled > 0;
        if (behind && ring.takeRoomRequest()) {
            doorbells.of(rank).ring();
        }
        return behind;
    }
}
