package io.rondo.inspect;

import io.rondo.cuda.Device;
import io.rondo.inspect.PciTopology.Part;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The GPUs and network adapters that a rank sees, in words. */
final class HardwareReport {
    private final PciTopology topology;
    private final List<Device> devices;
    private final List<Part> gpus;
    private final List<Part> adapters;

    HardwareReport(PciTopology topology, List<Device> devices) {
        this.topology = topology;
        this.devices = devices;
        this.gpus = devices.stream()
                .map(device -> topology.pciDevice("GPU " + device.ordinal(), device.busId()))
                .toList();
        this.adapters = topology.adapters();
    }

    /** A few lines for each part. {@code reachesPeer} takes the ordinals of two GPUs. */
    List<String> inventory(BiPredicate<Integer, Integer> reachesPeer) {
        List<String> lines = new ArrayList<>();
        for (Device device : devices) {
            Part gpu = gpus.get(device.ordinal());
            String peers = devices.stream()
                    .filter(other -> !other.equals(device) && reachesPeer.test(device.ordinal(), other.ordinal()))
                    .map(other -> "GPU " + other.ordinal())
                    .collect(Collectors.joining(", "));
            lines.add("%s: %s, %d MiB, at %s"
                    .formatted(gpu.name(), device.name(), device.totalBytes() >> 20, device.busId()));
            lines.add("  " + gpu.place());
            lines.add("  peer access: " + (peers.isEmpty() ? "to no other GPU" : peers));
            lines.add("  MPS: " + (device.underMps() ? "on" : "off"));
            adapters.forEach(adapter -> lines.add("  path to " + adapter.name() + ": " + gpu.pathTo(adapter)));
        }
        adapters.forEach(adapter -> lines.add("NIC " + adapter.name() + ": " + adapter.place()));
        if (adapters.isEmpty()) {
            lines.add("NICs: none visible");
        }
        return lines;
    }

    /** How far each part is from a rank's cores, each after a semicolon. */
    String distances(BitSet cores) {
        return Stream.concat(gpus.stream(), adapters.stream())
                .map(part -> "; " + part.name() + " " + topology.distance(part, cores))
                .collect(Collectors.joining());
    }

    /** What to tell a rank that is bound far from the GPU that it would use. */
    Optional<String> warning(int rank, BitSet cores, int ordinal) {
        Part gpu = gpus.get(ordinal);
        return gpu.isFarFrom(cores)
                ? Optional.of("rank %d is bound to CPUs %s, far from its %s; bind it to some of CPUs %s"
                        .formatted(rank, PciTopology.spell(cores), gpu.name(), PciTopology.spell(gpu.cores())))
                : Optional.empty();
    }

    /** The same for all ranks of a host, so that it is printed once. */
    Optional<String> bindingWarning(String host, BitSet cores) {
        return topology.isOneCoreOfSeveral(cores)
                ? Optional.of(
                        "a rank on " + host
                                + " is bound to one core, which its JIT compiler, garbage collector and other threads must share; if cores are spare, widen the binding with mpirun --map-by slot:PE=2 or --bind-to none, or srun --cpus-per-task=2")
                : Optional.empty();
    }
}
