package io.rondo.collective.selection;

import io.rondo.collective.schedule.Situation;
import io.rondo.config.ByteSize;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A range that one figure of a situation must lie in, both ends included. */
record Condition(Column column, long min, long max) {
    private static final Pattern COMPARISON = Pattern.compile("([a-z_]+)(<=|>=|<|>|=)(\\w+)");

    /** Reads a comparison such as {@code bytes<=8k}, in lower case and without spaces. */
    static Condition parse(String text) {
        Matcher parts = COMPARISON.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("not a comparison: " + text);
        }
        Column column = Column.valueOf(parts.group(1).toUpperCase(Locale.ROOT));
        long value = column.parse(parts.group(3));
        return switch (parts.group(2)) {
            case "<=" -> new Condition(column, 0, value);
            case "<" -> new Condition(column, 0, value - 1);
            case ">=" -> new Condition(column, value, Long.MAX_VALUE);
            case ">" -> new Condition(column, Math.max(value, value + 1), Long.MAX_VALUE);
            default -> new Condition(column, value, value);
        };
    }

    boolean holdsIn(Situation situation) {
        long value = column.valueIn(situation);
        return min <= value && value <= max;
    }

    @Override
    public String toString() {
        String name = column.name().toLowerCase(Locale.ROOT);
        return name + (min == max ? "=" + min : max == Long.MAX_VALUE ? ">=" + min : "<=" + max);
    }

    /** The figures that rules can speak of. */
    enum Column {
        BYTES,
        RANKS,
        NODES,
        MEMORY;

        private static final List<String> MEMORIES = List.of("host", "device");

        long parse(String text) {
            long value = switch (this) {
                case BYTES -> ByteSize.parse(text);
                case RANKS, NODES -> Integer.parseInt(text);
                case MEMORY -> MEMORIES.indexOf(text);
            };
            if (value < 0) {
                throw new IllegalArgumentException("not a kind of memory: " + text);
            }
            return value;
        }

        long valueIn(Situation situation) {
            return switch (this) {
                case BYTES -> situation.bytes();
                case RANKS -> situation.ranks();
                case NODES -> situation.nodes();
                case MEMORY -> situation.onDevice() ? 1 : 0;
            };
        }
    }
}
