package io.rondo.bench;

import io.rondo.bench.buffer.Placement;
import io.rondo.bench.loop.Overlap.Phase;
import io.rondo.diagnostics.RondoVersion;
import java.util.ArrayList;
import java.util.List;

/** The output of the OSU Micro-Benchmarks 7.0, column for column, because people's scripts read it. */
final class OsuLayout implements Layout {
    private static final int WIDTH = 18;

    private final Plan plan;
    private final int ranks;
    private final Column metric;
    private final List<Column> columns = new ArrayList<>();

    OsuLayout(Plan plan, int ranks, boolean full, boolean messageRate, List<Column> extras) {
        this.plan = plan;
        this.ranks = ranks;
        this.metric = chooseMetric();
        if (plan.benchmark != Benchmark.BARRIER) {
            columns.add(new Column("# Size", -10, Measurement::size));
        }
        columns.add(metric);
        if (plan.benchmark == Benchmark.MBW_MR && messageRate) {
            columns.add(new Column("Messages/s", WIDTH, this::messagesPerSecond));
        }
        if (plan.benchmark.family() == Family.OVERLAP) {
            addOverlap(full);
        } else if (full) {
            addFull();
        }
        if (plan.validate) {
            columns.add(new Column("Validation", WIDTH, result -> result.wrong() == 0 ? "Pass" : "Fail"));
        }
        columns.addAll(extras);
    }

    static String title(String test, boolean cuda) {
        return "# OSU MPI%s %s Test v7.0 (Rondo %s)".formatted(cuda ? "-CUDA" : "", test, RondoVersion.VERSION);
    }

    @Override
    public List<String> header() {
        Benchmark benchmark = plan.benchmark;
        boolean cuda = plan.leaders == Placement.DEVICE || plan.followers == Placement.DEVICE;
        List<String> lines = new ArrayList<>();
        if (!benchmark.family().isPairwise()) {
            lines.add("");
        } else if (benchmark == Benchmark.LATENCY_MT) {
            lines.add("# Number of Sender threads: " + plan.senderThreads);
            lines.add("# Number of Receiver threads: " + plan.receiverThreads);
        }
        lines.add(title(benchmark.title(), cuda));
        if (benchmark == Benchmark.MBW_MR) {
            lines.add("# [ pairs: %s ] [ window size: %s ]".formatted(plan.pairsAmong(ranks), plan.window));
        }
        if (cuda && benchmark.family().isPairwise()) {
            lines.add("# Send Buffer on " + side(plan.leaders) + " and Receive Buffer on " + side(plan.followers));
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
        boolean alone = plan.benchmark == Benchmark.BARRIER;
        return switch (plan.benchmark.family()) {
            case LATENCY -> new Column("Latency (us)", WIDTH, OsuLayout::mean);
            case COLLECTIVE -> new Column((alone ? "# " : "") + "Avg Latency(us)", alone ? 17 : WIDTH, OsuLayout::mean);
            case OVERLAP -> new Column("Overall(us)", WIDTH, OsuLayout::overall);
            case BANDWIDTH ->
                new Column(
                        plan.benchmark == Benchmark.MBW_MR ? "MB/s" : "Bandwidth (MB/s)",
                        WIDTH,
                        result -> result.size() * messagesPerSecond(result) / 1e6);
        };
    }

    private void addFull() {
        if (plan.benchmark.family() != Family.BANDWIDTH) {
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
        columns.add(new Column("Pure Comm.(us)", WIDTH, OsuLayout::mean));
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
        int streams = plan.benchmark == Benchmark.BIBW ? 2 : plan.pairsAmong(ranks);
        return 1e6 * streams * plan.window / mean(result);
    }

    private static double mean(Measurement result) {
        return result.time().mean();
    }

    private static double overall(Measurement result) {
        return result.overlap().stream().mapToDouble(Double::doubleValue).sum();
    }

    private static String side(Placement placement) {
        return placement == Placement.DEVICE ? "DEVICE (D)" : "HOST (H)";
    }
}
