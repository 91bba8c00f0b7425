package io.rondo.protocol;

import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.transport.Endpoint;
import io.rondo.transport.ZeroCopyPath;
import org.jspecify.annotations.Nullable;

/** An endpoint of a test's transport, which needs only {@code claim} and {@code publish}. */
abstract class PlainEndpoint implements Endpoint {
    @Override
    public boolean send(long head, long word, @Nullable Object base, long offset, int bytes) {
        Memory frame = claim(HEADER_BYTES + bytes);
        if (frame == null) {
            return false;
        }
        frame.putLongs(0, new long[] {head, word}, 2);
        Memory data = base == null
                ? new Memory().wrapAddress(MemoryKind.NATIVE, offset, bytes, null)
                : Memory.of(base).slice(offset, bytes);
        HostCopy.copy(data, 0, frame, HEADER_BYTES, bytes);
        publish();
        return true;
    }

    @Override
    public @Nullable ZeroCopyPath zeroCopyPath() {
        return null;
    }
}
