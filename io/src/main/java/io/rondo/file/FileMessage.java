package io.rondo.file;

import io.rondo.protocol.ActiveMessageId;
import io.rondo.protocol.CloseWait;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import java.nio.ByteBuffer;

/** An active message between two ranks of a file. Its frame begins with the id of the file's context at the receiver. */
record FileMessage(Kind kind, int sender, long value) {
    enum Kind {
        /** Asks rank 0 to move the {@link SharedPointer} by so many bytes. */
        ADVANCE,
        /** Holds the ordinal of a {@link CloseWait.Message}. */
        CLOSE
    }

    /** Reads the rest of a frame. */
    FileMessage(ByteBuffer frame) {
        this(Kind.values()[frame.getInt()], frame.getInt(), frame.getLong());
    }

    void send(PointToPoint p2p, Context context, int receiver) {
        byte[] frame = ByteBuffer.allocate(3 * Integer.BYTES + Long.BYTES)
                .putInt(context.idAt(receiver))
                .putInt(kind.ordinal())
                .putInt(sender)
                .putLong(value)
                .array();
        p2p.sendActive(context.peer(receiver), ActiveMessageId.FILE, frame);
    }
}
