package io.rondo.transport.ucx;

import io.rondo.cuda.Allocation;
import io.rondo.cuda.DeviceRegion;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.memory.Revocable;
import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps memory registered between messages. An adapter needs its buffers pinned, which takes about as long as sending them.
 *
 * <p>UCX's own cache goes by address, and learns that memory is gone by patching {@code munmap}, which is not safe in a
 * JVM. This one goes by a span's {@link Memory#owner}, and so is never wrong about an address that has come back: a direct
 * buffer or a segment by its identity, CUDA memory by its buffer id, and the library's own memory by its allocation. It holds no
 * buffer back from the collector.
 *
 * <p>All of an owner's memory is registered at once, when single messages from it have cost as much as that will. So a
 * buffer that is used once is never kept, and a huge one is not pinned for the sake of one small part.
 */
final class RegistrationCache implements AutoCloseable {
    /** In place of a registration: UCX is to pin the span for this one message. */
    static final long NONE = 0;

    static final int MOST_ENTRIES = 1024;

    // The calls into the kernel cost as much as pinning this many bytes. Both are estimates.
    private static final long HOST_OVERHEAD_BYTES = 1 << 20;
    private static final long DEVICE_OVERHEAD_BYTES = 64 << 20;

    private static final int CANDIDATES = 1024;
    private static final long SWEEP_INTERVAL_NANOS = 100_000_000;

    /** What does the registering. */
    interface Registrar {
        /** Registers all of a span. Returns {@link #NONE} if it cannot. */
        long register(Memory whole);

        void unregister(long registration);
    }

    private final Registrar registrar;
    private final long limitBytes;

    /** The one that was used longest ago comes first. */
    private final Map<Entry, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);

    // What each owner without an entry has cost so far, by its hash. A mix-up only registers one early or late.
    private final int[] candidates = new int[CANDIDATES];
    private final long[] candidateCosts = new long[CANDIDATES];

    private final Entry sought = new Entry();
    private final Memory whole = new Memory();
    private long keptBytes;
    private int keptOnDevices;
    private long lastSweep = System.nanoTime();

    // How many spans were registered and kept, found registered, and left to UCX.
    private long made;
    private long reused;
    private long uncached;

    RegistrationCache(Registrar registrar, long limitBytes) {
        this.registrar = registrar;
        this.limitBytes = limitBytes;
    }

    /** An entry that covers the span, and stays valid until it is released; null if the span is left to UCX. */
    @Nullable
    Entry acquire(Memory span) {
        try {
            Entry entry = findWhole(span) ? entryFor(span) : null;
            if (entry == null || entry.registration == NONE) {
                uncached++;
                return null;
            }
            entry.users++;
            return entry;
        } finally {
            whole.clear();
        }
    }

    /** Whether any GPU memory is registered. Through dma-buf, that keeps it from returning to the GPU until a sweep. */
    boolean keepsDeviceMemory() {
        return keptOnDevices > 0;
    }

    /** Unpins memory that has been freed, unless that was done a moment ago. Till then it only takes up room. */
    void sweepNowAndThen() {
        if (!entries.isEmpty() && System.nanoTime() - lastSweep >= SWEEP_INTERVAL_NANOS) {
            sweep();
        }
    }

    String statistics() {
        return "registration cache: " + made + " registered, " + reused + " reused, " + uncached + " left to UCX";
    }

    @Override
    public void close() {
        entries.keySet().forEach(this::unregister);
        entries.clear();
    }

    /** Points {@link #whole} and {@link #sought} at all the memory of a span's owner, if that can be known again. */
    private boolean findWhole(Memory span) {
        Object owner = span.owner();
        if (owner instanceof DeviceRegion region) {
            Allocation allocation = region.allocation();
            // The id of virtual memory stands for one mapping, and those behind it may be replaced under the same id.
            boolean virtual = (allocation.context() | allocation.pool()) == 0;
            long size = virtual ? allocation.exportableBytes() : allocation.size();
            whole.wrapAddress(span.kind(), allocation.base(), size, region);
            sought.id = allocation.id();
        } else if (owner instanceof Revocable segment) {
            whole.wrapAddress(MemoryKind.NATIVE, segment.address(), segment.size(), segment);
            sought.id = System.identityHashCode(segment.handle());
        } else if (owner instanceof Memory allocation) {
            whole.wrap(allocation);
            sought.id = System.identityHashCode(owner);
        } else if (owner instanceof Buffer buffer && !buffer.isReadOnly()) { // An adapter asks to write, too.
            whole.tryWrap(buffer);
            sought.id = System.identityHashCode(owner);
        } else {
            return false;
        }
        sought.base = whole.address();
        sought.size = whole.size();
        return span.size() > 0
                && span.address() >= sought.base
                && span.address() + span.size() <= sought.base + sought.size;
    }

    private @Nullable Entry entryFor(Memory span) {
        Entry entry = entries.get(sought);
        if (entry != null && entry.belongsTo(span.owner())) {
            reused += entry.registration == NONE ? 0 : 1;
            sweepNowAndThen();
            return entry;
        }
        if (!hasEarnedAnEntry(span) || sought.size > limitBytes) {
            sweepNowAndThen();
            return null;
        }
        sweep();
        if (entries.containsKey(sought) || !makeRoom()) {
            return null;
        }
        // A refusal is kept too, since UCX complains each time.
        entry = new Entry(sought, span, registrar.register(whole));
        entries.put(entry, entry);
        keptBytes += entry.pinnedBytes();
        keptOnDevices += entry.onDevice ? 1 : 0;
        made += entry.registration == NONE ? 0 : 1;
        return entry;
    }

    private boolean hasEarnedAnEntry(Memory span) {
        int hash = sought.hashCode();
        int slot = hash & (CANDIDATES - 1);
        long cost = candidates[slot] == hash ? candidateCosts[slot] : 0;
        boolean earned = cost >= sought.size;
        candidates[slot] = hash;
        candidateCosts[slot] =
                earned ? 0 : cost + span.size() + (span.onDevice() ? DEVICE_OVERHEAD_BYTES : HOST_OVERHEAD_BYTES);
        return earned;
    }

    private void sweep() {
        lastSweep = System.nanoTime();
        for (Iterator<Entry> all = entries.keySet().iterator(); all.hasNext(); ) {
            Entry entry = all.next();
            if (entry.users == 0 && !entry.alive.getAsBoolean()) {
                all.remove();
                unregister(entry);
            }
        }
    }

    /** Drops the idle entries that were used longest ago, until the sought one fits. */
    private boolean makeRoom() {
        for (Iterator<Entry> all = entries.keySet().iterator(); !hasRoom() && all.hasNext(); ) {
            Entry entry = all.next();
            if (entry.users == 0) {
                all.remove();
                unregister(entry);
            }
        }
        return hasRoom();
    }

    private boolean hasRoom() {
        return entries.size() < MOST_ENTRIES && keptBytes + sought.size <= limitBytes;
    }

    private void unregister(Entry entry) {
        keptBytes -= entry.pinnedBytes();
        keptOnDevices -= entry.onDevice ? 1 : 0;
        if (entry.registration != NONE) {
            registrar.unregister(entry.registration);
        }
    }

    /** All the memory of one owner. It is its own key. */
    static final class Entry {
        /** UCX's {@code ucp_mem_h}. */
        final long registration;

        /** Refers to nothing if the id is CUDA's. */
        private final WeakReference<@Nullable Object> identity;

        private final BooleanSupplier alive;

        private boolean onDevice;
        private long id;
        private long base;
        private long size;
        private int users;

        /** Makes one that only serves to look for another. */
        private Entry() {
            registration = NONE;
            identity = new WeakReference<>(null);
            alive = () -> false;
        }

        private Entry(Entry key, Memory span, long registration) {
            this.registration = registration;
            Object owner = span.owner();
            onDevice = span.onDevice();
            identity = new WeakReference<>(identityOf(owner));
            if (owner instanceof DeviceRegion region) {
                alive = () -> region.allocation().exists(region.gpu().driver);
            } else {
                Predicate<Object> isAlive = owner instanceof Revocable segment
                        ? segment.isAlive()
                        : known -> !(known instanceof Memory allocation) || allocation.size() > 0;
                alive = () -> {
                    Object known = identity.get();
                    return known != null && isAlive.test(known);
                };
            }
            id = key.id;
            base = key.base;
            size = key.size;
        }

        /** Says that UCX has finished with the span. */
        void release() {
            users--;
        }

        /** Identity hashes repeat, whereas buffer ids do not. */
        private boolean belongsTo(@Nullable Object owner) {
            return identity.refersTo(identityOf(owner));
        }

        private static @Nullable Object identityOf(@Nullable Object owner) {
            return owner instanceof DeviceRegion ? null : owner instanceof Revocable segment ? segment.handle() : owner;
        }

        private long pinnedBytes() {
            return registration == NONE ? 0 : size;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Entry entry && id == entry.id && base == entry.base && size == entry.size;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(id);
        }
    }
}
