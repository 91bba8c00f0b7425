package io.rondo.collective.selection;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Need;
import io.rondo.collective.schedule.Selector;
import io.rondo.collective.schedule.Situation;
import io.rondo.config.ByteSize;
import io.rondo.config.Origin;
import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.diagnostics.Notices;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;

/**
 * Chooses algorithms by rules: first the user's, then those of {@code defaults.properties}. The first rule wins whose
 * conditions hold and whose algorithm can serve the call.
 */
public final class AlgorithmTable implements Selector {
    private static final Properties DEFAULTS = readDefaults();

    private final Notices notices;
    private final Map<CollectiveKind, List<Row>> rows = new EnumMap<>(CollectiveKind.class);
    private Settings settings;

    public AlgorithmTable(Settings settings, Notices notices) {
        this.settings = settings;
        this.notices = notices;
    }

    /** Takes the user's rules from other settings from now on. */
    public void reconfigure(Settings others) {
        settings = others;
        rows.clear();
    }

    @Override
    public Algorithm choose(Situation situation, boolean wholeCall) {
        Algorithm chosen = find(situation).rule.algorithm();
        Row first = rowsOf(situation.kind()).get(0);
        Need unmet = first.rule.algorithm().unmetNeed(situation);
        if (wholeCall && situation.ranks() > 1 && first.isForced() && unmet != null) {
            String operation = situation.kind().label();
            notices.sayOnce(
                    "forced " + operation,
                    first.origin + " asks for " + first.rule + ", which needs " + unmet.description() + "; this "
                            + operation + " uses " + chosen.name() + ", and others may too");
        }
        return chosen;
    }

    /** What serves an operation at each size, given all else about the situation. Sizes are in rising order. */
    public List<SizeRange> explain(Situation example) {
        List<SizeRange> ranges = new ArrayList<>();
        Row current = find(example.withBytes(0));
        long from = 0;
        for (long bytes : example.kind().hasSize() ? thresholds(example.kind()) : Set.<Long>of()) {
            Row next = find(example.withBytes(bytes));
            if (!next.hasOutcomeOf(current)) {
                ranges.add(current.serving(from, bytes - 1));
                current = next;
                from = bytes;
            }
        }
        ranges.add(current.serving(from, ByteSize.INFINITE));
        return ranges;
    }

    private Row find(Situation situation) {
        for (Row row : rowsOf(situation.kind())) {
            if (row.rule.holdsIn(situation) && row.rule.algorithm().unmetNeed(situation) == null) {
                return row;
            }
        }
        throw new IllegalStateException("the built-in table has no rule for " + situation);
    }

    /** The sizes at which some condition begins or ceases to hold. */
    private Set<Long> thresholds(CollectiveKind kind) {
        Set<Long> sizes = new TreeSet<>();
        for (Row row : rowsOf(kind)) {
            for (Condition condition : row.rule.conditions()) {
                if (condition.column() == Condition.Column.BYTES) {
                    sizes.add(condition.min());
                    sizes.add(condition.max() == Long.MAX_VALUE ? 0 : condition.max() + 1);
                }
            }
        }
        return sizes;
    }

    private List<Row> rowsOf(CollectiveKind kind) {
        return rows.computeIfAbsent(kind, this::readRows);
    }

    private List<Row> readRows(CollectiveKind kind) {
        Setting<List<Rule>> setting = CollectiveSettings.rulesFor(kind);
        List<Row> all = new ArrayList<>();
        for (Rule rule : settings.get(setting)) {
            all.add(new Row(rule, settings.given(setting).origin()));
        }
        for (Rule rule : Rule.parseAll(kind, DEFAULTS.getProperty(setting.key(), ""))) {
            all.add(new Row(rule, Origin.DEFAULT));
        }
        return all;
    }

    private static Properties readDefaults() {
        try (InputStream in = AlgorithmTable.class.getResourceAsStream("defaults.properties")) {
            Properties properties = new Properties();
            properties.load(Objects.requireNonNull(in, "defaults.properties is missing from the jar"));
            return properties;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The algorithm for the sizes from one to another, both included, and where the rule that chose it stands. */
    public record SizeRange(long fromBytes, long toBytes, String algorithm, Origin origin) {}

    private record Row(Rule rule, Origin origin) {
        boolean isForced() {
            return rule.conditions().isEmpty() && origin.source() != Origin.Source.DEFAULT;
        }

        boolean hasOutcomeOf(Row other) {
            return serving(0, 0).equals(other.serving(0, 0));
        }

        SizeRange serving(long from, long to) {
            return new SizeRange(from, to, rule.algorithm().name(), origin);
        }
    }
}
