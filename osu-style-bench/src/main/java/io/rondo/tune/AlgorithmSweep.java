package io.rondo.tune;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.selection.AlgorithmTable.SizeRange;
import io.rondo.collective.selection.CollectiveSettings;
import io.rondo.config.ByteSize;
import io.rondo.tune.Crossovers.Range;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The algorithms of one collective, for jobs of one shape.
 *
 * @param shape the conditions of a rule that confine it to such jobs
 * @param algorithms those that can serve them
 * @param defaults what serves them without a setting
 */
record AlgorithmSweep(
        CollectiveKind kind,
        String shape,
        List<String> algorithms,
        List<SizeRange> defaults,
        List<Workload> workloads,
        List<Long> sizes)
        implements Sweep {

    /** How the shape of a sweep for device buffers ends. */
    static final String ON_DEVICE = "memory=device";

    private static final int DEFAULT = -1;

    static Map<String, String> forcing(CollectiveKind kind, String algorithm, String shape) {
        return Map.of(CollectiveSettings.algorithmFor(kind).key(), algorithm + " if " + shape);
    }

    @Override
    public String title() {
        return "algorithms of " + kind.label + (shape.endsWith(ON_DEVICE) ? " on device" : "");
    }

    @Override
    public List<String> keys() {
        return List.of(CollectiveSettings.algorithmFor(kind).key());
    }

    @Override
    public String merge(String key, String measured, String earlier) {
        Stream<String> kept =
                Stream.of(earlier.split(";", -1)).map(String::strip).filter(rule -> !rule.endsWith(" " + shape));
        return Stream.concat(Stream.of(measured), kept)
                .filter(rule -> !rule.isEmpty())
                .collect(Collectors.joining("; "));
    }

    @Override
    public List<Map<String, String>> candidates() {
        return algorithms.stream()
                .map(algorithm -> forcing(kind, algorithm, shape))
                .toList();
    }

    @Override
    public Map<String, String> decide(CandidateTimes times) {
        List<Long> measured = times.sizes();
        int[] winners = Crossovers.winners(times, size -> defaultAt(measured.get(size)), false);
        Arrays.setAll(winners, size -> winners[size] == defaultAt(measured.get(size)) ? DEFAULT : winners[size]);
        String rules = Crossovers.ranges(measured, winners).stream()
                .filter(range -> range.winner() != DEFAULT)
                .map(this::rule)
                .collect(Collectors.joining("; "));
        return rules.isEmpty()
                ? Map.of()
                : Map.of(CollectiveSettings.algorithmFor(kind).key(), rules);
    }

    private int defaultAt(long bytes) {
        return defaults.stream()
                .filter(range -> bytes <= range.toBytes())
                .map(range -> algorithms.indexOf(range.algorithm()))
                .findFirst()
                .orElseThrow();
    }

    private String rule(Range range) {
        String from = range.from() > 0 ? "bytes>=" + ByteSize.format(range.from()) + " " : "";
        String until = kind.hasSize() ? "bytes<" + ByteSize.format(range.until()) + " " : "";
        return algorithms.get(range.winner()) + " if " + from + until + shape;
    }
}
