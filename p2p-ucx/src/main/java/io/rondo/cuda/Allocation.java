package io.rondo.cuda;

import io.rondo.memory.MemoryKind;

/**
 * What the driver says about the memory around an address.
 *
 * @param id never repeats within a process, though addresses do
 * @param kind managed memory counts as {@link MemoryKind#DEVICE}
 * @param context 0 for memory that belongs to none, such as that of a pool
 * @param exportable whether another process can map it
 */
public record Allocation(
        long id, long base, long size, MemoryKind kind, long context, int ordinal, boolean exportable) {

    boolean contains(long address) {
        return address >= base && address - base < size;
    }
}
