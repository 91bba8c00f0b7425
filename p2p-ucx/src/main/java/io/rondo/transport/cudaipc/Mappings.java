package io.rondo.transport.cudaipc;

import io.rondo.config.ByteSize;
import io.rondo.cuda.Gpu;
import io.rondo.diagnostics.Notices;
import io.rondo.transport.Site;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The allocations of other ranks that one context has mapped. Opening one costs as much as dozens of messages, so they
 * are kept. They are found by the allocation's id, which never repeats, so none can be mistaken for a later allocation
 * at the same address. But a mapping keeps freed memory alive, so those that no copy needs are bounded.
 */
final class Mappings {
    private final Gpu gpu;
    private final Notices notices;
    private final int mostEntries;
    private final long mostIdleBytes;

    /** The least recently used comes first. */
    private final Map<Mapping, Mapping> entries = new LinkedHashMap<>(64, 0.75f, true);

    private final Mapping wanted = new Mapping();
    private int idleEntries;
    private long idleBytes;

    Mappings(Site site, Gpu gpu) {
        this.gpu = gpu;
        this.notices = site.notices();
        this.mostEntries = site.settings().get(IpcSettings.MAPPINGS);
        this.mostIdleBytes = site.settings()
                .get(IpcSettings.MAPPED_BYTES)
                .orElse(gpu.device().totalBytes() / 8);
    }

    /** Maps the allocation of a key until {@link #release}; null if it cannot be opened. */
    @Nullable
    Mapping acquire(Key key) {
        Mapping mapping = entries.get(wanted.of(key));
        if (mapping == null) {
            mapping = open(key);
        }
        if (!mapping.isOpen()) {
            trim();
            return null;
        }
        if (mapping.users++ == 0) {
            countAsIdle(mapping, -1);
        }
        return mapping;
    }

    void release(Mapping mapping) {
        if (--mapping.users == 0) {
            countAsIdle(mapping, 1);
            if (mapping.stale || mapping.size > mostIdleBytes) {
                entries.remove(mapping);
                unmap(mapping);
            }
            trim();
        }
    }

    void close() {
        entries.keySet().forEach(this::unmap);
        entries.clear();
    }

    private Mapping open(Key key) {
        Mapping mapping = new Mapping().of(key);
        drop(mapping::overlaps);
        mapping.address = gpu.driver().open(gpu.context(), key.handle());
        if (!mapping.isOpen()) {
            // The driver may still hold an older mapping of the same block, or have run out of room for more.
            drop(other -> other.isOpen() && other.users == 0);
            mapping.address = gpu.driver().open(gpu.context(), key.handle());
        }
        mention(mapping);
        entries.put(mapping, mapping);
        countAsIdle(mapping, 1);
        return mapping;
    }

    private void mention(Mapping mapping) {
        if (!mapping.isOpen()) {
            notices.sayOnce(
                    "cuda_ipc.open",
                    "cannot map the GPU memory of rank " + mapping.rank + ": "
                            + gpu.driver().explain(mapping.address)
                            + "; such messages go through host memory, which is slower. Is its GPU hidden by"
                            + " CUDA_VISIBLE_DEVICES or without peer access, or does a rank use several contexts?");
        } else if (mapping.size > mostIdleBytes && mostIdleBytes > 0) {
            notices.sayOnce(
                    "cuda_ipc.large",
                    "an allocation of " + ByteSize.format(mapping.size) + " on rank " + mapping.rank
                            + " is mapped anew for each message; a larger " + IpcSettings.MAPPED_BYTES.variable()
                            + " would keep it mapped");
        }
    }

    /** Unmaps the chosen ones, now or when their copies end. */
    private void drop(Predicate<Mapping> chosen) {
        for (Iterator<Mapping> all = entries.keySet().iterator(); all.hasNext(); ) {
            Mapping mapping = all.next();
            mapping.stale |= chosen.test(mapping);
            if (mapping.stale && mapping.users == 0) {
                all.remove();
                unmap(mapping);
            }
        }
    }

    private void trim() {
        if (isOverfull()) {
            drop(mapping -> mapping.users == 0 && isOverfull());
        }
    }

    private boolean isOverfull() {
        return idleEntries > mostEntries || idleBytes > mostIdleBytes;
    }

    private void countAsIdle(Mapping mapping, int sign) {
        idleEntries += sign;
        idleBytes += mapping.isOpen() ? sign * mapping.size : 0;
    }

    private void unmap(Mapping mapping) {
        countAsIdle(mapping, -1);
        if (mapping.isOpen() && gpu.isAlive()) {
            gpu.driver().close(gpu.context(), mapping.address);
        }
    }
}
