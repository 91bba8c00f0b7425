package io.rondo.inspect;

import io.rondo.bench.ControlComm;
import io.rondo.bench.RankAccess;
import io.rondo.cuda.Device;
import io.rondo.cuda.Driver;
import io.rondo.cuda.GpuPlacement;
import io.rondo.diagnostics.RondoException;
import io.rondo.network.Host;
import io.rondo.runtime.Rank;
import io.rondo.transport.ProcessTable;
import io.rondo.transport.TransportKind;
import io.rondo.transport.shm.ShmSettings;
import io.rondo.transport.ucx.UcxTransport;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What one rank finds out about its place. The first rank of a node also reports on the node. */
final class RankReport {
    final List<String> node = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();
    final String binding;

    private final ProcessTable processes = RankAccess.inside(Rank::processes);
    private final String host = processes.hostName(processes.rank);
    private final boolean reportsNode = processes.localIndex(processes.rank) == 0;
    private @Nullable Driver driver;
    private String whyNoGpu = "";

    /** Collective. */
    RankReport(ControlComm control) {
        List<Device> devices = findGpus();
        BitSet cores = Host.local().cores();
        HardwareReport hardware = new HardwareReport(new PciTopology(Path.of("/sys")), devices);
        List<String> wishes = control.allGather(Arrays.stream(GpuPlacement.wish(devices))
                .mapToObj(Long::toString)
                .collect(Collectors.joining(" ")));
        hardware.bindingWarning(host, cores).ifPresent(warnings::add);
        String gpu = "";
        if (!devices.isEmpty()) {
            int ordinal = ownGpu(wishes, devices);
            hardware.warning(processes.rank, cores, ordinal).ifPresent(warnings::add);
            gpu = "; takes GPU " + ordinal;
        }
        binding = "rank %d on %s: CPUs %s%s%s"
                .formatted(processes.rank, host, PciTopology.spell(cores), gpu, hardware.distances(cores));
        String singleCopy = trySingleCopy(control);
        if (reportsNode) {
            describeNode(hardware, singleCopy);
        }
    }

    private List<Device> findGpus() {
        try {
            driver = Driver.load();
            return driver.devices();
        } catch (RondoException e) {
            whyNoGpu = String.valueOf(e.getMessage());
            return List.of();
        }
    }

    /** As {@code LocalGpu.select} would choose. */
    private int ownGpu(List<String> wishes, List<Device> gpus) {
        int[] ranks = processes.machineRanks();
        long[] onMachine = Arrays.stream(ranks)
                .mapToObj(rank -> wishes.get(rank).split(" ", -1))
                .flatMap(Arrays::stream)
                .mapToLong(Long::parseLong)
                .toArray();
        return GpuPlacement.choose(onMachine, Arrays.binarySearch(ranks, processes.rank), gpus);
    }

    /** The lanes to the next rank that UCX reaches. Only a connection shows what UCX makes of its devices. */
    private List<String> lanes(Rank rank) {
        UcxTransport ucx = rank.ucx();
        for (int step = 1; ucx != null && step < processes.size(); step++) {
            int peer = (processes.rank + step) % processes.size();
            if (rank.p2p.classOf(peer).transport() == TransportKind.UCX) {
                if (ucx.bypassesRdma(peer)) {
                    warnings.add(host + " has an RDMA adapter, but UCX reaches " + processes.hostName(peer)
                            + " over TCP; check UCX_TLS, UCX_NET_DEVICES and RONDO_UCX_WAKEUP on both");
                }
                return List.of("  UCX lanes to rank %d on %s: %s"
                        .formatted(peer, processes.hostName(peer), ucx.describeLanes(peer)));
            }
        }
        return List.of();
    }

    private String trySingleCopy(ControlComm control) {
        int next = processes.localRank((processes.localIndex(processes.rank) + 1) % processes.localSize());
        int previous =
                processes.localRank(Math.floorMod(processes.localIndex(processes.rank) - 1, processes.localSize()));
        boolean allowed = RankAccess.inside(rank -> rank.settings().get(ShmSettings.SINGLE_COPY));
        boolean used = allowed && RankAccess.inside(rank -> rank.p2p.sharesMemoryWith(next));
        Optional<String> refusal =
                SingleCopyProbe.obstacle(control, used ? next : processes.rank, used ? previous : processes.rank);
        if (!used) {
            return "turned off by the settings";
        }
        refusal.ifPresent(cause -> warnings.add(host + " refuses single-copy transfers (" + cause
                + "), so get, put and split fall back to the pipeline; see kernel.yama.ptrace_scope, and in a"
                + " container CAP_SYS_PTRACE"));
        String works = next == processes.rank ? "works within a process; -np 2 tries it between two" : "works";
        return refusal.isPresent() ? "refused" : works;
    }

    private static String nvlinks(Driver cuda) {
        StringJoiner pairs = new StringJoiner(", ", "between GPUs ", "").setEmptyValue("none");
        for (int gpu = 0; gpu < cuda.devices().size(); gpu++) {
            for (int peer = gpu + 1; peer < cuda.devices().size(); peer++) {
                if (cuda.hasNvlink(gpu, peer)) {
                    pairs.add(gpu + "-" + peer);
                }
            }
        }
        return pairs.toString();
    }

    private void describeNode(HardwareReport hardware, String singleCopy) {
        Driver cuda = driver;
        List<String> ucx = UcxInfo.description();
        node.add("Node %s: %d rank(s), Linux %s"
                .formatted(host, processes.localSize(), System.getProperty("os.version")));
        node.add("  single copy: " + singleCopy);
        ucx.forEach(line -> node.add("  UCX " + line));
        node.addAll(RankAccess.inside(this::lanes));
        if (cuda == null) {
            node.add("  GPUs: none (" + whyNoGpu + ")");
        }
        hardware.inventory((gpu, peer) -> cuda != null && cuda.reachesPeer(gpu, peer))
                .forEach(line -> node.add("  " + line));
        if (cuda != null && cuda.devices().size() > 1) {
            node.add("  NVLink: " + nvlinks(cuda));
        }
        if (cuda != null && UcxInfo.lacksCuda(ucx)) {
            warnings.add("the UCX on " + host + " has no CUDA support, so device memory that is sent through UCX is"
                    + " staged through the host; install a UCX that was built with CUDA");
        }
        boolean usesUcx = RankAccess.inside(rank -> IntStream.range(0, processes.size())
                .anyMatch(peer -> rank.p2p.classOf(peer).transport() == TransportKind.UCX));
        if (!usesUcx && processes.size() > 1 && System.getenv("UCX_TLS") != null) {
            warnings.add(
                    "UCX_TLS has no effect on this job, whose ranks use Rondo's own shared memory; RONDO_TRANSPORTS=ucx sends their messages through UCX");
        }
        if (RankAccess.inside(Rank::isOversubscribed)) {
            warnings.add(host + " has more ranks (" + processes.machineRanks().length
                    + ") than they have cores or CPU quota, so they take turns"
                    + " and sleep while they wait; start fewer, or give them more cores");
        }
    }
}
