package io.rondo.protocol;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.transport.Endpoint;
import io.rondo.transport.FrameHandler;
import org.jspecify.annotations.Nullable;

/** Hands each frame that arrives to whom it concerns: the matching engine, a request, or a feature's handler. */
final class FrameDispatcher implements FrameHandler {
    final @Nullable FrameHandler[] activeHandlers = new FrameHandler[ActiveMessageId.values().length];

    /** Frames that belonged to messages, as opposed to active messages. */
    long framesReceived;

    private final PointToPoint p2p;
    private final long[] header = new long[Frames.RTS_WORDS + RemoteKey.USUAL_WORDS];

    FrameDispatcher(PointToPoint p2p) {
        this.p2p = p2p;
    }

    @Override
    public void onFrame(int rank, Memory frame) {
        try {
            int words = (int) Math.min(header.length, frame.size() / Long.BYTES);
            frame.getLongs(0, header, words);
            dispatch(p2p.peer(rank), words, frame);
        } catch (IndexOutOfBoundsException e) {
            throw malformed(rank, "a length beyond its bounds", e);
        } catch (RondoException e) {
            throw e.errorClass == ErrorClass.INTERN ? malformed(rank, String.valueOf(e.getMessage()), e) : e;
        }
    }

    private void dispatch(Peer peer, int words, Memory frame) {
        int type = (int) header[Frames.HEAD] & Frames.TYPE_MASK;
        int id = Frames.second(header[Frames.HEAD]);
        long value = header[Frames.VALUE];
        int needed = switch (type) {
            case Frames.EAGER_FIRST -> Frames.FIRST_WORDS;
            case Frames.RTS -> Frames.RTS_WORDS;
            case Frames.CTS -> Frames.CTS_WORDS;
            default -> Frames.SHORT_WORDS;
        };
        Frames.require(words >= needed, "half a header");
        framesReceived += type == Frames.ACTIVE ? 0 : 1;
        switch (type) {
            case Frames.EAGER_ONLY, Frames.EAGER_FIRST, Frames.RTS ->
                p2p.matching.onEnvelope(peer, header, needed, frame);
            case Frames.EAGER_MORE -> p2p.matching.onEagerMore(peer, frame);
            case Frames.CTS -> p2p.sendIds.get(id).onCts(peer, header, frame);
            case Frames.DATA -> p2p.receiveIds.get(id).onData(peer, value, frame);
            case Frames.FIN -> p2p.sendIds.get(id).onFin(peer, value != 0);
            case Frames.PUT_DONE -> p2p.receiveIds.get(id).onPutDone(peer, value != 0);
            case Frames.CANCEL -> p2p.matching.onCancel(peer, id);
            case Frames.PAUSE, Frames.MEMORY_HINT -> peer.onNews(type, value != 0);
            case Frames.ACTIVE -> {
                FrameHandler handler = activeHandlers[id];
                if (handler == null) {
                    throw ErrorClass.INTERN.error("an active message that has no handler");
                }
                handler.onFrame(peer.rank, frame.slice(Endpoint.HEADER_BYTES, frame.size() - Endpoint.HEADER_BYTES));
            }
            default -> throw ErrorClass.INTERN.error("an unknown type");
        }
    }

    private static RondoException malformed(int rank, String why, Exception cause) {
        return new RondoException(ErrorClass.INTERN, "rank " + rank + " sent a malformed frame: " + why, cause);
    }
}
