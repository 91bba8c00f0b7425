package io.rondo.tune;

import io.rondo.bench.Benchmark;
import io.rondo.bench.Insight;
import io.rondo.bench.Team;
import io.rondo.bench.buffer.Allocator;
import io.rondo.bench.buffer.Placement;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.selection.AlgorithmTable.SizeRange;
import io.rondo.collective.selection.Catalogue;
import io.rondo.config.Settings;
import io.rondo.inspect.Ucx;
import io.rondo.runtime.Rank;
import io.rondo.selection.MemoryPair;
import io.rondo.selection.PeerClass;
import io.rondo.selection.ProtocolTable;
import io.rondo.transport.ProcessTable;
import io.rondo.transport.TransportKind;
import io.rondo.transport.ucx.UcxSettings;
import io.rondo.usage.Refusal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The studies that a job can do, the same on every rank. Later ones build on the results of earlier ones. */
final class Agenda {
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

    private final Effort effort;
    private final MessagePattern pattern;
    private final ProcessTable processes = Insight.inside(Rank::processes);
    private final boolean gpus;
    private final List<Item> items = new ArrayList<>();

    /** A study, and the rank with which rank 0 does it. */
    record Item(Study study, int partner) {
        private boolean isAbout(String topic) {
            String words = " " + study.title().replace(",", "") + " ";
            return words.contains(" " + topic.toLowerCase(Locale.ROOT).replace(",", "") + " ");
        }
    }

    /** Collective. */
    Agenda(Team team, Effort effort, MessagePattern pattern) {
        this.pattern = pattern;
        this.effort = effort;
        boolean hasGpu = new Allocator(processes.localIndex(processes.rank()), processes.localSize()).hasGpu();
        this.gpus = team.max(hasGpu ? 0 : 1) == 0;
        for (TransportKind transport : List.of(TransportKind.SHM, TransportKind.UCX)) {
            int partner = (int) team.max(team.rank() == 0 ? farthestOver(transport) : 0);
            if (partner > 0) {
                PeerClass peers = PeerClass.of(transport, processes.nodeOf(partner) == processes.nodeOf(0));
                boolean direct = gpus && transport == TransportKind.UCX && team.max(Ucx.lacksCuda() ? 1 : 0) == 0;
                messageStudies(peers, direct).forEach(study -> items.add(new Item(study, partner)));
            }
        }
        boolean overUcx = farthestOver(TransportKind.UCX) > 0 || processes.nodeCount() > 1;
        COLLECTIVES.stream()
                .map(kind -> algorithmStudy(kind, overUcx))
                .filter(study -> study.algorithms().size() > 1)
                .forEach(study -> items.add(new Item(study, EVERYONE)));
    }

    /** The studies whose titles have one of these words or phrases; without any, all. */
    List<Item> about(List<String> topics) {
        for (String topic : topics) {
            if (items.stream().noneMatch(item -> item.isAbout(topic))) {
                String titles = items.stream().map(item -> item.study.title()).collect(Collectors.joining("; "));
                throw new Refusal("no study of this job is about '" + topic + "'; they are: " + titles);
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
                .filter(peer -> Insight.inside(rank -> rank.p2p().classOf(peer)).transport() == transport)
                .boxed()
                .max(Comparator.comparingInt(processes::nodeOf))
                .orElse(0);
    }

    private List<Study> messageStudies(PeerClass peers, boolean gpuDirect) {
        List<Study> studies = new ArrayList<>();
        if (gpuDirect) {
            studies.add(ValueStudy.gpuDirect(new Channel(peers, MemoryPair.DH), pattern, UcxSettings.GDR_READ));
            studies.add(ValueStudy.gpuDirect(new Channel(peers, MemoryPair.HD), pattern, UcxSettings.GDR_WRITE));
        }
        ProtocolTable defaults = Insight.inside(rank -> rank.p2p().table()).under(Settings.of(Map.of()));
        for (MemoryPair pair : MemoryPair.values()) {
            if (pair.involvesDevice() && !gpus) {
                continue;
            }
            Channel channel = new Channel(peers, pair);
            if (!pair.involvesDevice() || effort == Effort.FULL) {
                studies.add(ValueStudy.fragmentSize(channel, pattern));
            }
            studies.add(new ProtocolStudy(
                    channel, pattern.workloads(pair), effort.messageSizes(), channel.routeIn(defaults)));
        }
        return studies;
    }

    private AlgorithmStudy algorithmStudy(CollectiveKind kind, boolean overUcx) {
        String shape = "ranks=" + processes.size() + " nodes=" + processes.nodeCount() + " memory=host";
        List<String> usable = Catalogue.names(kind).stream()
                .filter(name -> explain(kind, AlgorithmStudy.forcing(kind, name, shape)).stream()
                        .allMatch(range -> range.algorithm().equals(name)))
                .toList();
        // Ranks that share no memory cannot tell that all have device buffers, which then follow the host's rules.
        List<Workload> workloads = Stream.of(Placement.ARRAY, Placement.DIRECT, Placement.DEVICE)
                .limit(kind.hasSize() ? (gpus && overUcx ? 3 : 2) : 1)
                .map(memory -> new Workload(Benchmark.valueOf(kind.name()), memory, memory))
                .toList();
        List<Long> sizes = kind.hasSize() ? effort.collectiveSizes(processes.size()) : List.of(0L);
        return new AlgorithmStudy(kind, shape, usable, explain(kind, Map.of()), workloads, sizes);
    }

    private static List<SizeRange> explain(CollectiveKind kind, Map<String, String> settings) {
        Trial.enforce(Trial.of(Map.of(), settings));
        return Insight.inside(rank -> rank.collectives().explain(kind, false));
    }
}
