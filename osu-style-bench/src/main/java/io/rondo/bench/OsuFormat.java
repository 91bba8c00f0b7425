package io.rondo.bench;

import io.rondo.bench.BenchmarkKind.Family;
import io.rondo.bench.buffer.BufferKind;
import io.rondo.bench.loop.OverlapLoop.Phase;
import io.rondo.diagnostics.RondoVersion;
import java.util.ArrayList;
import java.util.List;

/** The output of the OSU Micro-Benchmarks 7.0, column for column, because people's scripts read it. */
final class OsuFormat implements ResultFormat {
    private static final int WIDTH = 18;

    private final BenchmarkOptions options;
    private final int ranks;
    private final Column metric;
    private final List<Column> columns = new ArrayList<>();

    OsuFormat(BenchmarkOptions options, int ranks, boolean full, boolean messageRate, List<Column> extras) {
        this.options = options;
        this.ranks = ranks;
        this.metric = chooseMetric();
        if (options.benchmark != BenchmarkKind.BARRIER) {
            columns.add(new Column("# Size", -10, Measurement::size));
        }
        columns.add(metric);
        if (options.benchmark == BenchmarkKind.MBW_MR && messageRate) {
            columns.add(new Column("Messages/s", WIDTH, this::messagesPerSecond));
        }
        if (options.benchmark.family() == Family.OVERLAP) {
            addOverlap(full);
        } else if (full) {
            addFull();
        }
        if (options.validate) {
            columns.add(new Column("Validation", WIDTH, result -> result.wrong() == 0 ? "Pass" : "Fail"));
        }
        columns.addAll(extras);
    }

    static String title(String test, boolean cuda) {
        return "# OSU MPI%s %s Test v7.0 (Rondo %s)".formatted(cuda ? "-CUDA" : "", test, RondoVersion.VERSION);
    }

    @Override
    public List<String> header() {
        BenchmarkKind benchmark = options.benchmark;
        boolean cuda = options.leaders == BufferKind.DEVICE || options.followers == BufferKind.DEVICE;
        List<String> lines = new ArrayList<>();
        if (!benchmark.family().isPairwise()) {
            lines.add("");
        } else if (benchmark == BenchmarkKind.LATENCY_MT) {
            lines.add("# Number of Sender threads: " + options.senderThreads);
            lines.add("# Number of Receiver threads: " + options.receiverThreads);
        }
        if (benchmark.verb == null) {
            lines.add(title(benchmark.title(), cuda));
        } else {
            lines.add(title(benchmark.title(), cuda).replace("MPI", benchmark.function()));
            lines.add("# Window creation: " + options.creation.function);
            lines.add("# Synchronization: " + options.sync.functions);
        }
        if (benchmark == BenchmarkKind.MBW_MR) {
            lines.add("# [ pairs: %s ] [ window size: %s ]".formatted(options.pairsAmong(ranks), options.window));
        }
        if (cuda && benchmark.family().isPairwise()) {
            lines.add(
                    "# Send Buffer on " + side(options.leaders) + " and Receive Buffer on " + side(options.followers));
        }
        if (benchmark.family() == Family.OVERLAP) {
            lines.addAll(List.of("# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait", ""));
        }
        lines.add(headings().stripLeading());
        return lines;
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public Column metric() {
        return metric;
    }

    private Column chooseMetric() {
        boolean alone = options.benchmark == BenchmarkKind.BARRIER;
        return switch (options.benchmark.family()) {
            case LATENCY -> new Column("Latency (us)", WIDTH, OsuFormat::mean);
            case COLLECTIVE -> new Column((alone ? "# " : "") + "Avg Latency(us)", alone ? 17 : WIDTH, OsuFormat::mean);
            case OVERLAP -> new Column("Overall(us)", WIDTH, OsuFormat::overall);
            case BANDWIDTH ->
                new Column(
                        options.benchmark == BenchmarkKind.MBW_MR ? "MB/s" : "Bandwidth (MB/s)",
                        WIDTH,
                        result -> result.size() * messagesPerSecond(result) / 1e6);
        };
    }

    private void addFull() {
        if (options.benchmark.family() != Family.BANDWIDTH) {
            columns.add(
                    new Column("Min Latency(us)", WIDTH, result -> result.time().min()));
            columns.add(
                    new Column("Max Latency(us)", WIDTH, result -> result.time().max()));
        }
        columns.add(new Column("Iterations", 12, Measurement::iterations));
    }

    private void addOverlap(boolean full) {
        addPhase("Compute(us)", Phase.COMPUTE);
        if (full) {
            addPhase("Coll. Init(us)", Phase.START);
            addPhase("MPI_Test(us)", Phase.TEST);
            addPhase("MPI_Wait(us)", Phase.WAIT);
        }
        columns.add(new Column("Pure Comm.(us)", WIDTH, OsuFormat::mean));
        if (full) {
            columns.add(
                    new Column("Min Comm.(us)", WIDTH, result -> result.time().min()));
            columns.add(
                    new Column("Max Comm.(us)", WIDTH, result -> result.time().max()));
        }
        columns.add(new Column(
                "Overlap(%)",
                WIDTH, result -> {
                    double exposed = overall(result) - result.overlap().get(Phase.COMPUTE.ordinal());
                    return Math.max(0, 100 - 100 * exposed / mean(result));
                }));
    }

    private void addPhase(String heading, Phase phase) {
        columns.add(new Column(heading, WIDTH, result -> result.overlap().get(phase.ordinal())));
    }

    private double messagesPerSecond(Measurement result) {
        int streams = options.benchmark.isBidirectional() ? 2 : options.pairsAmong(ranks);
        return 1e6 * streams * options.window / mean(result);
    }

    private static double mean(Measurement result) {
        return result.time().mean();
    }

    private static double overall(Measurement result) {
        return result.overlap().stream().mapToDouble(Double::doubleValue).sum();
    }

    private static String side(BufferKind kind) {
        return kind == BufferKind.DEVICE ? "DEVICE (D)" : "HOST (H)";
    }
}
