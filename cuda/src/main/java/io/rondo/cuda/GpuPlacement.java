package io.rondo.cuda;

import io.rondo.os.Processors;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Gives the ranks of a machine their GPUs: as evenly as possible, and within that the ones next to their processors. Ranks
 * may number the same GPUs differently, so among themselves they name each by its <em>place</em> in the order of the bus.
 */
public final class GpuPlacement {
    private static final String ALLOWED = "Cpus_allowed_list:";

    private GpuPlacement() {}

    /** A bit for each place whose GPU is attached to a processor that this process may run on. */
    public static long nearby(List<Device> devices) {
        return nearby(devices, Path.of("/"));
    }

    /** What a rank tells the others of its machine for {@link #choose}: which GPUs it sees, and which are near it. */
    public static long[] wish(List<Device> devices) {
        long seen = byPlace(devices).stream()
                .map(gpu -> gpu.uuid().toString())
                .toList()
                .hashCode();
        return new long[] {seen, nearby(devices)};
    }

    /**
     * The ordinal of one rank's GPU. Containers may each be given GPUs of their own, so they are dealt among the ranks that
     * see the same ones.
     *
     * @param wishes the {@link #wish} of each rank of the machine, end to end
     */
    public static int choose(long[] wishes, int own, List<Device> devices) {
        int[] rivals = IntStream.range(0, wishes.length / 2)
                .filter(rank -> wishes[2 * rank] == wishes[2 * own])
                .toArray();
        long[] nearby =
                Arrays.stream(rivals).mapToLong(rank -> wishes[2 * rank + 1]).toArray();
        return assign(nearby, devices)[Arrays.binarySearch(rivals, own)];
    }

    /** The ordinal, in this process, of each rank's GPU, given each rank's {@link #nearby}. */
    public static int[] assign(long[] nearby, List<Device> devices) {
        List<Device> byPlace = byPlace(devices);
        return Arrays.stream(assign(nearby, devices.size()))
                .map(place -> byPlace.get(place).ordinal())
                .toArray();
    }

    /** The place of each rank's GPU. */
    static int[] assign(long[] nearby, int gpus) {
        int[] places = new int[nearby.length];
        Arrays.fill(places, -1);
        long all = gpus >= Long.SIZE ? -1 : (1L << gpus) - 1;
        for (int left = nearby.length; left > 0; left -= Long.bitCount(all)) {
            long free = deal(places, nearby, all, true);
            deal(places, nearby, free, false);
        }
        return places;
    }

    static long nearby(List<Device> devices, Path root) {
        BitSet allowed = Processors.listedIn(root.resolve("proc/self/status"), ALLOWED);
        long nearby = 0;
        List<Device> byPlace = byPlace(devices);
        for (int place = 0; place < byPlace.size(); place++) {
            Path attached =
                    root.resolve("sys/bus/pci/devices/" + byPlace.get(place).busId() + "/local_cpulist");
            if (Processors.listedIn(attached, "").intersects(allowed)) {
                nearby |= 1L << place;
            }
        }
        return nearby;
    }

    private static List<Device> byPlace(List<Device> devices) {
        return devices.stream()
                .sorted(Comparator.comparing(Device::busId).thenComparing(Device::uuid))
                .toList();
    }

    /** Gives each free GPU to at most one rank that has none, and returns those left over. */
    private static long deal(int[] places, long[] nearby, long gpus, boolean onlyNearby) {
        long free = gpus;
        for (int rank = 0; rank < places.length; rank++) {
            long choice = Long.lowestOneBit(onlyNearby ? free & nearby[rank] : free);
            if (places[rank] < 0 && choice != 0) {
                places[rank] = Long.numberOfTrailingZeros(choice);
                free &= ~choice;
            }
        }
        return free;
    }
}
