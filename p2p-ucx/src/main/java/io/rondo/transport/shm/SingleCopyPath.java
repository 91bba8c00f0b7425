package io.rondo.transport.shm;

import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.transport.Completion;
import io.rondo.transport.DirectPath;
import io.rondo.transport.Exposure;
import io.rondo.transport.TransportKind;
import java.nio.ByteBuffer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Has the kernel copy between our buffer and a peer's. A key is an address, so an array, which the collector may move,
 * cannot be exposed; it can still be the side that copies.
 */
final class SingleCopyPath implements DirectPath {
    private final int pid;
    private final IntConsumer onRefusal;
    private boolean refused;

    /** {@code onRefusal} is given the error if the kernel refuses, after which this path serves nothing. */
    SingleCopyPath(int pid, IntConsumer onRefusal) {
        this.pid = pid;
        this.onRefusal = onRefusal;
    }

    @Override
    public TransportKind kind() {
        return TransportKind.SHM;
    }

    @Override
    public boolean copiesParts() {
        return true;
    }

    @Override
    public @Nullable Exposure expose(Memory local, boolean writable) {
        if (!serves(local) || local.kind() == MemoryKind.HEAP) {
            return null;
        }
        byte[] key = ByteBuffer.allocate(Long.BYTES).putLong(local.address()).array();
        return () -> key;
    }

    @Override
    public boolean get(byte[] key, long offset, Memory into, Completion done) {
        return serves(into) && finish(HostCopy.readProcess(pid, address(key) + offset, into), done);
    }

    @Override
    public boolean put(byte[] key, long offset, Memory from, Completion done) {
        return serves(from) && finish(HostCopy.writeProcess(pid, address(key) + offset, from), done);
    }

    private boolean serves(Memory local) {
        return !refused && !local.onDevice();
    }

    private boolean finish(int result, Completion done) {
        if (result < 0) {
            refused = true;
            onRefusal.accept(result);
            return false;
        }
        done.complete();
        return true;
    }

    private static long address(byte[] key) {
        return ByteBuffer.wrap(key).getLong();
    }
}
