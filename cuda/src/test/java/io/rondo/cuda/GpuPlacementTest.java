package io.rondo.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GpuPlacementTest {
    @Test
    void ranksShareOutOnlyTheGpusThatTheyAllSee() {
        List<Device> pair = List.of(
                new Device(0, new UUID(1, 1), "a", "0000:01:00.0", 1, false),
                new Device(1, new UUID(2, 2), "b", "0000:02:00.0", 1, false));
        long[] twoContainersInTurns = {7, 0, 9, 0, 7, 0, 9, 0};

        assertThat(IntStream.range(0, 4).map(rank -> GpuPlacement.choose(twoContainersInTurns, rank, pair)))
                .containsExactly(0, 0, 1, 1);
        assertThat(GpuPlacement.wish(List.of(pair.get(1), pair.get(0)))).isEqualTo(GpuPlacement.wish(pair));
        assertThat(GpuPlacement.wish(pair.subList(0, 1))[0]).isNotEqualTo(GpuPlacement.wish(pair.subList(1, 2))[0]);
    }

    @Test
    void ranksThatAlternateBetweenSocketsGetTheGpusOfTheirOwn() {
        assertThat(GpuPlacement.assign(new long[] {0b0011, 0b1100, 0b0011, 0b1100}, 4))
                .containsExactly(0, 2, 1, 3);
    }

    @Test
    void aDistantIdleGpuIsBetterThanASharedOneButIsNotTakenFromItsNeighbour() {
        assertThat(GpuPlacement.assign(new long[] {0b001, 0b001, 0b010}, 3)).containsExactly(0, 2, 1);
    }

    @Test
    void moreRanksThanGpusShareThemEvenly() {
        assertThat(GpuPlacement.assign(new long[] {1, 1, 2, 2, 0}, 2)).containsExactly(0, 0, 1, 1, 0);
        assertThat(GpuPlacement.assign(new long[5], 2)).containsExactly(0, 1, 0, 1, 0);
    }

    @Test
    void ranksThatNumberTheGpusDifferentlyStillGetOneEach() {
        FakeGpus gpus = new FakeGpus(2, 0, 1);
        List<Device> first = gpus.process(0, 0, 1).devices();
        List<Device> second = gpus.process(1, 1, 0).devices();

        Device ofFirst = first.get(GpuPlacement.assign(new long[2], first)[0]);
        Device ofSecond = second.get(GpuPlacement.assign(new long[2], second)[1]);

        assertThat(ofFirst.uuid()).isNotEqualTo(ofSecond.uuid());
        assertThat(List.of(ofFirst.ordinal(), ofSecond.ordinal())).containsExactly(0, 0);
    }

    @Test
    void aGpuIsNearbyIfLinuxListsAProcessorOfOursBesideIt(@TempDir Path root) throws IOException {
        write(root.resolve("proc/self/status"), "Name:\tjava\nCpus_allowed_list:\t2,20-23\n");
        write(root.resolve("sys/bus/pci/devices/0000:00:00.0/local_cpulist"), "4-19,24\n");
        write(root.resolve("sys/bus/pci/devices/0000:01:00.0/local_cpulist"), "8-9,23-31\n");
        write(root.resolve("sys/bus/pci/devices/0000:02:00.0/local_cpulist"), "\n");
        List<Device> devices = new FakeGpus(4, 0, 1).process(0).devices();

        assertThat(GpuPlacement.nearby(devices, root)).isEqualTo(0b0010);
        assertThat(GpuPlacement.nearby(
                        new FakeGpus(4, 0, 1).process(0, 1, 2, 3, 0).devices(), root))
                .isEqualTo(0b0010);
    }

    private static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }
}
