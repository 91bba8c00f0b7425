package io.rondo.network;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.os.CpuQuota;
import io.rondo.transport.ProcessTable;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class JobLayoutTest {
    @Test
    void ranksInContainersCrowdTheirMachine() {
        JobLayout layout = JobLayout.of(
                List.of(host("a", "a1", 0b01), host("b", "b1", 0b01), host("a", "a2", 0b01), host("b", "b2", 0b10)));

        assertThat(IntStream.range(0, 4).mapToObj(layout::isCrowded)).containsExactly(true, false, true, false);
        assertThat(layout.processTable(2).machineRanks()).containsExactly(0, 2);
        assertThat(layout.processTable(2).localSize()).isEqualTo(1);
    }

    @Test
    void aQuotaCrowdsOnlyTheRanksThatShareIt() {
        CpuQuota pod = new CpuQuota("pod", 1.5);
        JobLayout layout = JobLayout.of(List.of(
                host("a", "a1", 0b001, new CpuQuota("first", 1), pod),
                host("a", "a2", 0b010, new CpuQuota("second", 1), pod),
                host("a", "a3", 0b100, new CpuQuota("third", 1)),
                host("b", "b1", 0b001, pod)));

        assertThat(IntStream.range(0, 4).mapToObj(layout::isCrowded)).containsExactly(true, true, false, false);
    }

    @Test
    void anyPlacementSurvivesTheWayFromRankZero() {
        Random random = new Random(9);
        List<Host> hosts = Stream.generate(() -> "m" + random.nextInt(30))
                .limit(200)
                .map(machine -> host(machine, machine + "-" + random.nextInt(3), 1L << random.nextInt(64)))
                .toList();

        JobLayout layout = JobLayout.decode(JobLayout.of(hosts).encode(), hosts.size());

        for (int rank = 0; rank < hosts.size(); rank++) {
            Host own = hosts.get(rank);
            ProcessTable table = layout.processTable(rank);
            int[] onMachine = IntStream.range(0, hosts.size())
                    .filter(peer -> hosts.get(peer).machine().equals(own.machine()))
                    .toArray();
            BitSet cores = new BitSet();
            IntStream.of(onMachine).forEach(peer -> cores.or(hosts.get(peer).cores()));
            assertThat(table.hostName(rank)).isEqualTo(own.name());
            assertThat(table.machineRanks()).isEqualTo(onMachine);
            assertThat(IntStream.range(0, hosts.size()))
                    .allMatch(peer ->
                            table.isLocal(peer) == hosts.get(peer).node().equals(own.node()));
            assertThat(layout.coresOfMachine(rank)).isEqualTo(cores);
            assertThat(layout.isCrowded(rank)).isEqualTo(cores.cardinality() < onMachine.length);
        }
    }

    private static Host host(String machine, String node, long cores, CpuQuota... quotas) {
        return new Host("name of " + node, machine, node, BitSet.valueOf(new long[] {cores}), List.of(quotas));
    }
}
