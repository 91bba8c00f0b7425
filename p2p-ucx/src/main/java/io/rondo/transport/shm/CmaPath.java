package io.rondo.transport.shm;

import io.rondo.memory.Completion;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.transport.ZeroCopyPath;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Has the kernel copy between our buffer and a peer's (cross-memory attach). A key is an address, so an array cannot be
 * exposed: the collector may move it while the peer copies. The side that calls the kernel may well use one.
 */
final class CmaPath implements ZeroCopyPath {
    /** EFAULT: one buffer is unfit, as a mapping of a device's registers is. The next one may do. */
    private static final int BAD_ADDRESS = -14;

    /** ESRCH: the peer has died, which is reported elsewhere. */
    private static final int NO_PROCESS = -3;

    private final ShmTransport transport;
    private final int pid;
    private final ArrayDeque<Exposed> idle = new ArrayDeque<>();
    private final ByteBuffer peerKey = ByteBuffer.allocate(Long.BYTES);
    private boolean admitted;
    private boolean refused;

    CmaPath(ShmTransport transport, int pid) {
        this.transport = transport;
        this.pid = pid;
    }

    @Override
    public @Nullable Registration expose(Memory local, boolean writable) {
        if (refused || local.onDevice() || local.kind() == MemoryKind.HEAP) {
            return null;
        }
        if (!admitted) {
            admitted = true;
            transport.admit(pid);
        }
        if (local.kind() != MemoryKind.PINNED) {
            transport.hugePages().noteCopy(local.address(), local.size());
        }
        Exposed exposed = idle.isEmpty() ? new Exposed() : idle.removeLast();
        exposed.key.putLong(0, local.address());
        return exposed;
    }

    @Override
    public boolean copy(byte[] key, Memory local, boolean outward, Completion done) {
        if (refused || local.onDevice()) {
            return false;
        }
        int result = HostCopy.copyAcross(local, pid, peerKey.put(0, key).getLong(0), outward);
        if (result == 0) {
            done.complete();
        } else if (result != BAD_ADDRESS && result != NO_PROCESS) {
            refused = true;
            transport.reportRefusal(result);
        }
        return result == 0;
    }

    private final class Exposed implements Registration {
        final ByteBuffer key = ByteBuffer.allocate(Long.BYTES);

        @Override
        public byte[] key() {
            return key.array();
        }

        @Override
        public void close(boolean used, Completion done) {
            idle.addLast(this);
            done.complete();
        }
    }
}
