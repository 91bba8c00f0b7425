package io.rondo.bench;

import io.rondo.bench.buffer.BufferAllocator;
import io.rondo.bench.buffer.BufferKind;
import io.rondo.bench.loop.CollectiveOperation;
import io.rondo.usage.CommandException;
import io.rondo.usage.ParsedOptions;
import java.util.List;

/** Chooses the memory for a collective, the GPU's if every rank has one, and finds the sizes that fit it. */
final class BufferCapacity {
    /** The rest is left to the library. A reduction is also allowed a block of scratch space. */
    private static final double USABLE = 0.9;

    final BufferKind kind;
    private final BenchmarkOptions options;
    private final int ranks;
    private final long available;

    /** Collective. */
    BufferCapacity(Harness harness, ParsedOptions arguments, BenchmarkOptions options) {
        ControlComm control = harness.control();
        BufferAllocator allocator = harness.allocator();
        boolean onGpu = !arguments.has("memory") && control.min(allocator.hasGpu() ? 1 : 0) == 1;
        this.kind = CommonOptions.memory(arguments, onGpu ? BufferKind.DEVICE : BufferKind.ARRAY);
        this.options = options;
        this.ranks = control.size();
        this.available = (long) control.min(USABLE * control.allOrNone(() -> allocator.available(kind)));
    }

    /** The sizes that fit, at least one. */
    List<Long> fitting() {
        List<Long> sizes =
                options.sizes.stream().filter(size -> obstacle(size).isEmpty()).toList();
        if (sizes.isEmpty()) {
            throw new CommandException(shortfall());
        }
        return sizes;
    }

    /** Why the first size that does not fit does not. */
    String shortfall() {
        return options.sizes.stream()
                .map(this::obstacle)
                .filter(obstacle -> !obstacle.isEmpty())
                .findFirst()
                .orElse("");
    }

    private String obstacle(long block) {
        CollectiveOperation collective = options.benchmark.collective();
        long total = block * collective.blocks(ranks);
        int scratch = collective.reduces() ? 1 : 0;
        long needed = block * (collective.sendBlocks(ranks) + collective.receiveBlocks(ranks) + scratch);
        String size = "a size of " + BufferAllocator.inUnits(total);
        if (needed > available) {
            return "%s needs %s of %s memory on each rank, and %s is available"
                    .formatted(size, BufferAllocator.inUnits(needed), kind, BufferAllocator.inUnits(available));
        }
        if (total > BufferAllocator.largestBuffer(kind, options.element)) {
            return size + " is more than one buffer of " + kind + " memory can hold";
        }
        boolean countable = block / options.element.bytes() <= Integer.MAX_VALUE || !collective.reduces();
        return countable ? "" : size + " has more elements than the int that counts a reduction's";
    }
}
