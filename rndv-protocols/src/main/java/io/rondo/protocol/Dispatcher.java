package io.rondo.protocol;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.network.Network;
import io.rondo.transport.FrameHandler;
import io.rondo.transport.Pollable;
import io.rondo.transport.cudaipc.Devices;

/** Polls the network and the devices, hands each frame to whom it concerns, and sends what was waiting for room. */
final class Dispatcher implements Pollable, FrameHandler {
    private final Network network;
    private final Devices devices;
    private final Peers peers;
    private final Sender sender;
    private final Inbox inbox;
    private final OfferBuffering buffering;

    Dispatcher(Network network, Peers peers, Sender sender, Inbox inbox, Context world) {
        this.network = network;
        this.devices = sender.devices;
        this.peers = peers;
        this.sender = sender;
        this.inbox = inbox;
        this.buffering = new OfferBuffering(inbox, peers, world);
    }

    @Override
    public boolean poll() {
        boolean worked = sender.gathered.completeAll();
        worked |= network.poll(this);
        // After the frames, so that all copies that they started go to the device together.
        worked |= devices.poll();
        if (peers.hasBacklog()) {
            long before = sender.framesSent;
            peers.flush();
            worked |= sender.framesSent != before;
        }
        return buffering.poll(worked) || worked;
    }

    @Override
    public int prepareToSleep() {
        if (sender.gathered.any() || buffering.start() || devices.prepareToSleep() == STAY_AWAKE) {
            return STAY_AWAKE;
        }
        return network.prepareToSleep();
    }

    @Override
    public void onFrame(int rank, Memory frame) {
        Peer peer = peers.get(rank);
        try {
            long head = frame.getLong(Frames.HEAD);
            long word = frame.getLong(Frames.VALUE);
            // Kept apart, so that its compiled code stays small and outlasts the first rendezvous.
            if (Frames.first(head) == Frames.SHORT) {
                inbox.onShort(peer, Frames.second(head), Frames.first(word), Frames.second(word), frame);
            } else {
                dispatch(peer, Frames.first(head), Frames.second(head), word, frame);
            }
        } catch (IndexOutOfBoundsException e) {
            throw malformed(rank, "a length beyond its bounds", e);
        } catch (RondoException e) {
            throw e.errorClass() == ErrorClass.INTERN ? malformed(rank, String.valueOf(e.getMessage()), e) : e;
        }
    }

    private void dispatch(Peer peer, int type, int subject, long word, Memory frame) {
        int value = Frames.first(word);
        switch (type) {
            case Frames.LONG -> inbox.onLong(peer, subject, value, Frames.second(word), frame);
            case Frames.MORE -> inbox.onMore(peer, frame);
            case Frames.OFFER -> inbox.onOffer(peer, subject, value, Frames.second(word), frame);
            case Frames.ASK -> sender.offers.get(subject).onAsk(peer, value, frame);
            case Frames.DATA -> inbox.transfers.get(subject).onData(peer, word, frame);
            case Frames.RELEASE -> sender.offers.get(subject).onRelease(peer, value);
            case Frames.PUT_DONE -> inbox.transfers.get(subject).onPutDone(peer, value == Frames.KEY_USED);
            case Frames.RETRACT -> inbox.onRetract(peer, subject);
            case Frames.PAUSE -> peer.pausedUs = value != 0;
            case Frames.MEMORY_HINT -> peer.receivesOnDevice = value != 0;
            default -> throw ErrorClass.INTERN.error("an unknown type");
        }
    }

    private static RondoException malformed(int rank, String why, Exception cause) {
        return new RondoException(ErrorClass.INTERN, "rank " + rank + " sent a malformed frame: " + why, cause);
    }
}
