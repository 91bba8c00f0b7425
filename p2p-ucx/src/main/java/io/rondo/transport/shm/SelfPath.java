package io.rondo.transport.shm;

import io.rondo.memory.Completion;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.transport.Registration;
import io.rondo.transport.TransportKind;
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
    public TransportKind kind() {
        return TransportKind.SELF;
    }

    @Override
    public boolean copiesParts() {
        return true;
    }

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
    public boolean get(byte[] key, long offset, Memory into, Completion done) {
        return copy(find(key).slice(offset, into.size()), into, done);
    }

    @Override
    public boolean put(byte[] key, long offset, Memory from, Completion done) {
        return copy(from, find(key).slice(offset, from.size()), done);
    }

    private Memory find(byte[] key) {
        return Objects.requireNonNull(exposed.get(ByteBuffer.wrap(key).getLong()));
    }

    private static boolean copy(Memory from, Memory to, Completion done) {
        if (from.onDevice() || to.onDevice()) {
            return false;
        }
        HostCopy.copy(from, 0, to, 0, from.size());
        done.complete();
        return true;
    }
}
