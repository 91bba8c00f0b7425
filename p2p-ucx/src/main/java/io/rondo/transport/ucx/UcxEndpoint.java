package io.rondo.transport.ucx;

import io.rondo.memory.Memory;
import io.rondo.transport.Endpoint;
import io.rondo.transport.ZeroCopyPath;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Frames to one peer: each is written into a send buffer and leaves as an eager active message. */
final class UcxEndpoint implements Endpoint {
    static final int MAX_FRAME_BYTES = SendBuffers.BUFFER_BYTES - Envelope.MOST_BYTES;

    private final int rank;
    private final UcxConnections endpoint;
    private final SendBuffers buffers;
    private final ZeroCopyPath directPath;
    private final Memory message = new Memory();
    private final Memory frame = new Memory();
    private final IntSupplier nextNumber;
    private int claimed = SendBuffers.NONE;
    private int sent;
    private int lastTiny = -Envelope.BRIEF_REACH;

    UcxEndpoint(int rank, UcxConnections endpoint, SendBuffers buffers, ZeroCopyPath directPath) {
        this.rank = rank;
        this.endpoint = endpoint;
        this.buffers = buffers;
        this.directPath = directPath;
        this.nextNumber = () -> sent++;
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
        return frame.wrap(buffers.wrap(claimed, bytes + Envelope.MOST_BYTES, message), 0, bytes);
    }

    @Override
    public void publish() {
        int buffer = claimed;
        claimed = SendBuffers.NONE;
        int bytes = Envelope.write(message, (int) frame.size(), chooseForm(), rank, sent);
        sent++;
        if (endpoint.sendFrame(message.address(), bytes, buffers.registration(buffer), buffer)) {
            buffers.give(buffer);
        }
    }

    @Override
    public boolean publishOrGather() {
        if (!endpoint.gather(frame, nextNumber)) {
            publish();
            return false;
        }
        buffers.give(claimed);
        claimed = SendBuffers.NONE;
        return true;
    }

    @Override
    public ZeroCopyPath directPath() {
        return directPath;
    }

    private int chooseForm() {
        if (frame.size() > Envelope.TINY_FRAME_BYTES || !endpoint.keepsItsConnection()) {
            return Envelope.WHOLE;
        }
        boolean near = Integer.compareUnsigned(sent - lastTiny, Envelope.BRIEF_REACH) < 0;
        lastTiny = sent;
        return near ? Envelope.BRIEF : Envelope.WHOLE;
    }
}
