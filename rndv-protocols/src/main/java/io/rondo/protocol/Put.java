package io.rondo.protocol;

import io.rondo.datatype.Payload;
import io.rondo.memory.Completion;
import io.rondo.memory.Memory;
import io.rondo.transport.ZeroCopyPath;

/** The sender's copy of a range straight into the receiver's buffer, through the key of an ASK. */
final class Put implements Completion {
    private final Offer offer;
    private final Key key = new Key();
    private final Memory range = new Memory();
    private int receiveId;

    Put(Offer offer) {
        this.offer = offer;
    }

    /** Starts to copy. If the key is of no use to us, it says so to the receiver and returns false. */
    boolean start(Memory ask, int receiver, long position, long bytes) {
        key.read(ask);
        receiveId = receiver;
        Peer peer = offer.send.peer();
        Payload payload = offer.send.payload;
        ZeroCopyPath path = payload.isContiguous() ? peer.pathFor(key, payload.memory()) : null;
        if (path != null && path.put(key.bytes(), 0, payload.view(position, bytes, range), this)) {
            return true;
        }
        range.clear();
        peer.decline(key);
        peer.outbox.signal(Frames.PUT_DONE, receiveId, Frames.KEY_UNUSED);
        return false;
    }

    @Override
    public void complete() {
        range.clear();
        offer.send.peer().outbox.signal(Frames.PUT_DONE, receiveId, Frames.KEY_USED);
        offer.onPut(key.path());
    }
}
