package io.rondo.transport.shm;

import io.rondo.memory.Completion;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.transport.Registration;
import io.rondo.transport.ZeroCopyPath;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One plain copy between two host buffers of this rank. A key is a number under which the buffer is filed. */
final class SelfPath implements ZeroCopyPath {
    private final Map<Long, Memory> exposed = new HashMap<>();
    private long nextNumber;

    @Override
    public @Nullable Registration expose(Memory local, boolean writable) {
        if (local.onDevice()) {
            return null;
        }
        long number = nextNumber++;
        exposed.put(number, new Memory().wrap(local));
        return new Registration() {
            @Override
            public byte[] key() {
                return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
            }

            @Override
            public void close(boolean used, Completion done) {
                exposed.remove(number);
                done.complete();
            }
        };
    }

    @Override
    public boolean copy(byte[] key, Memory local, boolean outward, Completion done) {
        if (local.onDevice()) {
            return false;
        }
        Memory other = Objects.requireNonNull(exposed.get(ByteBuffer.wrap(key).getLong()));
        HostCopy.copy(outward ? local : other, 0, outward ? other : local, 0, local.size());
        done.complete();
        return true;
    }
}
