package io.rondo.cuda;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.MemoryKind;

/**
 * What the driver says about the memory around an address.
 *
 * @param id never repeats within a process, though addresses do
 * @param kind managed memory counts as {@link MemoryKind#DEVICE}
 * @param context 0 for memory that belongs to none, such as that of a pool
 * @param pool 0 for memory that is not from one
 * @param exportableBytes how many of its first bytes another process can map: for virtual memory at most one mapping's
 */
public record Allocation(
        long id, long base, long size, MemoryKind kind, long context, long pool, int ordinal, long exportableBytes) {

    /** The allocation that a user's address lies in; an error if there is none. */
    public static Allocation at(Driver driver, long address) {
        Allocation allocation = driver.describe(address);
        if (allocation == null) {
            throw ErrorClass.BUFFER.error(
                    "CUDA knows no memory at 0x%x: it was freed, or never allocated through CUDA", address);
        }
        return allocation;
    }

    /** A context in which kernels and copies reach this memory. */
    public long usableContext(Driver driver) {
        return context != 0 ? context : driver.primaryContext(ordinal);
    }

    /** False once it was freed, or its context destroyed. Its address may be another allocation's by then. */
    public boolean exists(Driver driver) {
        return driver.allocationId(base) == id;
    }

    /** Frees device memory, unless it is gone already. */
    public void free(Driver driver) {
        if (exists(driver)) {
            driver.free(context, base);
        }
    }

    /** The bytes from an offset after an address to the end; an error if the offset leads outside. */
    public long roomAfter(long address, long offset) {
        long skipped = address - base + offset;
        if (skipped < 0 || skipped > size) {
            throw ErrorClass.BUFFER.error("the pointer lies at offset %d of an allocation of %d bytes", skipped, size);
        }
        return size - skipped;
    }

    /** Whether it is from cuMemAlloc. Any other memory is exported, if at all, by a file descriptor. */
    public boolean hasIpcHandle() {
        return exportableBytes > 0 && context != 0;
    }

    public boolean overlaps(long start, long end) {
        return base < end && start < base + size;
    }

    /** Virtual memory reaches as far as its neighbours are mapped, which can change. */
    boolean hasFixedSize() {
        return (context | pool) != 0;
    }

    boolean holds(long wantedId, long address) {
        return id == wantedId && address >= base && address - base < size;
    }
}
