package io.rondo.tune;

import io.rondo.config.ByteSize;
import io.rondo.report.Figures;
import io.rondo.selection.Protocol;
import io.rondo.selection.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * How the settings in force fare against each forced protocol, on one class of messages.
 *
 * @param times of the settings in force, and then of the sweep's candidates
 */
record CheckReport(ProtocolSweep sweep, Route inForce, CandidateTimes times) {
    private static final double TOLERATED = 1.1;

    /** A table for each workload, and the conclusion. */
    List<String> lines() {
        List<String> lines = new ArrayList<>();
        for (int workload = 0; workload < sweep.workloads().size(); workload++) {
            lines.add(sweep.workloads().get(workload) + ", microseconds a message");
            lines.add(heading());
            for (int size = 0; size < times.sizes().size(); size++) {
                lines.add(row(workload, size));
            }
        }
        lines.addAll(conclusion());
        return lines;
    }

    private String heading() {
        StringBuilder heading = new StringBuilder("%5s %-9s%9s".formatted("size", "protocol", "in force"));
        for (Protocol protocol : sweep.protocols()) {
            heading.append("%10s".formatted(protocol));
        }
        return heading.append("  over the best").toString();
    }

    private String row(int workload, int size) {
        long bytes = times.sizes().get(size);
        StringBuilder row = new StringBuilder("%5s %-8s".formatted(ByteSize.format(bytes), inForce.protocolAt(bytes)));
        for (int candidate = 0; candidate < times.candidates(); candidate++) {
            row.append("%10s".formatted(Figures.value(times.time(candidate, workload, size))));
        }
        double best = forced().mapToDouble(candidate -> times.time(candidate, workload, size))
                .min()
                .orElseThrow();
        double loss = Math.min(times.time(0, workload, size), times.time(forcedAlike(size), workload, size)) / best;
        return row + "  " + Figures.ratio(loss) + (loss > TOLERATED ? " *" : "");
    }

    private List<String> conclusion() {
        IntPredicate loses = size -> lossInForce(size) > TOLERATED;
        IntPredicate isCompromise =
                size -> leastLoss(size) > TOLERATED && lossInForce(size) <= TOLERATED * leastLoss(size);
        String compromises = list(loses.and(isCompromise));
        String misses = list(loses.and(isCompromise.negate()));
        List<String> lines = new ArrayList<>(List.of("within 10%% of the best forced protocol at %d of %d sizes"
                .formatted(sizes().filter(loses.negate()).count(), sizes().count())));
        if (!compromises.isEmpty()) {
            lines.add("no protocol suits both workloads at " + compromises + "; tune with --workload for one of them");
        }
        if (!misses.isEmpty()) {
            lines.add("another protocol would do better at " + misses);
        }
        return lines;
    }

    private String list(IntPredicate which) {
        return sizes().filter(which)
                .mapToObj(size ->
                        ByteSize.format(times.sizes().get(size)) + " (" + Figures.ratio(lossInForce(size)) + ")")
                .collect(Collectors.joining(", "));
    }

    /** The protocol in force is timed twice. The gap between the two is noise, and no reason for advice. */
    private double lossInForce(int size) {
        return Math.min(loss(0, size), loss(forcedAlike(size), size));
    }

    /** The candidate that forces the protocol in force. */
    private int forcedAlike(int size) {
        return 1 + sweep.indexOf(inForce.protocolAt(times.sizes().get(size)));
    }

    private double leastLoss(int size) {
        return forced().mapToDouble(candidate -> loss(candidate, size)).min().orElseThrow();
    }

    private double loss(int candidate, int size) {
        return times.loss(candidate, 1, size);
    }

    private IntStream forced() {
        return IntStream.range(1, times.candidates());
    }

    private IntStream sizes() {
        return IntStream.range(0, times.sizes().size());
    }
}
