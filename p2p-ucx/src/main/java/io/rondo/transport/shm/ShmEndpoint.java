package io.rondo.transport.shm;

import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.transport.Endpoint;
import io.rondo.transport.ZeroCopyPath;
import org.jspecify.annotations.Nullable;

/** Frames to one rank of this node, through our ring in its mailbox. */
final class ShmEndpoint implements Endpoint {
    private final long channel;
    private final int maxFrameBytes;
    private final @Nullable ZeroCopyPath path;
    private final Memory frame = new Memory();

    ShmEndpoint(long channel, int bulkBytes, @Nullable ZeroCopyPath path) {
        this.channel = channel;
        // Several frames must be in flight for both sides to copy at once.
        this.maxFrameBytes = bulkBytes / 4;
        this.path = path;
    }

    @Override
    public int maxFrameBytes() {
        return maxFrameBytes;
    }

    @Override
    public @Nullable Memory claim(int bytes) {
        long address = Rings.claim(channel, bytes);
        return address == 0 ? null : frame.wrapAddress(MemoryKind.NATIVE, address, bytes, null);
    }

    @Override
    public void publish() {
        Rings.publish(channel);
    }

    @Override
    public boolean send(long head, long word, @Nullable Object array, long offset, int bytes) {
        return Rings.send(channel, head, word, array, offset, bytes);
    }

    @Override
    public long nativeHandle() {
        return channel;
    }

    @Override
    public @Nullable ZeroCopyPath zeroCopyPath() {
        return path;
    }
}
