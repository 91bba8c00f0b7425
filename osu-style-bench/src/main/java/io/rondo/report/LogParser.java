package io.rondo.report;

import io.rondo.report.BenchmarkRun.Point;
import io.rondo.usage.CommandException;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tables of OSU's benchmarks, of nccl-tests and of Rondo's own in a job's log, as text or as CSV. Other lines
 * are passed over.
 *
 * <p>Launchers and log collectors put a rank, a host or a time before each line. Whatever stands before a table's
 * headings is taken for such a prefix, and text of the same shape is removed from the rows.
 */
final class LogParser {
    private static final int LONGEST_LINE = 2000;

    private static final Pattern COLOUR = Pattern.compile("\\e\\[[\\d;?]*+[A-Za-z]");

    /** What mpirun --tag-output writes, also within a line that was printed in parts. */
    private static final Pattern RANK_TAG = Pattern.compile("(?:\\[[^\\[\\]]*+])?<std(?:out|err)>:");

    private static final Pattern NCCL_DEBUG = Pattern.compile("[A-Za-z][\\w.-]{0,63}+:\\d++:\\d++ \\[\\d++] NCCL ");
    private static final Pattern OSU_TITLE = Pattern.compile("# OSU (.+?)(?: Test\\b *(.*))?$");
    private static final Pattern ACCELERATOR = Pattern.compile("-(?:cuda|rocm|openacc|sycl)");
    private static final Pattern SIDES = Pattern.compile("# Send Buffer on (\\w+) .*Receive Buffer on (\\w+) ");
    private static final Pattern CONDITION = Pattern.compile("# (Datatype|Window creation|Synchronization): (\\w+)");
    private static final Pattern RONDO_MEMORY = Pattern.compile("# Using (?:host memory \\((\\w+)\\)|(device) memory)");
    private static final Pattern NCCL_NAME =
            Pattern.compile("(?:starting: |^|/| )([a-z_]++(?<=_perf))(?:_mpi)?(?:$| +-)");
    private static final Pattern TENSOR = Pattern.compile("# Allreduce of (\\d{1,13}) \\w+ elements");
    private static final Pattern INIT = Pattern.compile("nprocs: \\d+, .*avg: (\\d{1,9}) ms");

    /** The first heading of a table. In CSV it has no comment sign, and a separator follows it. */
    private static final Pattern HEADINGS =
            Pattern.compile("# *+(?:Size\\b|size +count|Avg Latency|Overall\\(|Job +Dur)"
                    + "|\"?(?:Size|size \\(B\\)|Job(?=.{1,3}Duration)|Avg Latency\\(us\\))\"? *([,;\\t]|(?<=us\\))$)");

    private static final Pattern FIRST_HEADING = Pattern.compile("MB/s|[^)\\]]*+[)\\]]|\\S++");
    private static final Pattern SIZE = Pattern.compile("\\d{1,15}");
    private static final Pattern NUMBER = Pattern.compile("\\d{1,15}(?:\\.\\d{1,20})?(?:[eE][-+]?\\d\\d?)?");

    /** The parts of OSU's titles that its commands abbreviate. */
    private static final Map<String, String> ABBREVIATIONS = Map.ofEntries(
            Map.entry("bandwidth", "bw"),
            Map.entry("bi-directional bandwidth", "bibw"),
            Map.entry("multiple bandwidth / message rate", "mbw_mr"),
            Map.entry("multi", "multi_lat"),
            Map.entry("multi-threaded", "latency_mt"),
            Map.entry("multi-process", "latency_mp"),
            Map.entry("broadcast", "bcast"),
            Map.entry("all-to-all", "alltoall"),
            Map.entry("all-to-allv", "alltoallv"),
            Map.entry("ring sendrecv", "sendrecv"),
            Map.entry("accumulate", "acc"),
            Map.entry("get_accumulate", "get_acc"),
            Map.entry("fetch_and_op", "fop"),
            Map.entry("compare_and_swap", "cas"));

    private enum Table {
        NONE,
        OSU,
        /** A barrier's. */
        OSU_WITHOUT_SIZE,
        NCCL,
        GOODPUT
    }

    private final List<BenchmarkRun> runs = new ArrayList<>();
    private final List<Point> points = new ArrayList<>();
    private final Map<String, String> environment = new TreeMap<>();
    private String benchmark = "";
    private String ncclName = "";
    private String memory = "";
    private long tensorBytes;
    private Table table = Table.NONE;
    private String headings = "";
    private String metric = "";

    /** Of the cells of CSV; empty for text. */
    private String separator = "";

    private Pattern prefix = Pattern.compile("");

    /** The start of a row that a message of NCCL's interrupted. */
    private String unfinished = "";

    private LogParser() {}

    static List<BenchmarkRun> parse(String text) {
        LogParser parser = new LogParser();
        Normalizer.normalize(text, Normalizer.Form.NFKC)
                .lines()
                .filter(line -> line.length() <= LONGEST_LINE)
                .map(line -> COLOUR.matcher(line).replaceAll(""))
                .map(line -> RANK_TAG.matcher(line).replaceAll(" ").strip())
                .forEach(parser::read);
        parser.endRun();
        return parser.runs;
    }

    private void read(String line) {
        Matcher found = OSU_TITLE.matcher(line);
        if (found.find()) {
            begin(command(found.group(1)));
            memory =
                    ACCELERATOR.matcher(found.group(1).toLowerCase(Locale.ROOT)).find() ? "device" : "host";
            environment.put("osu", found.group(2) == null ? "" : found.group(2));
        } else if (found.usePattern(TENSOR).reset().find()) {
            begin("");
            tensorBytes = Long.parseLong(found.group(1)) * Float.BYTES;
        } else if (line.contains("# nThread ")) {
            begin("");
        } else if (found.usePattern(NCCL_NAME).reset().find()) {
            ncclName = found.group(1);
        } else if (found.usePattern(SIDES).reset().find()) {
            boolean same = found.group(1).equals(found.group(2));
            memory = (same ? found.group(1) : found.group(1) + "-" + found.group(2)).toLowerCase(Locale.ROOT);
        } else if (found.usePattern(RONDO_MEMORY).reset().find()) {
            memory = found.group(found.group(1) == null ? 2 : 1);
        } else if (found.usePattern(CONDITION).reset().find()) {
            endRun();
            environment.put(found.group(1).toLowerCase(Locale.ROOT), found.group(2));
        } else if (found.usePattern(HEADINGS).reset().find()) {
            beginTable(line.substring(0, found.start()), line.substring(found.start()), found.group(1));
        } else if (found.usePattern(INIT).reset().find() && benchmark.equals("osu_init")) {
            metric = "Average (ms)";
            points.add(point(0, found.group(1), 0, "", Map.of()));
        } else if (table != Table.NONE && found.usePattern(prefix).reset().lookingAt()) {
            readRow(line.substring(found.end()).strip());
        }
    }

    private void begin(String name) {
        endRun();
        benchmark = name;
        memory = "";
        tensorBytes = 0;
        table = Table.NONE;
        environment.clear();
    }

    private void beginTable(String before, String line, @Nullable String csvSeparator) {
        headings = line.replaceFirst("^# *", "").replace("\"", "");
        Table kind = headings.startsWith("size")
                ? Table.NCCL
                : headings.startsWith("Job")
                        ? Table.GOODPUT
                        : headings.startsWith("Size") ? Table.OSU : Table.OSU_WITHOUT_SIZE;
        // OSU repeats its headings for each datatype. Any other table after a table is not under that one's title.
        if (csvSeparator != null || (table != Table.NONE && (table != kind || kind == Table.NCCL))) {
            begin("");
        }
        endRun();
        table = kind;
        prefix = shapeOf(before);
        separator = csvSeparator == null ? "" : csvSeparator.isEmpty() ? "," : csvSeparator;
        Matcher first = FIRST_HEADING.matcher(headings.replaceFirst("^Size( ?[\\[(]\\w+[\\])])?[\\s,;]*", ""));
        metric = first.lookingAt() ? first.group() : "";
        if (kind == Table.NCCL) {
            benchmark = ncclName;
            ncclName = "";
            metric = BenchmarkRun.NCCL_METRIC;
        } else if (kind == Table.GOODPUT) {
            benchmark = "allreduce_benchmark";
            metric = "Goodput (Gbps)";
        }
    }

    private void readRow(String text) {
        Matcher debug = NCCL_DEBUG.matcher(text);
        if (table == Table.NCCL && debug.find()) {
            unfinished = unfinished.isBlank() ? text.substring(0, debug.start()) + " " : unfinished;
            return;
        }
        List<String> cells = cells((unfinished + text).strip());
        unfinished = "";
        int valueAt = table == Table.OSU_WITHOUT_SIZE ? 0 : table == Table.GOODPUT ? 2 : 1;
        if (!separator.isEmpty() && valueAt > 0 && cells.get(0).matches("\\d++(?:[.,' ]\\d++)++")) {
            throw new CommandException(
                    "\"%s\" is not a size in whole bytes, such as 1024".formatted(Figures.printable(cells.get(0))));
        }
        if (cells.size() <= valueAt
                || (valueAt > 0 && !SIZE.matcher(cells.get(0)).matches())) {
            return;
        }
        String protocol = headings.matches(".*Protocol[\\s,;]*") ? cells.get(cells.size() - 1) : "";
        String value = cells.get(valueAt);
        // In a log, a number without decimals is something else, or a row that was cut short.
        boolean isValue = NUMBER.matcher(value).matches() && (value.contains(".") || !separator.isEmpty());
        if (table == Table.NCCL) {
            readNcclRow(cells, protocol);
        } else if (isValue && table == Table.GOODPUT) {
            long wrong = headings.contains("Wrong") ? count(cells, valueAt + 1) : 0;
            points.add(point(tensorBytes, value, wrong, protocol, Map.of()));
        } else if (isValue) {
            long size = valueAt == 0 ? 0 : Long.parseLong(cells.get(0));
            points.add(point(size, value, cells.contains("Fail") ? 1 : 0, protocol, Map.of()));
        } else if (!separator.isEmpty() && valueAt > 0) {
            throw new CommandException("\"%s\" in the row of %s is not a number such as 1234.5"
                    .formatted(Figures.printable(value), cells.get(0)));
        }
    }

    /** Releases of nccl-tests differ in whether they print the operation and the root. */
    private void readNcclRow(List<String> cells, String protocol) {
        Map<String, Object> columns = new HashMap<>();
        int next = 2;
        for (String name : BenchmarkRun.NCCL_CONDITIONS) {
            boolean isRoot = name.equals("root");
            if (next < cells.size()
                    && headings.contains(name)
                    && cells.get(next).matches(isRoot ? "-?\\d+" : "[a-z]\\w*")) {
                columns.put(name, cells.get(next++));
            }
        }
        // The time, two bandwidths and the errors, out of place and then in place.
        if (columns.isEmpty()
                || cells.size() < next + 8
                || !NUMBER.matcher(cells.get(next)).matches()) {
            return;
        }
        long wrong = headings.contains("#wrong") ? count(cells, next + 3) + count(cells, next + 7) : 0;
        Point time = point(Long.parseLong(cells.get(0)), cells.get(next), wrong, protocol, columns);
        double bandwidth = time.value() > 0 ? time.size() / time.value() / 1e3 : 0;
        points.add(new Point(time.size(), bandwidth, time.noise(), protocol, wrong, columns));
    }

    /** With a decimal comma, which Java's OSU benchmarks and spreadsheets write in many locales, made a point. */
    private List<String> cells(String row) {
        if (separator.isEmpty()) {
            return List.of(row.replaceAll("(?<=\\d),(?=\\d\\d(?:\\s|$))", ".").split("\\s+", -1));
        }
        String outsideQuotes = separator + "(?=[^\"]*+(?:\"[^\"]*+\"[^\"]*+)*+$)";
        return Stream.of(row.split(outsideQuotes, -1))
                .map(cell -> cell.replace("\"", "").strip())
                .map(cell -> cell.matches("\\d+,(\\d\\d?|\\d{4,})") ? cell.replace(',', '.') : cell)
                .toList();
    }

    private void endRun() {
        if (!points.isEmpty()) {
            runs.add(new BenchmarkRun(benchmark, memory, 0, metric, Map.copyOf(environment), List.copyOf(points)));
            points.clear();
        }
    }

    /** Its rounding is all that a printed value tells about its noise. */
    private static Point point(long size, String printed, long wrong, String protocol, Map<String, Object> columns) {
        double value = Double.parseDouble(printed);
        int decimals = printed.contains(".") ? printed.length() - printed.indexOf('.') - 1 : 0;
        double noise = value > 0 ? 0.5 / Math.pow(10, decimals) / value : 0;
        return new Point(size, value, noise, protocol, wrong, columns);
    }

    /** Zero for N/A. */
    private static long count(List<String> cells, int index) {
        boolean counted =
                index < cells.size() && NUMBER.matcher(cells.get(index)).matches();
        return counted ? Math.min(Integer.MAX_VALUE, (long) Double.parseDouble(cells.get(index))) : 0;
    }

    /** Matches text with the same punctuation, whatever its words and numbers. */
    private static Pattern shapeOf(String text) {
        return Pattern.compile(Pattern.compile("(\\w+)|(\\s+)|.", Pattern.DOTALL)
                .matcher(text.stripTrailing())
                .replaceAll(part -> Matcher.quoteReplacement(
                        part.group(1) != null
                                ? "\\w++"
                                : part.group(2) != null ? "\\s*+" : Pattern.quote(part.group()))));
    }

    /** The command that prints a title. One that is not known gets a name of its own, made of the title's words. */
    private static String command(String title) {
        String words = ACCELERATOR
                .matcher(title.toLowerCase(Locale.ROOT))
                .replaceAll("")
                .replaceAll("^mpi |one[ -]sided | personalized exchange", "");
        if (words.matches("mpi_\\S+ .*")) {
            String[] oneSided = words.substring("mpi_".length()).split(" ", 2);
            return "osu_" + abbreviate(oneSided[0]) + "_" + abbreviate(oneSided[1]);
        }
        return (words.startsWith("non-blocking ") ? "osu_i" : "osu_")
                + abbreviate(words.replaceAll("^non-blocking | latency$", ""));
    }

    private static String abbreviate(String words) {
        return ABBREVIATIONS.getOrDefault(words, words.replace(' ', '_'));
    }
}
