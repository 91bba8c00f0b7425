package io.rondo.rma;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The buffers that this rank has attached to a dynamic window. Java has no addresses, so each gets displacements of its own.
 * None is used twice, and a gap follows each buffer: an access that overruns one, or comes after it was detached, fails.
 */
final class Attachments {
    private static final int GAP = 64;

    private final RegionTable table;
    private final NavigableMap<Long, Attached> byDisplacement = new TreeMap<>();
    private final NavigableMap<Long, Attached> listed = new TreeMap<>();

    /** By array, or null for memory with an address; then by where they begin. */
    private final IdentityHashMap<@Nullable Object, NavigableMap<Long, Attached>> byPlace = new IdentityHashMap<>();

    private long next;

    record Attached(long displacement, Memory memory) {
        boolean holds(long place) {
            return place >= displacement && place - displacement < memory.size();
        }
    }

    Attachments(RegionTable table) {
        this.table = table;
    }

    /** Attaches memory that is not empty, and returns its displacement. */
    long attach(Memory memory) {
        NavigableMap<Long, Attached> neighbours = byPlace.computeIfAbsent(memory.array(), array -> new TreeMap<>());
        Map.Entry<Long, Attached> before = neighbours.lowerEntry(placeOf(memory) + memory.size());
        if (before != null && before.getKey() + before.getValue().memory.size() > placeOf(memory)) {
            throw ErrorClass.RMA_ATTACH.error("the buffer overlaps one that is attached already");
        }
        Attached region = new Attached(next, memory);
        next = (next + memory.size() + 2 * GAP - 1) & -GAP;
        neighbours.put(placeOf(memory), region);
        byDisplacement.put(region.displacement, region);
        if (Window.isAddressable(memory) && listed.size() < RegionTable.MOST_REGIONS) {
            listed.put(region.displacement, region);
        }
        table.publish(listed.values(), hasUnlisted());
        return region.displacement;
    }

    /** Detaches the buffer that begins at a displacement, and returns it; null if there is none. */
    @Nullable
    Attached detach(long displacement) {
        Attached region = byDisplacement.remove(displacement);
        if (region == null) {
            return null;
        }
        byPlace.computeIfPresent(region.memory.array(), (array, neighbours) -> {
            neighbours.remove(placeOf(region.memory));
            return neighbours.isEmpty() ? null : neighbours;
        });
        listed.remove(displacement);
        table.publish(listed.values(), hasUnlisted());
        return region;
    }

    /** The displacement of the first byte of a span; negative unless that lies in an attached buffer. */
    long displacementOf(Memory memory) {
        NavigableMap<Long, Attached> neighbours = byPlace.get(memory.array());
        Map.Entry<Long, Attached> found = neighbours == null ? null : neighbours.floorEntry(placeOf(memory));
        long skipped = found == null ? 0 : placeOf(memory) - found.getKey();
        return found != null && skipped < found.getValue().memory.size() ? found.getValue().displacement + skipped : -1;
    }

    /** The last buffer that begins at or before a displacement. */
    @Nullable
    Attached at(long displacement) {
        Map.Entry<Long, Attached> found = byDisplacement.floorEntry(displacement);
        return found == null ? null : found.getValue();
    }

    /** Whether the ranks of the node reach some buffer only by messages. */
    boolean hasUnlisted() {
        return listed.size() < byDisplacement.size();
    }

    private static long placeOf(Memory memory) {
        return memory.kind() == MemoryKind.HEAP ? memory.locate(0, 0) : memory.address();
    }
}
