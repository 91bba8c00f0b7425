package io.rondo.transport.cudaipc;

import io.rondo.config.ByteSize;
import io.rondo.cuda.GpuContext;
import io.rondo.diagnostics.Notices;
import io.rondo.transport.JobContext;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The allocations of other ranks that one context has mapped. Opening one costs as much as dozens of messages, so they
 * are kept. They are found by the allocation's id, which never repeats, so none can be mistaken for a later allocation
 * at the same address. But a mapping keeps freed memory alive, so those that no copy needs are bounded.
 */
final class MappingCache {
    private final GpuContext gpu;
    private final Runnable releaseEnded;
    private final Notices notices;
    private final int mostEntries;
    private final long mostIdleBytes;
    private final Map<Mapping, Mapping> entries = new HashMap<>();
    private final Mapping wanted = new Mapping();
    private long uses;
    private int idleEntries;
    private long idleBytes;

    /** Takes the way to release the mappings of copies whose end this rank has not noticed yet. */
    MappingCache(JobContext job, GpuContext gpu, Runnable releaseEnded) {
        this.gpu = gpu;
        this.releaseEnded = releaseEnded;
        this.notices = job.notices();
        this.mostEntries = job.settings().get(IpcSettings.MAPPINGS);
        this.mostIdleBytes = job.settings().get(IpcSettings.MAPPED_BYTES).orElse(shareOfMemory(job, gpu));
    }

    /** Maps the allocation of a key until {@link #release}; null if it cannot be opened. */
    @Nullable
    Mapping acquire(IpcKey key) {
        Mapping mapping = entries.get(wanted.of(key));
        if (mapping == null) {
            mapping = open(key);
        }
        mapping.lastUse = ++uses;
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

    /** An eighth, or less where the caches of all ranks on the GPU would together keep more than half of it. */
    private static long shareOfMemory(JobContext job, GpuContext gpu) {
        int gpus = gpu.driver().devices().size();
        int ranksPerGpu = (job.processes().localSize() + gpus - 1) / gpus;
        return gpu.device().totalBytes() / Math.max(8, 2 * ranksPerGpu);
    }

    private Mapping open(IpcKey key) {
        Mapping mapping = new Mapping().of(key);
        // A rank that we copied for may have seen the end first, and given the memory's addresses to this allocation.
        releaseEnded.run();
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
        while (isOverfull()) {
            Mapping oldest = entries.keySet().stream()
                    .filter(mapping -> mapping.users == 0)
                    .min(Comparator.comparingLong(mapping -> mapping.lastUse))
                    .orElseThrow();
            entries.remove(oldest);
            unmap(oldest);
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
