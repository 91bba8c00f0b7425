package io.rondo.protocol;

import io.rondo.cuda.Download;
import io.rondo.memory.Memory;
import io.rondo.transport.Endpoint;
import org.jspecify.annotations.Nullable;

/** A range of a send's bytes on its way out in frames: all of a long eager message, or what a receiver asked for. */
final class Fragments {
    /** The receive id of an eager message, which has none. */
    static final int EAGER = -1;

    /** Keeps a long message from holding up what arrives meanwhile. */
    private static final int FRAMES_PER_TURN = 16;

    private final Sender sender;
    private final SendRequest send;
    private @Nullable Download outflow;
    private int receiveId;
    private long position;
    private long end;

    Fragments(Sender sender, SendRequest send) {
        this.sender = sender;
        this.send = send;
    }

    boolean isBusy() {
        return position < end;
    }

    Fragments start(int receiver, long from, long bytes) {
        receiveId = receiver;
        position = from;
        end = from + bytes;
        if (send.payload.memory().onDevice()) {
            Frames.require(from == 0, "it asks for the middle of a device buffer");
            outflow = sender.devices.read(send.payload, bytes);
        }
        return this;
    }

    /** Sends as many frames as there is room and data for, and returns whether that was all. */
    boolean emit() {
        Endpoint link = send.peer().link;
        int most = Math.min(send.route().fragmentBytes(), link.maxFrameBytes() - Frames.KEYED_HEADER);
        for (int frames = 0; position < end; frames++) {
            int bytes = (int) Math.min(most, outflow != null ? outflow.available() : end - position);
            int header = receiveId == EAGER && position == 0 ? Frames.LONG_HEADER : Frames.HEADER;
            Memory frame = bytes > 0 && frames < FRAMES_PER_TURN ? link.claim(header + bytes) : null;
            if (frame == null) {
                return false;
            }
            writeHeader(frame);
            if (outflow != null) {
                outflow.take(frame, header, bytes);
            } else {
                Sender.fill(link, frame, header, send.payload, position, bytes);
            }
            link.publish();
            position += bytes;
            sender.framesSent++;
        }
        outflow = null;
        return true;
    }

    /** Tells the send that a range that the receiver asked for has left. */
    void finish() {
        send.offer().settle();
    }

    private void writeHeader(Memory frame) {
        if (receiveId == EAGER && position == 0) {
            send.writeEnvelope(frame, Frames.LONG);
        } else {
            Frames.putHeader(frame, receiveId == EAGER ? Frames.MORE : Frames.DATA, receiveId, position);
        }
    }
}
