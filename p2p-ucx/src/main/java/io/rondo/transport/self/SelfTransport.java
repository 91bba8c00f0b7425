package io.rondo.transport.self;

import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.transport.Endpoint;
import io.rondo.transport.FrameHandler;
import io.rondo.transport.Pollable;
import io.rondo.transport.Transport;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ZeroCopyPath;
import io.rondo.transport.ring.RingReader;
import io.rondo.transport.ring.RingShape;
import io.rondo.transport.ring.RingWriter;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Frames from a rank to itself, through a private ring, so that they take the same protocols as all others. */
public final class SelfTransport implements Transport, Endpoint {
    private static final RingShape SHAPE = new RingShape(64 << 10);

    private final int rank;
    private final SharedSegment zeros = SharedSegment.create(SHAPE.bytes());
    private final RingWriter writer = new RingWriter(zeros.memory(), SHAPE);
    private final RingReader reader = new RingReader(zeros.memory(), SHAPE);
    private final ZeroCopyPath path = new SelfPath();
    private int unread;

    public SelfTransport(int rank) {
        this.rank = rank;
    }

    @Override
    public TransportKind kind() {
        return TransportKind.SELF;
    }

    @Override
    public Endpoint connect(int peer) {
        return this;
    }

    @Override
    public boolean poll(FrameHandler handler) {
        int frames = unread;
        for (int i = 0; i < frames; i++) {
            handler.onFrame(rank, Objects.requireNonNull(reader.next()));
            reader.consume();
            unread--;
        }
        return frames > 0;
    }

    @Override
    public int prepareToSleep() {
        return unread > 0 ? Pollable.STAY_AWAKE : Pollable.NO_DESCRIPTOR;
    }

    @Override
    public int maxFrameBytes() {
        return SHAPE.maxFrameBytes();
    }

    @Override
    public @Nullable Memory claim(int bytes) {
        return writer.claim(bytes);
    }

    @Override
    public void publish() {
        writer.publish();
        unread++;
    }

    @Override
    public ZeroCopyPath directPath() {
        return path;
    }

    @Override
    public void close() {
        zeros.close();
    }
}
