package io.rondo.transport.shm;

import io.rondo.memory.Completion;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.memory.ProcessCopy;
import io.rondo.transport.Registration;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ZeroCopyPath;
import java.util.ArrayDeque;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Has the kernel copy between our buffer and a peer's. A key is a place, as {@link ProcessCopy} writes it. */
final class SingleCopyPath implements ZeroCopyPath {
    private final int pid;
    private final HugePages hugePages;
    private final IntConsumer onRefusal;
    private final ArrayDeque<Exposed> idle = new ArrayDeque<>();
    private final Pace pace;
    private boolean refused;

    /** {@code onRefusal} is given the error if the kernel refuses, after which this path serves nothing. */
    SingleCopyPath(int pid, HugePages hugePages, Pace pace, IntConsumer onRefusal) {
        this.pid = pid;
        this.hugePages = hugePages;
        this.pace = pace;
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
    public @Nullable Registration expose(Memory local, boolean writable) {
        if (!serves(local) || (writable && local.kind() == MemoryKind.HEAP)) {
            return null;
        }
        Exposed exposed = idle.isEmpty() ? new Exposed() : idle.removeLast();
        if (!ProcessCopy.describe(local, exposed.place)) {
            idle.addLast(exposed);
            return null;
        }
        if (local.kind() != MemoryKind.PINNED) {
            hugePages.noteCopy(ProcessCopy.addressOf(exposed.place), local.size());
        }
        return exposed;
    }

    @Override
    public boolean get(byte[] key, long offset, Memory into, Completion done) {
        if (!serves(into)) {
            return false;
        }
        long start = System.nanoTime();
        int result = ProcessCopy.read(pid, key, offset, into);
        if (result == 0) {
            pace.record(into.size(), System.nanoTime() - start);
        }
        return finish(result, done);
    }

    @Override
    public boolean put(byte[] key, long offset, Memory from, Completion done) {
        return serves(from) && finish(ProcessCopy.write(pid, key, offset, from), done);
    }

    @Override
    public boolean advisesFrames() {
        return pace.rests();
    }

    private boolean serves(Memory local) {
        return !refused && !local.onDevice();
    }

    private boolean finish(int result, Completion done) {
        if (result == 0) {
            done.complete();
        } else if (result != ProcessCopy.MOVED) {
            refused = true;
            onRefusal.accept(result);
        }
        return result == 0;
    }

    private final class Exposed implements Registration {
        final byte[] place = new byte[ProcessCopy.PLACE_BYTES];

        @Override
        public byte[] key() {
            return place;
        }

        @Override
        public void close(boolean used, Completion done) {
            idle.addLast(this);
            done.complete();
        }
    }
}
