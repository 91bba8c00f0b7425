package io.rondo.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the text of OSU benchmarks, versions 5 to 7. A job's log will do: lines that are neither headers nor results
 * are passed over, and it may hold several runs.
 */
final class LogParser {
    private static final Pattern TITLE = Pattern.compile("# OSU \\S*MPI(\\S*) (.+?) Test\\b *(.*)");
    private static final Pattern SIDES = Pattern.compile("# Send Buffer on (\\w+) .*Receive Buffer on (\\w+) .*");
    private static final Pattern HEADINGS = Pattern.compile("# (Size|Avg Latency).*");
    private static final Pattern ROW = Pattern.compile("(?:(\\d{1,15})\\s+)?(\\d{1,15}\\.\\d+)(?:\\s.*)?");

    /** Two decimals are printed, and that is all the text tells about its noise. */
    private static final double ROUNDING = 0.005;

    /** The titles, less a final "Latency", that are not simply the command's name. */
    private static final Map<String, String> COMMANDS = Map.of(
            "bandwidth", "bw",
            "bi-directional bandwidth", "bibw",
            "multiple bandwidth / message rate", "mbw_mr",
            "multi", "multi_lat",
            "multi-threaded", "latency_mt",
            "broadcast", "bcast",
            "all-to-all", "alltoall",
            "all-to-allv", "alltoallv",
            "ring sendrecv", "sendrecv");

    private final List<BenchmarkRun> runs = new ArrayList<>();
    private final Map<Long, BenchmarkRun.Point> points = new TreeMap<>();
    private String benchmark = "";
    private String version = "";
    private String memory = "";
    private String metric = "";

    private LogParser() {}

    static List<BenchmarkRun> parse(String text) {
        LogParser reader = new LogParser();
        text.lines().map(String::strip).forEach(reader::read);
        reader.endRun();
        return reader.runs;
    }

    private void read(String line) {
        Matcher title = TITLE.matcher(line);
        Matcher sides = SIDES.matcher(line);
        Matcher row = ROW.matcher(line);
        if (title.matches()) {
            endRun();
            benchmark = command(title.group(2));
            version = title.group(3);
            memory = title.group(1).isEmpty() ? "host" : "device";
            metric = "";
        } else if (sides.matches()) {
            boolean same = sides.group(1).equals(sides.group(2));
            memory = (same ? sides.group(1) : sides.group(1) + "-" + sides.group(2)).toLowerCase(Locale.ROOT);
        } else if (HEADINGS.matcher(line).matches() && !benchmark.isEmpty()) {
            endRun();
            metric = line.replaceFirst("^# (Size\\s+)?", "").split("\\s{2,}|\\t", 2)[0];
        } else if (row.matches() && !metric.isEmpty() && (row.group(1) != null || benchmark.endsWith("barrier"))) {
            long size = row.group(1) == null ? 0 : Long.parseLong(row.group(1));
            long wrong = line.contains("Fail") ? 1 : 0;
            double value = Double.parseDouble(row.group(2));
            points.put(
                    size, new BenchmarkRun.Point(size, value, value > 0 ? ROUNDING / value : 0, "", wrong, Map.of()));
        }
    }

    private void endRun() {
        if (!points.isEmpty()) {
            runs.add(new BenchmarkRun(
                    benchmark, memory, 0, metric, Map.of("osu", version), List.copyOf(points.values())));
            points.clear();
        }
    }

    private static String command(String title) {
        String lower = title.toLowerCase(Locale.ROOT);
        String operation = lower.replaceAll("^non-blocking | personalized exchange| latency$", "");
        return (lower.startsWith("non-blocking") ? "osu_i" : "osu_") + COMMANDS.getOrDefault(operation, operation);
    }
}
