package io.rondo.inspect;

import io.rondo.bench.RankAccess;
import io.rondo.bench.buffer.BufferKind;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.selection.AlgorithmTable.SizeRange;
import io.rondo.collective.selection.Catalogue;
import io.rondo.collective.selection.CollectiveSettings;
import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.inspect.SelftestReport.Outcome;
import io.rondo.runtime.Rank;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpi.StreamComm;

/** The collectives of {@code rondo selftest}: each algorithm that can serve the whole job, on the host and on devices. */
final class CollectiveChecks {
    private final SelftestReport report;
    private final CheckedBuffers buffers;
    private final Duration time;
    private final Settings users = RankAccess.inside(Rank::settings);
    private final Intracomm world = MPI.COMM_WORLD;
    private final int rank = world.getRank();
    private final int size = world.getSize();

    /** Once the time is up, only the algorithms that the user's settings choose are tried. */
    CollectiveChecks(SelftestReport report, CheckedBuffers buffers, Duration time) {
        this.report = report;
        this.buffers = buffers;
        this.time = time;
    }

    void run() {
        Set<String> unfit = new TreeSet<>();
        Set<String> fit = new TreeSet<>();
        for (CollectiveKind kind : Catalogue.kinds()) {
            unfit.addAll(Catalogue.names(kind));
            fit.addAll(checkAlgorithms(kind, false));
            if (buffers.kinds().contains(BufferKind.DEVICE) && kind != CollectiveKind.BARRIER) {
                fit.addAll(checkAlgorithms(kind, true));
            }
        }
        checkNeighbors();
        unfit.removeAll(fit);
        if (!unfit.isEmpty()) {
            report.notTried("algorithms that cannot serve this job: " + String.join(", ", unfit));
        }
    }

    /** Returns those that could serve. */
    private List<String> checkAlgorithms(CollectiveKind kind, boolean onDevice) {
        Setting<?> setting = CollectiveSettings.algorithmFor(kind);
        String group = kind.label + (onDevice ? " in device memory" : " in host memory");
        List<String> inForce = chosen(kind, onDevice, users);
        List<String> fit = Catalogue.names(kind).stream()
                .filter(name -> chosen(kind, onDevice, Settings.of(forcing(setting.variable(), name)))
                        .contains(name))
                .toList();
        List<String> passed = new ArrayList<>();
        for (String name : fit) {
            Settings forced = report.forcing(forcing(setting.key(), name));
            if (!chosen(kind, onDevice, forced).contains(name)) {
                report.notTried("other algorithms of " + kind.label + ": "
                        + users.given(setting).origin() + " rules them out");
            } else if (!inForce.contains(name) && report.hasTaken(time)) {
                report.notTried("some algorithms that your settings do not choose: --time allows more");
            } else {
                Outcome outcome = report.check(
                        group + ", by " + name,
                        remedy(setting, name, fit),
                        forced,
                        () -> exercise(kind, name, onDevice));
                if (outcome == Outcome.PASSED) {
                    passed.add(name);
                } else if (outcome == Outcome.TOOK_ANOTHER_PATH) {
                    report.notTried(group + ", by " + name + ": another algorithm stood in");
                }
            }
        }
        if (!passed.isEmpty()) {
            report.passed(group + ": " + String.join(", ", passed));
        }
        return fit;
    }

    /** Returns whether the algorithm ran. */
    private boolean exercise(CollectiveKind kind, String algorithm, boolean onDevice) {
        long before = calls(kind, algorithm);
        int blocks = kind.gathers() || kind.scatters() || kind == CollectiveKind.REDUCE_SCATTER ? size : 1;
        int longest = Math.max(1, buffers.longest / blocks);
        int root = 0;
        for (BufferKind memory : onDevice ? List.of(BufferKind.DEVICE) : List.of(BufferKind.ARRAY, BufferKind.DIRECT)) {
            for (Mode mode : onDevice ? EnumSet.allOf(Mode.class) : EnumSet.range(Mode.BLOCKING, Mode.NONBLOCKING)) {
                for (int count :
                        new int[] {1, Math.min(257, longest), mode == Mode.NONBLOCKING ? longest : longest / 16 + 1}) {
                    root = (root + size / 2 + 1) % size;
                    check(kind, memory, count, root, mode);
                }
            }
        }
        return calls(kind, algorithm) > before;
    }

    private void check(CollectiveKind kind, BufferKind memory, int count, int root, Mode mode) {
        buffers.nextRound();
        boolean scatters = kind.scatters() || kind == CollectiveKind.REDUCE_SCATTER;
        int sent = scatters ? count * size : count;
        int room = kind.gathers() ? count * size : count;
        Object input = buffers.input(memory, sent, index -> buffers.value(rank, index));
        Object output = kind == CollectiveKind.BCAST && rank == root ? input : buffers.output(memory, room);
        boolean made = switch (mode) {
            case BLOCKING -> callBlocking(kind, input, output, count, root);
            case ENQUEUED -> enqueue(kind, input, output, count, root);
            case NONBLOCKING -> false;
        };
        if (!made) {
            start(kind, input, output, count, root).waitFor();
        }
        boolean receives =
                kind == CollectiveKind.EXSCAN ? rank > 0 : !kind.hasRoot() || kind.startsAtRoot() || rank == root;
        if (receives && kind != CollectiveKind.BARRIER) {
            String wrong = buffers.firstWrong(output, room, expected(kind, count, root));
            report.found(
                    wrong == null
                            ? null
                            : wrong + " in " + memory + " memory, "
                                    + mode.name().toLowerCase(Locale.ROOT));
        }
    }

    private IntUnaryOperator expected(CollectiveKind kind, int count, int root) {
        int own = rank * count;
        return switch (kind) {
            case BCAST -> index -> buffers.value(root, index);
            case SCATTER, SCATTERV -> index -> buffers.value(root, own + index);
            case ALLTOALL, ALLTOALLV -> index -> buffers.value(index / count, own + index % count);
            case REDUCE, ALLREDUCE -> index -> buffers.sum(size, index);
            case REDUCE_SCATTER -> index -> buffers.sum(size, own + index);
            case SCAN -> index -> buffers.sum(rank + 1, index);
            case EXSCAN -> index -> buffers.sum(rank, index);
            default -> index -> buffers.value(index / count, index % count);
        };
    }

    /** Makes the call, if its blocking form can take another path than the nonblocking one. */
    private boolean callBlocking(CollectiveKind kind, Object in, Object out, int count, int root) {
        switch (kind) {
            case BARRIER -> world.barrier();
            case BCAST -> world.bcast(out, count, MPI.INT, root);
            case ALLGATHER -> world.allGather(in, count, MPI.INT, out, count, MPI.INT);
            case ALLTOALL -> world.allToAll(in, count, MPI.INT, out, count, MPI.INT);
            case REDUCE -> world.reduce(in, out, count, MPI.INT, MPI.SUM, root);
            case ALLREDUCE -> world.allReduce(in, out, count, MPI.INT, MPI.SUM);
            default -> {
                return false;
            }
        }
        return true;
    }

    /** Makes the call on the default stream, if it has such a form. */
    private boolean enqueue(CollectiveKind kind, Object in, Object out, int count, int root) {
        StreamComm stream = world.on(0);
        switch (kind) {
            case BCAST -> stream.bcast(out, count, MPI.INT, root);
            case ALLGATHER -> stream.allGather(in, count, MPI.INT, out, count, MPI.INT);
            case ALLTOALL -> stream.allToAll(in, count, MPI.INT, out, count, MPI.INT);
            case REDUCE -> stream.reduce(in, out, count, MPI.INT, MPI.SUM, root);
            case ALLREDUCE -> stream.allReduce(in, out, count, MPI.INT, MPI.SUM);
            case REDUCE_SCATTER -> stream.reduceScatterBlock(in, out, count, MPI.INT, MPI.SUM);
            default -> {
                return false;
            }
        }
        stream.synchronize();
        return true;
    }

    private Request start(CollectiveKind kind, Object in, Object out, int count, int root) {
        int[] counts = IntStream.range(0, size).map(peer -> count).toArray();
        int[] starts = IntStream.range(0, size).map(peer -> peer * count).toArray();
        return switch (kind) {
            case BARRIER -> world.iBarrier();
            case BCAST -> world.iBcast(out, count, MPI.INT, root);
            case GATHER -> world.iGather(in, count, MPI.INT, out, count, MPI.INT, root);
            case GATHERV -> world.iGatherv(in, count, MPI.INT, out, counts, starts, MPI.INT, root);
            case SCATTER -> world.iScatter(in, count, MPI.INT, out, count, MPI.INT, root);
            case SCATTERV -> world.iScatterv(in, counts, starts, MPI.INT, out, count, MPI.INT, root);
            case ALLGATHER -> world.iAllGather(in, count, MPI.INT, out, count, MPI.INT);
            case ALLGATHERV -> world.iAllGatherv(in, count, MPI.INT, out, counts, starts, MPI.INT);
            case ALLTOALL -> world.iAllToAll(in, count, MPI.INT, out, count, MPI.INT);
            case ALLTOALLV -> world.iAllToAllv(in, counts, starts, MPI.INT, out, counts, starts, MPI.INT);
            case REDUCE -> world.iReduce(in, out, count, MPI.INT, MPI.SUM, root);
            case ALLREDUCE -> world.iAllReduce(in, out, count, MPI.INT, MPI.SUM);
            case REDUCE_SCATTER -> world.iReduceScatterBlock(in, out, count, MPI.INT, MPI.SUM);
            case SCAN -> world.iScan(in, out, count, MPI.INT, MPI.SUM);
            default -> world.iExScan(in, out, count, MPI.INT, MPI.SUM);
        };
    }

    /** On a line of all ranks. They have one algorithm, and no setting. */
    private void checkNeighbors() {
        String path = "neighbor_allgather and neighbor_alltoall";
        Outcome outcome = report.check(path, "", users, () -> {
            Intracomm line = world.createCart(new int[] {size}, new boolean[] {false}, false);
            for (BufferKind memory : buffers.kinds()) {
                checkNeighbors(line, memory, false);
                checkNeighbors(line, memory, true);
            }
            line.free();
            return true;
        });
        if (outcome == Outcome.PASSED) {
            report.passed(path);
        }
    }

    private void checkNeighbors(Intracomm line, BufferKind memory, boolean allToAll) {
        int count = 1021;
        buffers.nextRound();
        Object input = buffers.input(memory, 2 * count, index -> buffers.value(rank, index));
        Object output = buffers.output(memory, 2 * count);
        if (allToAll) {
            line.neighborAllToAll(input, count, MPI.INT, output, count, MPI.INT);
        } else {
            line.neighborAllGather(input, count, MPI.INT, output, count, MPI.INT);
        }
        report.found(buffers.firstWrong(output, 2 * count, index -> {
            int peer = index < count ? rank - 1 : rank + 1;
            int place = index % count + (allToAll && peer < rank ? count : 0);
            return peer < 0 || peer == size ? CheckedBuffers.UNTOUCHED : buffers.value(peer, place);
        }));
    }

    /** Only for the whole job, so that the parts of an algorithm are chosen as they always are. */
    private Map<String, String> forcing(String name, String algorithm) {
        return Map.of(name, algorithm + " if ranks=" + size);
    }

    /** The algorithms that some settings choose for any size. */
    private List<String> chosen(CollectiveKind kind, boolean onDevice, Settings settings) {
        SelftestReport.enforce(settings);
        List<SizeRange> ranges = RankAccess.inside(inside -> inside.collectives.explain(kind, onDevice));
        SelftestReport.enforce(users);
        return ranges.stream().map(SizeRange::algorithm).toList();
    }

    private static String remedy(Setting<?> setting, String algorithm, List<String> fit) {
        if (algorithm.equals(Catalogue.NCCL.label)) {
            return "RONDO_NCCL=0";
        }
        return fit.stream()
                .filter(other -> !other.equals(algorithm))
                .map(other -> setting.variable() + "=" + other)
                .findFirst()
                .orElse("");
    }

    private static long calls(CollectiveKind kind, String algorithm) {
        return RankAccess.inside(inside -> inside.collectives.usage()).stream()
                .filter(usage -> (usage.name + " ").startsWith(kind.label + " " + algorithm + " "))
                .mapToLong(usage -> usage.calls)
                .sum();
    }

    private enum Mode {
        BLOCKING,
        NONBLOCKING,
        ENQUEUED
    }
}
