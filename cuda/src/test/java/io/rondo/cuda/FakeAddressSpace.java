package io.rondo.cuda;

import io.rondo.cuda.FakeGpus.Block;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the addresses of one {@link FakeProcess} mean to its GPUs. */
final class FakeAddressSpace {
    /** Beyond what a process can map, so the processor cannot touch device memory unnoticed. */
    private static final long FIRST_DEVICE_ADDRESS = 1L << 52;

    private static final long ALIGNMENT = 512;

    /** Where mapped memory lies in its owner's process. The driver holds one mapping of each such place. */
    record Origin(long context, long base) {}

    /** A range of addresses. Registered host memory has no block. */
    static final class Range {
        final Allocation allocation;
        final Memory bytes;
        final @Nullable Block block;

        /** Null unless it is another process's memory. */
        @Nullable
        Origin origin;

        int opens = 1;
        boolean syncMemops;

        Range(Allocation allocation, Memory bytes, @Nullable Block block) {
            this.allocation = allocation;
            this.bytes = bytes;
            this.block = block;
        }
    }

    private final FakeGpus gpus;
    private final TreeMap<Long, Range> ranges = new TreeMap<>();

    FakeAddressSpace(FakeGpus gpus) {
        this.gpus = gpus;
    }

    /** Device memory gets the lowest free address, so a freed one comes back at once. */
    Range add(MemoryKind kind, Memory bytes, @Nullable Block block, long context, int ordinal, boolean exportable) {
        long base = kind == MemoryKind.DEVICE ? lowestFree(bytes.size()) : bytes.address();
        Allocation allocation = new Allocation(
                gpus.newSerial(), base, bytes.size(), kind, context, 0, ordinal, exportable ? bytes.size() : 0);
        Range range = new Range(allocation, bytes, block);
        ranges.put(base, range);
        return range;
    }

    void remove(long base) {
        Range range = ranges.remove(base);
        if (range == null) {
            throw gpus.fault("nothing to free or close at " + Long.toHexString(base));
        }
        if (range.block != null) {
            range.block.freed |= range.origin == null;
            gpus.freedWhileMapped += range.origin == null && range.block.references > 1 ? 1 : 0;
            gpus.release(range.block);
        }
    }

    List<Range> all() {
        return List.copyOf(ranges.values());
    }

    @Nullable
    Range find(long address) {
        Map.Entry<Long, Range> entry = ranges.floorEntry(address);
        return entry != null && entry.getValue().allocation.overlaps(address, address + 1) ? entry.getValue() : null;
    }

    Range require(long address) {
        Range range = find(address);
        if (range == null) {
            throw gpus.fault("illegal address " + Long.toHexString(address));
        }
        return range;
    }

    /** The bytes that work in a context touches. */
    Memory reach(long context, long address, long bytes) {
        Range range = require(address);
        Allocation allocation = range.allocation;
        if (allocation.kind() == MemoryKind.DEVICE && allocation.context() != 0 && allocation.context() != context) {
            throw gpus.fault("memory of another context at " + Long.toHexString(address));
        }
        if (range.block != null && range.block.freed) {
            throw gpus.fault("a stale mapping at " + Long.toHexString(address));
        }
        return range.bytes.slice(address - allocation.base(), bytes);
    }

    /** As {@link #reach}, for a kernel that knows only the ranges from before a serial number. */
    Memory reachOlder(long context, long address, long bytes, long serial) {
        if (require(address).allocation.id() > serial) {
            throw gpus.fault("memory that was mapped after the launch at " + Long.toHexString(address));
        }
        return reach(context, address, bytes);
    }

    /** As {@link #reach}, for the driver's copies, which take any host memory too. */
    Memory reachOrHost(long context, long address, long bytes) {
        return address >= FIRST_DEVICE_ADDRESS
                ? reach(context, address, bytes)
                : new Memory().wrapAddress(MemoryKind.NATIVE, address, bytes, null);
    }

    private long lowestFree(long bytes) {
        long candidate = FIRST_DEVICE_ADDRESS;
        for (Range range : ranges.tailMap(FIRST_DEVICE_ADDRESS).values()) {
            if (range.allocation.base() - candidate >= bytes) {
                break;
            }
            candidate = (range.allocation.base() + range.allocation.size() + ALIGNMENT - 1) & -ALIGNMENT;
        }
        return candidate;
    }
}
