package io.rondo.inspect;

import io.rondo.bench.ControlComm;
import io.rondo.bench.RankAccess;
import io.rondo.bench.buffer.BufferKind;
import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.inspect.SelftestReport.Outcome;
import io.rondo.memory.MemoryKind;
import io.rondo.network.Network;
import io.rondo.protocol.Flow;
import io.rondo.runtime.Rank;
import io.rondo.selection.MemoryPair;
import io.rondo.selection.PeerClass;
import io.rondo.selection.Protocol;
import io.rondo.selection.ProtocolTable;
import io.rondo.selection.Route;
import io.rondo.selection.SelectionSettings;
import io.rondo.transport.ProcessTable;
import io.rondo.transport.TransportKind;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.Request;
import mpi.StreamComm;

/**
 * The messages of {@code rondo selftest}. For each class of peers the ranks form rings, so that every rank sends and
 * receives, and try each protocol between each two kinds of memory.
 */
final class MessageChecks {
    static final String UCX_REMEDY = "other adapters in UCX_NET_DEVICES, or UCX_TLS=tcp";

    /** In ints: part of a cache line, one frame, a few, and many. */
    private final int[] allCounts;

    private final SelftestReport report;
    private final ControlComm control;
    private final CheckedBuffers buffers;
    private final ProcessTable processes = RankAccess.inside(Rank::processes);
    private final List<TransportKind> transports =
            RankAccess.inside(Rank::settings).get(Network.TRANSPORTS);

    MessageChecks(SelftestReport report, ControlComm control, CheckedBuffers buffers) {
        this.report = report;
        this.control = control;
        this.buffers = buffers;
        allCounts = new int[] {1, 1021, buffers.longest / 16 | 1, buffers.longest};
    }

    void run() {
        PeerClass onNode = transports.contains(TransportKind.SHM) ? PeerClass.SHM : PeerClass.UCX_SAME_NODE;
        check(PeerClass.SELF, List.of(processes.rank));
        if (processes.nodeCount < processes.size()) {
            check(onNode, ranks().filter(processes::isLocal).boxed().toList());
        } else {
            report.notTried("messages within a node: no node has two ranks");
        }
        if (processes.nodeCount > 1) {
            // The first ranks of all nodes form a ring, the second ones another, and so on.
            int place = processes.localIndex(processes.rank);
            check(
                    PeerClass.UCX_OTHER_NODE,
                    ranks().filter(peer -> processes.localIndex(peer) == place)
                            .boxed()
                            .sorted(Comparator.comparingInt(processes::nodeOf))
                            .toList());
        } else {
            report.notTried("messages between nodes: the job has one node");
        }
    }

    private void check(PeerClass peers, List<Integer> members) {
        int place = members.indexOf(processes.rank);
        Ring ring = members.size() == 1 && peers != PeerClass.SELF
                ? new Ring(peers, MPI.PROC_NULL, MPI.PROC_NULL)
                : new Ring(
                        peers,
                        members.get((place + 1) % members.size()),
                        members.get(Math.floorMod(place - 1, members.size())));
        for (Protocol protocol : Protocol.values()) {
            // Over UCX, and with a device, split acts as get.
            if (protocol != Protocol.SPLIT || peers == PeerClass.SHM) {
                check(ring, protocol, false);
            }
            if (buffers.kinds().contains(BufferKind.DEVICE) && protocol != Protocol.SPLIT) {
                check(ring, protocol, true);
            }
        }
        if (buffers.kinds().contains(BufferKind.DEVICE) && !report.hasFailed()) {
            String path = "messages " + ExplainTool.describe(peers) + ", enqueued on a stream";
            String remedy = "the ordinary calls in place of comm.on(stream)";
            if (report.check(path, remedy, report.forcing(Map.of()), () -> exchangeEnqueued(ring)) == Outcome.PASSED) {
                report.passed(path);
            }
        }
        if (processes.rank == 0 && peers.transport() == TransportKind.UCX && ring.next != MPI.PROC_NULL) {
            String lanes =
                    RankAccess.inside(rank -> Objects.requireNonNull(rank.ucx()).describeLanes(ring.next));
            report.say("        UCX lanes to " + report.name(ring.next) + ": " + lanes);
        }
    }

    /** Goes through the pairs of memories that involve a device, or those that do not, up to the first failure. */
    private void check(Ring ring, Protocol protocol, boolean withDevice) {
        String path = "messages " + ExplainTool.describe(ring.peers) + ", by " + protocol;
        String group = path + (withDevice ? ", with device memory" : ", in host memory");
        Settings forced = report.forcing(forcing(protocol));
        ProtocolTable table = new ProtocolTable(forced);
        ProtocolTable withoutUsers = new ProtocolTable(Settings.of(Map.of()).withTuning(forced.tuning()));
        String obstacle = null;
        int passed = 0;
        for (BufferKind from : buffers.kinds()) {
            for (BufferKind to : buffers.kinds()) {
                MemoryPair pair = MemoryPair.of(memoryOf(from), to == BufferKind.DEVICE);
                if (pair.involvesDevice() != withDevice
                        || withoutUsers.route(ring.peers, pair).protocolAt(1) != protocol) {
                    continue;
                }
                int[] counts = countsTaking(protocol, table.route(ring.peers, pair));
                if (counts.length == 0) {
                    obstacle = "your settings rule it out";
                    continue;
                }
                Outcome outcome = report.check(
                        path + ", " + from + " to " + to,
                        remedy(ring.peers, protocol, withDevice),
                        forced,
                        () -> exchange(ring, protocol, from, to, counts));
                if (outcome == Outcome.FAILED) {
                    return;
                }
                passed += outcome == Outcome.PASSED ? 1 : 0;
                obstacle = "it is turned off or refused here, and another protocol stands in";
            }
        }
        if (passed > 0) {
            report.passed(group + ": " + passed + " pair(s) of memories");
        } else if (obstacle != null) {
            report.notTried(group + ": " + obstacle);
        }
    }

    /** Ranks may differ in their settings, and must not differ in their messages. */
    private int[] countsTaking(Protocol protocol, Route route) {
        int own = IntStream.range(0, allCounts.length)
                .map(index -> route.protocolAt((long) allCounts[index] * Integer.BYTES) == protocol ? 1 << index : 0)
                .sum();
        int chosen = (int) control.max(own);
        return IntStream.range(0, allCounts.length)
                .filter(index -> (chosen >> index & 1) != 0)
                .map(index -> allCounts[index])
                .toArray();
    }

    /** Returns whether the protocol carried any of it. */
    private boolean exchange(Ring ring, Protocol protocol, BufferKind from, BufferKind to, int[] counts) {
        long before = received(ring, protocol);
        for (int count : counts) {
            exchange(ring, from, to, count, 1, 1, true);
            if (count < buffers.longest) {
                exchange(ring, from, to, count, 1, 1, false);
            }
            if (count < buffers.longest && isInFrames(protocol)) {
                exchange(ring, from, to, count, 2, 1, true);
                exchange(ring, from, to, count, 1, 2, false);
            }
        }
        return received(ring, protocol) > before;
    }

    /** A stride of 2 leaves a gap after each int. One side blocks, and the other does not. */
    private void exchange(
            Ring ring,
            BufferKind from,
            BufferKind to,
            int count,
            int sendStride,
            int receiveStride,
            boolean sendBlocks) {
        Comm world = MPI.COMM_WORLD;
        buffers.nextRound();
        Object input = buffers.input(from, count * sendStride, spread(processes.rank, sendStride));
        Object output = buffers.output(to, count * receiveStride);
        Datatype sent = typeOf(count, sendStride);
        Datatype received = typeOf(count, receiveStride);
        int sendCount = sendStride == 1 ? count : 1;
        int receiveCount = receiveStride == 1 ? count : 1;
        if (sendBlocks) {
            Request receive = world.iRecv(output, receiveCount, received, ring.previous, 0);
            world.send(input, sendCount, sent, ring.next, 0);
            receive.waitFor();
        } else {
            Request send = world.iSend(input, sendCount, sent, ring.next, 0);
            world.recv(output, receiveCount, received, ring.previous, 0);
            send.waitFor();
        }
        if (sendStride + receiveStride > 2) {
            (sendStride > 1 ? sent : received).free();
        }
        checkReceived(ring, output, count, receiveStride, sendStride + receiveStride > 2 ? " with gaps" : "");
    }

    private boolean exchangeEnqueued(Ring ring) {
        StreamComm stream = MPI.COMM_WORLD.on(0);
        for (int count : allCounts) {
            buffers.nextRound();
            Object input = buffers.input(BufferKind.DEVICE, count, spread(processes.rank, 1));
            Object output = buffers.output(BufferKind.DEVICE, count);
            stream.sendRecv(input, count, MPI.INT, ring.next, 0, output, count, MPI.INT, ring.previous, 0);
            stream.synchronize();
            checkReceived(ring, output, count, 1, "");
        }
        return true;
    }

    private void checkReceived(Ring ring, Object output, int count, int stride, String form) {
        if (ring.previous != MPI.PROC_NULL) {
            String wrong = buffers.firstWrong(output, count * stride, spread(ring.previous, stride));
            report.found(wrong == null ? null : wrong + " in a message" + form + " from " + report.name(ring.previous));
        }
    }

    private IntUnaryOperator spread(int sender, int stride) {
        return stride == 1
                ? index -> buffers.value(sender, index)
                : index -> index % stride == 0 ? buffers.value(sender, index / stride) : CheckedBuffers.UNTOUCHED;
    }

    private static Datatype typeOf(int count, int stride) {
        if (stride == 1) {
            return MPI.INT;
        }
        Datatype vector = Datatype.createVector(count, 1, stride, MPI.INT);
        vector.commit();
        return vector;
    }

    private static long received(Ring ring, Protocol protocol) {
        return RankAccess.inside(rank -> rank.p2p.flows()).stream()
                .filter(flow -> flow.peer() == ring.previous && !flow.sent() && flow.protocol() == protocol)
                .mapToLong(Flow::messages)
                .sum();
    }

    /** All forms of the two settings, since a tuning file may hold narrow ones. */
    private static Map<String, String> forcing(Protocol protocol) {
        Map<String, String> choices = new HashMap<>();
        for (Setting<?> setting : SelectionSettings.all()) {
            if (setting.key().startsWith("rndv.thresh")) {
                choices.put(setting.key(), protocol == Protocol.EAGER ? "inf" : "0");
            } else if (setting.key().startsWith("rndv.scheme") && protocol != Protocol.EAGER) {
                choices.put(setting.key(), protocol.toString());
            }
        }
        return choices;
    }

    private String remedy(PeerClass peers, Protocol protocol, boolean withDevice) {
        if (isInFrames(protocol)) {
            String instead = protocol == Protocol.EAGER ? "RONDO_RNDV_THRESH=0" : "RONDO_RNDV_THRESH=inf";
            return switch (peers) {
                case SELF -> instead;
                case SHM -> withDevice ? instead : "RONDO_TRANSPORTS=cuda_ipc,ucx";
                default -> withDevice ? instead : UCX_REMEDY;
            };
        } else if (withDevice && peers.isLocal() && transports.contains(TransportKind.CUDA_IPC)) {
            return "RONDO_TRANSPORTS=" + (transports.contains(TransportKind.SHM) ? "shm,ucx" : "ucx");
        }
        return switch (peers) {
            case SELF -> "RONDO_RNDV_SCHEME=pipeline";
            case SHM -> "RONDO_SHM_SINGLE_COPY=0";
            default ->
                withDevice
                        ? "RONDO_GDR_READ=0 RONDO_GDR_WRITE=0"
                        : "RONDO_RNDV_SCHEME_UCX=pipeline; RONDO_UCX_REGISTRATION_CACHE=0 may be enough";
        };
    }

    private static boolean isInFrames(Protocol protocol) {
        return protocol == Protocol.EAGER || protocol == Protocol.PIPELINE;
    }

    private static MemoryKind memoryOf(BufferKind kind) {
        return kind == BufferKind.DEVICE
                ? MemoryKind.DEVICE
                : kind == BufferKind.ARRAY ? MemoryKind.HEAP : MemoryKind.NATIVE;
    }

    private IntStream ranks() {
        return IntStream.range(0, processes.size());
    }

    /** The ranks that this one sends to and receives from; {@code PROC_NULL} if it has no peer of the class. */
    private record Ring(PeerClass peers, int next, int previous) {}
}
