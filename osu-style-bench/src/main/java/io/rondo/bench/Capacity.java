package io.rondo.bench;

import io.rondo.bench.buffer.Allocator;
import io.rondo.bench.buffer.Placement;
import io.rondo.bench.loop.Collective;
import io.rondo.usage.Arguments;
import io.rondo.usage.Refusal;
import java.util.List;

/** Chooses the memory for a collective, the GPU's if every rank has one, and finds the sizes that fit it. */
final class Capacity {
    /** The rest is left to the library. A reduction is also allowed a block of scratch space. */
    private static final double USABLE = 0.9;

    final Placement placement;
    private final Plan plan;
    private final int ranks;
    private final long available;

    /** Collective. */
    Capacity(Harness harness, Arguments arguments, Plan plan) {
        Team team = harness.team();
        Allocator allocator = harness.allocator();
        boolean onGpu = !arguments.has("memory") && team.min(allocator.hasGpu() ? 1 : 0) == 1;
        this.placement = CommonOptions.memory(arguments, onGpu ? Placement.DEVICE : Placement.ARRAY);
        this.plan = plan;
        this.ranks = team.size();
        this.available = (long) team.min(USABLE * team.together(() -> allocator.available(placement)));
    }

    /** The plan's sizes that fit, at least one. */
    List<Long> fitting() {
        List<Long> sizes =
                plan.sizes.stream().filter(size -> obstacle(size).isEmpty()).toList();
        if (sizes.isEmpty()) {
            throw new Refusal(shortfall());
        }
        return sizes;
    }

    /** Why the first size that does not fit does not. */
    String shortfall() {
        return plan.sizes.stream()
                .map(this::obstacle)
                .filter(obstacle -> !obstacle.isEmpty())
                .findFirst()
                .orElse("");
    }

    private String obstacle(long block) {
        Collective collective = plan.benchmark.collective();
        long total = block * collective.blocks(ranks);
        int scratch = collective.reduces() ? 1 : 0;
        long needed = block * (collective.sendBlocks(ranks) + collective.receiveBlocks(ranks) + scratch);
        String size = "a size of " + Allocator.inUnits(total);
        if (needed > available) {
            return "%s needs %s of %s memory on each rank, and %s is available"
                    .formatted(size, Allocator.inUnits(needed), placement, Allocator.inUnits(available));
        }
        if (total > Allocator.largestBuffer(placement, plan.element)) {
            return size + " is more than one buffer of " + placement + " memory can hold";
        }
        boolean countable = block / plan.element.bytes() <= Integer.MAX_VALUE || !collective.reduces();
        return countable ? "" : size + " has more elements than the int that counts a reduction's";
    }
}
