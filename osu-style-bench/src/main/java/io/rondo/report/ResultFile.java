package io.rondo.report;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import io.rondo.usage.CommandException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Results in a file: the JSON that {@code --json} writes, or the tables that benchmarks print. */
public final class ResultFile {
    private static final int FORMAT_VERSION = 1;
    private static final Gson GSON =
            new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create();

    private ResultFile() {}

    public static String toJson(BenchmarkRun run) {
        JsonObject json = new JsonObject();
        json.addProperty("formatVersion", FORMAT_VERSION);
        GSON.toJsonTree(run).getAsJsonObject().asMap().forEach(json::add);
        return GSON.toJson(json) + "\n";
    }

    /**
     * The runs in a file, at least one.
     *
     * @throws CommandException if it cannot be read or holds none
     */
    static List<BenchmarkRun> read(String name) {
        String text = TextFile.read(name);
        try {
            return parse(text);
        } catch (CommandException e) {
            throw new CommandException(name + ": " + e.getMessage());
        }
    }

    static List<BenchmarkRun> parse(String text) {
        List<BenchmarkRun> runs = text.stripLeading().startsWith("{") ? List.of(fromJson(text)) : LogParser.parse(text);
        if (runs.isEmpty() || runs.get(0).points().isEmpty()) {
            throw new CommandException(
                    "no results in it; expected what a benchmark saves with --json, or a table as it prints it, with its headings and with the size in whole bytes first");
        }
        return runs.stream().flatMap(BenchmarkRun::splitByConditions).toList();
    }

    private static BenchmarkRun fromJson(String text) {
        try {
            JsonObject json = JsonParser.parseString(text).getAsJsonObject();
            int version = field(json, "formatVersion").getAsInt();
            if (version > FORMAT_VERSION) {
                throw new CommandException(
                        "format version " + version + " needs a newer Rondo; this one reads " + FORMAT_VERSION);
            }
            Map<String, String> environment = new TreeMap<>();
            field(json, "environment")
                    .getAsJsonObject()
                    .asMap()
                    .forEach((key, value) -> environment.put(key, value.getAsString()));
            List<BenchmarkRun.Point> points = new ArrayList<>();
            String metric = field(json, "metric").getAsString();
            boolean nccl = metric.startsWith("busbw");
            field(json, "points").getAsJsonArray().forEach(point -> points.add(point(point.getAsJsonObject(), nccl)));
            points.sort(Comparator.comparingLong(BenchmarkRun.Point::size));
            return new BenchmarkRun(
                    field(json, "benchmark").getAsString(),
                    field(json, "memory").getAsString(),
                    field(json, "ranks").getAsInt(),
                    nccl ? BenchmarkRun.NCCL_METRIC : metric,
                    environment,
                    points);
        } catch (JsonParseException e) {
            throw new CommandException("not valid JSON; it may have been cut short");
        } catch (IllegalStateException | UnsupportedOperationException | NumberFormatException e) {
            throw new CommandException("a field has the wrong type; expected what a benchmark saves with --json");
        }
    }

    private static BenchmarkRun.Point point(JsonObject json, boolean nccl) {
        JsonObject columns = nccl ? field(json, "columns").getAsJsonObject() : json;
        Map<String, Object> conditions = new TreeMap<>();
        if (nccl) {
            BenchmarkRun.NCCL_CONDITIONS.forEach(
                    name -> conditions.put(name, field(columns, name).getAsString()));
        }

        return new BenchmarkRun.Point(
                (long) amount(json, "size"),
                amount(columns, nccl ? BenchmarkRun.NCCL_METRIC : "value"),
                amount(json, "noise"),
                field(json, "protocol").getAsString(),
                (long) amount(json, "wrong"),
                conditions);
    }

    private static double amount(JsonObject json, String name) {
        double amount = field(json, name).getAsDouble();
        if (!Double.isFinite(amount) || amount < 0) {
            throw new CommandException("\"" + name + "\" cannot be " + amount);
        }
        return amount;
    }

    private static JsonElement field(JsonObject json, String name) {
        if (!json.has(name)) {
            throw new CommandException("no \"" + name + "\" in it; expected what a benchmark saves with --json");
        }
        return json.get(name);
    }
}
