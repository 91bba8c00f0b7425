package io.rondo.inspect;

import io.rondo.os.Processors;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Where a host's PCI devices sit, by {@code /sys}. Containers and virtual machines often hide it; then it is unknown. */
final class PciTopology {
    private static final String PCI_ADDRESS = "\\p{XDigit}+:\\p{XDigit}{2}:\\p{XDigit}{2}\\.\\d";

    private final Path sys;

    /**
     * A GPU or a network adapter.
     *
     * @param node its NUMA node, or -1
     * @param cores those that it is attached to
     * @param route the host bridge, the PCI bridges below it, and last the device
     */
    record Part(String name, int node, BitSet cores, List<String> route) {
        boolean isFarFrom(BitSet bound) {
            return !cores.isEmpty() && !bound.isEmpty() && !cores.intersects(bound);
        }

        String place() {
            return (route.isEmpty() ? "PCIe place unknown" : "PCIe bridges to the CPU: " + (route.size() - 2))
                    + (node < 0 ? ", NUMA node unknown" : ", NUMA node " + node)
                    + (cores.isEmpty() ? "" : ", next to CPUs " + spell(cores));
        }

        /** What traffic between two parts must cross. */
        String pathTo(Part other) {
            if (route.isEmpty() || other.route.isEmpty()) {
                return "unknown";
            }
            if (route.get(0).equals(other.route.get(0))) {
                return route.get(1).equals(other.route.get(1)) ? "a PCIe switch" : "the host bridge";
            }
            return node == other.node ? "two host bridges" : "the link between NUMA nodes";
        }
    }

    PciTopology(Path sys) {
        this.sys = sys;
    }

    Part pciDevice(String name, String busId) {
        return part(name, sys.resolve("bus/pci/devices").resolve(busId));
    }

    /** The RDMA and Ethernet adapters that are hardware. */
    List<Part> adapters() {
        List<Part> adapters = new ArrayList<>();
        for (String kind : List.of("class/infiniband", "class/net")) {
            for (String name : names(sys.resolve(kind))) {
                Path device = sys.resolve(kind).resolve(name).resolve("device");
                if (Files.exists(device)) {
                    adapters.add(part(name, device));
                }
            }
        }
        return adapters;
    }

    /** Near or far, with the NUMA distance from the nearest of the cores; 10 is local. */
    String distance(Part part, BitSet bound) {
        if (part.cores.isEmpty() || bound.isEmpty()) {
            return "at an unknown distance";
        }
        List<Integer> nodes = nodes();
        String[] distances = read(node(part.node).resolve("distance")).split(" ", -1);
        return IntStream.range(0, distances.length == nodes.size() ? nodes.size() : 0)
                .filter(i -> !distances[i].isEmpty() && coresOf(nodes.get(i)).intersects(bound))
                .mapToObj(i -> Integer.valueOf(distances[i]))
                .min(Integer::compare)
                .map(distance -> nearness(part, bound) + " (NUMA distance " + distance + ")")
                .orElse(nearness(part, bound));
    }

    /** Whether the CPUs are hardware threads of one core, on a host that has more cores. */
    boolean isOneCoreOfSeveral(BitSet bound) {
        Path cpus = sys.resolve("devices/system/cpu");
        BitSet core =
                Processors.listedIn(cpus.resolve("cpu" + bound.nextSetBit(0) + "/topology/thread_siblings_list"), "");
        return !bound.isEmpty()
                && (bound.cardinality() == 1 || bound.stream().allMatch(core::get))
                && Processors.listedIn(cpus.resolve("online"), "").cardinality() > Math.max(1, core.cardinality());
    }

    /** A set of numbers as Linux lists them: {@code 0-3,8}. */
    static String spell(BitSet numbers) {
        StringJoiner text = new StringJoiner(",").setEmptyValue("unknown");
        for (int first = numbers.nextSetBit(0); first >= 0; first = numbers.nextSetBit(numbers.nextClearBit(first))) {
            int last = numbers.nextClearBit(first) - 1;
            text.add(first == last ? Integer.toString(first) : first + "-" + last);
        }
        return text.toString();
    }

    private static String nearness(Part part, BitSet bound) {
        return part.isFarFrom(bound) ? "far" : "near";
    }

    private static Part part(String name, Path link) {
        List<String> route = new ArrayList<>();
        try {
            Path device = link.toRealPath();
            // A virtual adapter is a child of the PCI device that carries it.
            while (device != null && !device.toFile().getName().matches(PCI_ADDRESS)) {
                device = device.getParent();
            }
            if (device != null) {
                device.forEach(step -> route.add(step.toString()));
                route.removeIf(step -> !step.matches(PCI_ADDRESS + "|pci\\p{XDigit}+:.*"));
                String node = read(device.resolve("numa_node"));
                return new Part(
                        name,
                        node.matches("\\d+") ? Integer.parseInt(node) : -1,
                        Processors.listedIn(device.resolve("local_cpulist"), ""),
                        route.size() < 2 ? List.of() : route);
            }
        } catch (IOException e) {
            // Hidden, like a device that is not on PCI.
        }
        return new Part(name, -1, new BitSet(), List.of());
    }

    private List<Integer> nodes() {
        return names(sys.resolve("devices/system/node")).stream()
                .filter(name -> name.matches("node\\d+"))
                .map(name -> Integer.valueOf(name.substring("node".length())))
                .sorted()
                .toList();
    }

    private BitSet coresOf(int node) {
        return Processors.listedIn(node(node).resolve("cpulist"), "");
    }

    private Path node(int number) {
        return sys.resolve("devices/system/node/node" + number);
    }

    private static List<String> names(Path directory) {
        File[] files = directory.toFile().listFiles();
        return files == null
                ? List.of()
                : Arrays.stream(files).map(File::getName).sorted().toList();
    }

    private static String read(Path file) {
        try {
            return Files.readString(file).strip();
        } catch (IOException e) {
            return "";
        }
    }
}
