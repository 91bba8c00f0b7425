package io.rondo.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.cuda.Device;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HardwareReportTest {
    private static final BitSet CORES_0_AND_1 = BitSet.valueOf(new long[] {0b11});
    private static final List<Device> GPUS = List.of(gpu(0, "0000:03:00.0"), gpu(1, "0000:81:00.0"));

    @Test
    void describesATwoSocketHost(@TempDir Path sys) throws IOException {
        write(sys.resolve("devices/system/node/node0"), "cpulist", "0-3", "distance", "10 21");
        write(sys.resolve("devices/system/node/node1"), "cpulist", "4-7", "distance", "21 10");
        attach(sys, "bus/pci/devices/0000:03:00.0", "pci0000:00/0000:00:01.0/0000:01:00.0/0000:03:00.0", 0);
        attach(sys, "class/infiniband/mlx5_0/device", "pci0000:00/0000:00:01.0/0000:01:00.0/0000:04:00.0", 0);
        attach(sys, "bus/pci/devices/0000:81:00.0", "pci0000:80/0000:80:01.0/0000:81:00.0", 1);
        Files.createDirectories(sys.resolve("class/net/lo"));
        HardwareReport hardware = new HardwareReport(new PciTopology(sys), GPUS);

        assertThat(hardware.inventory((gpu, peer) -> gpu == 0))
                .containsSubsequence(
                        "  PCIe bridges to the CPU: 2, NUMA node 0, next to CPUs 0-3",
                        "  peer access: GPU 1",
                        "  path to mlx5_0: a PCIe switch",
                        "  PCIe bridges to the CPU: 1, NUMA node 1, next to CPUs 4-7",
                        "  peer access: to no other GPU",
                        "  path to mlx5_0: the link between NUMA nodes");
        assertThat(hardware.distances(CORES_0_AND_1))
                .isEqualTo(
                        "; GPU 0 near (NUMA distance 10); GPU 1 far (NUMA distance 21); mlx5_0 near (NUMA distance 10)");
        assertThat(hardware.warning(5, CORES_0_AND_1, 0)).isEmpty();
        assertThat(hardware.warning(5, CORES_0_AND_1, 1))
                .contains("rank 5 is bound to CPUs 0-1, far from its GPU 1; bind it to some of CPUs 4-7");
    }

    @Test
    void warnsOfARankThatHasOnlyTheThreadsOfOneCore(@TempDir Path sys) throws IOException {
        write(sys.resolve("devices/system/cpu"), "online", "0-3");
        write(sys.resolve("devices/system/cpu/cpu0/topology"), "thread_siblings_list", "0,2");
        HardwareReport hardware = new HardwareReport(new PciTopology(sys), List.of());

        assertThat(hardware.bindingWarning("n1", BitSet.valueOf(new long[] {0b101}))
                        .orElseThrow())
                .contains("bound to one core", "--map-by slot:PE=2");
        assertThat(hardware.bindingWarning("n1", CORES_0_AND_1)).isEmpty();
        write(sys.resolve("devices/system/cpu"), "online", "0,2");
        assertThat(hardware.bindingWarning("n1", BitSet.valueOf(new long[] {0b101})))
                .isEmpty();
    }

    @Test
    void doesNotWarnWhereTheTopologyIsHidden(@TempDir Path sys) {
        HardwareReport hardware = new HardwareReport(new PciTopology(sys), GPUS);

        assertThat(hardware.warning(0, CORES_0_AND_1, 1)).isEmpty();
        assertThat(hardware.distances(CORES_0_AND_1)).contains("GPU 1 at an unknown distance");
        assertThat(hardware.inventory((gpu, peer) -> true)).contains("NICs: none visible");
    }

    private static Device gpu(int ordinal, String busId) {
        return new Device(ordinal, new UUID(0, ordinal), "Some GPU", busId, 1L << 30, false);
    }

    private static void attach(Path sys, String link, String route, int node) throws IOException {
        Path device = sys.resolve("devices").resolve(route);
        write(device, "numa_node", Integer.toString(node), "local_cpulist", node == 0 ? "0-3" : "4-7");
        Files.createDirectories(sys.resolve(link).getParent());
        Files.createSymbolicLink(sys.resolve(link), device);
    }

    private static void write(Path directory, String... namesAndTexts) throws IOException {
        Files.createDirectories(directory);
        for (int i = 0; i < namesAndTexts.length; i += 2) {
            Files.writeString(directory.resolve(namesAndTexts[i]), namesAndTexts[i + 1] + "\n");
        }
    }
}
