package io.rondo.transport.ucx;

import io.rondo.memory.Memory;
import io.rondo.transport.DirectPath;
import io.rondo.transport.Link;
import org.jspecify.annotations.Nullable;

/** Frames to one peer: each is written into a send buffer and leaves as one eager active message. */
final class UcxLink implements Link {
    static final int MAX_FRAME_BYTES = SendBuffers.BUFFER_BYTES - Envelope.BYTES;

    private final int rank;
    private final Endpoint endpoint;
    private final SendBuffers buffers;
    private final DirectPath directPath;
    private final Memory message = new Memory();
    private final Memory frame = new Memory();
    private int claimed = SendBuffers.NONE;
    private int sequence;

    UcxLink(int rank, Endpoint endpoint, SendBuffers buffers, DirectPath directPath) {
        this.rank = rank;
        this.endpoint = endpoint;
        this.buffers = buffers;
        this.directPath = directPath;
    }

    @Override
    public int maxFrameBytes() {
        return MAX_FRAME_BYTES;
    }

    @Override
    public @Nullable Memory claim(int bytes) {
        if (bytes > MAX_FRAME_BYTES) {
            throw new IllegalArgumentException("a frame of " + bytes + " bytes exceeds " + MAX_FRAME_BYTES);
        }
        if (claimed == SendBuffers.NONE) {
            claimed = buffers.take(endpoint.peer());
            if (claimed == SendBuffers.NONE) {
                return null;
            }
        }
        return frame.wrap(buffers.wrap(claimed, Envelope.BYTES + bytes, message), Envelope.BYTES, bytes);
    }

    @Override
    public void publish() {
        int buffer = claimed;
        claimed = SendBuffers.NONE;
        message.putInt(Envelope.SENDER, rank);
        message.putInt(Envelope.SEQUENCE, sequence++);
        if (endpoint.sendFrame(message, buffers.registration(buffer), buffer)) {
            buffers.give(buffer);
        }
    }

    @Override
    public DirectPath directPath() {
        return directPath;
    }
}
