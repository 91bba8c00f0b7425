package io.rondo.tune;

import io.rondo.bench.BenchmarkKind;
import io.rondo.bench.ControlComm;
import io.rondo.bench.RankAccess;
import io.rondo.bench.buffer.BufferAllocator;
import io.rondo.bench.buffer.BufferKind;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.selection.AlgorithmTable.SizeRange;
import io.rondo.collective.selection.Catalogue;
import io.rondo.config.Settings;
import io.rondo.inspect.NcclInfo;
import io.rondo.inspect.UcxInfo;
import io.rondo.runtime.Rank;
import io.rondo.selection.MemoryPair;
import io.rondo.selection.PeerClass;
import io.rondo.selection.ProtocolTable;
import io.rondo.transport.ProcessTable;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ucx.UcxSettings;
import io.rondo.usage.CommandException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The sweeps that a job can do, the same on every rank. Later ones build on the results of earlier ones. */
final class SweepList {
    /** In place of a partner: all ranks take part. */
    static final int EVERYONE = -1;

    private static final List<CollectiveKind> COLLECTIVES = List.of(
            CollectiveKind.ALLREDUCE,
            CollectiveKind.BCAST,
            CollectiveKind.BARRIER,
            CollectiveKind.REDUCE,
            CollectiveKind.ALLTOALL,
            CollectiveKind.ALLGATHER,
            CollectiveKind.REDUCE_SCATTER,
            CollectiveKind.GATHER,
            CollectiveKind.SCATTER);

    private final TuningEffort effort;
    private final MessagePattern pattern;
    private final ProcessTable processes = RankAccess.inside(Rank::processes);
    private final boolean gpus;
    private final List<Item> items = new ArrayList<>();

    /** A sweep, and the rank with which rank 0 does it. */
    record Item(Sweep sweep, int partner) {
        private boolean isAbout(String topic) {
            String words = " " + sweep.title().replace(",", "") + " ";
            return words.contains(" " + topic.toLowerCase(Locale.ROOT).replace(",", "") + " ");
        }
    }

    /** Collective. */
    SweepList(ControlComm control, TuningEffort effort, MessagePattern pattern) {
        this.pattern = pattern;
        this.effort = effort;
        int[] onMachine = processes.machineRanks();
        boolean hasGpu = new BufferAllocator(Arrays.binarySearch(onMachine, processes.rank), onMachine.length).hasGpu();
        this.gpus = control.max(hasGpu ? 0 : 1) == 0;
        for (TransportKind transport : List.of(TransportKind.SHM, TransportKind.UCX)) {
            int partner = (int) control.max(control.rank() == 0 ? farthestOver(transport) : 0);
            if (partner > 0) {
                PeerClass peers = PeerClass.of(transport, processes.nodeOf(partner) == processes.nodeOf(0));
                boolean direct =
                        gpus && transport == TransportKind.UCX && control.max(UcxInfo.lacksCuda() ? 1 : 0) == 0;
                messageSweeps(peers, direct).forEach(sweep -> items.add(new Item(sweep, partner)));
            }
        }
        boolean overUcx = farthestOver(TransportKind.UCX) > 0 || processes.nodeCount > 1;
        boolean nccl = gpus && NcclInfo.onChosenGpus().usable();
        // Without NCCL, device buffers on ranks that share no memory follow the host's rules.
        boolean devicesFollow = gpus && overUcx && !nccl;
        Stream.concat(
                        COLLECTIVES.stream().map(kind -> hostSweep(kind, devicesFollow)),
                        COLLECTIVES.stream()
                                .filter(kind -> nccl && Catalogue.of(kind).contains(Catalogue.NCCL))
                                .map(kind -> algorithmSweep(kind, true, List.of(BufferKind.DEVICE))))
                .filter(sweep -> sweep.algorithms().size() > 1)
                .forEach(sweep -> items.add(new Item(sweep, EVERYONE)));
    }

    /** The sweeps whose titles have one of these words or phrases; without any, all. */
    List<Item> about(List<String> topics) {
        for (String topic : topics) {
            if (items.stream().noneMatch(item -> item.isAbout(topic))) {
                String titles = items.stream().map(item -> item.sweep.title()).collect(Collectors.joining("; "));
                throw new CommandException("no sweep of this job is about '" + topic + "'; they are: " + titles);
            }
        }
        return items.stream()
                .filter(item -> topics.isEmpty() || topics.stream().anyMatch(item::isAbout))
                .toList();
    }

    boolean coversGpus() {
        return gpus;
    }

    /** The first rank of the last node that a transport reaches; 0 if it reaches none. */
    private int farthestOver(TransportKind transport) {
        return IntStream.range(1, processes.size())
                .filter(peer ->
                        RankAccess.inside(rank -> rank.p2p.classOf(peer)).transport() == transport)
                .boxed()
                .max(Comparator.comparingInt(processes::nodeOf))
                .orElse(0);
    }

    private List<Sweep> messageSweeps(PeerClass peers, boolean gpuDirect) {
        List<Sweep> sweeps = new ArrayList<>();
        if (gpuDirect) {
            sweeps.add(ValueSweep.gpuDirect(new MessageClass(peers, MemoryPair.DH), pattern, UcxSettings.GDR_READ));
            sweeps.add(ValueSweep.gpuDirect(new MessageClass(peers, MemoryPair.HD), pattern, UcxSettings.GDR_WRITE));
        }
        ProtocolTable defaults = new ProtocolTable(Settings.of(Map.of()));
        for (MemoryPair pair : MemoryPair.values()) {
            if (pair.involvesDevice() && !gpus) {
                continue;
            }
            MessageClass messages = new MessageClass(peers, pair);
            if (!pair.involvesDevice() || effort == TuningEffort.FULL) {
                sweeps.add(ValueSweep.fragmentSize(messages, pattern));
            }
            sweeps.add(new ProtocolSweep(
                    messages, pattern.workloads(pair), effort.messageSizes(), messages.routeIn(defaults)));
        }
        return sweeps;
    }

    private AlgorithmSweep hostSweep(CollectiveKind kind, boolean withDevices) {
        List<BufferKind> memories = List.of(BufferKind.ARRAY, BufferKind.DIRECT, BufferKind.DEVICE);
        return algorithmSweep(kind, false, memories.subList(0, kind.hasSize() ? (withDevices ? 3 : 2) : 1));
    }

    private AlgorithmSweep algorithmSweep(CollectiveKind kind, boolean onDevice, List<BufferKind> memories) {
        String shape = "ranks=" + processes.size() + " nodes=" + processes.nodeCount + " "
                + (onDevice ? AlgorithmSweep.ON_DEVICE : "memory=host");
        List<String> usable = Catalogue.names(kind).stream()
                .filter(name -> explain(kind, onDevice, AlgorithmSweep.forcing(kind, name, shape)).stream()
                        .allMatch(range -> range.algorithm().equals(name)))
                .toList();
        List<Workload> workloads = memories.stream()
                .map(memory -> new Workload(BenchmarkKind.valueOf(kind.name()), memory, memory))
                .toList();
        List<Long> sizes = kind.hasSize() ? effort.collectiveSizes(processes.size()) : List.of(0L);
        return new AlgorithmSweep(kind, shape, usable, explain(kind, onDevice, Map.of()), workloads, sizes);
    }

    private static List<SizeRange> explain(CollectiveKind kind, boolean onDevice, Map<String, String> settings) {
        CandidateSettings.enforce(CandidateSettings.of(Map.of(), settings));
        return RankAccess.inside(rank -> rank.collectives.explain(kind, onDevice));
    }
}
