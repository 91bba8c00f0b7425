package io.rondo.collective.selection;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Situation;
import io.rondo.config.ByteSize;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A row of the table: an algorithm, and the conditions under which it is wanted. */
public record Rule(Catalogue algorithm, List<Condition> conditions) {
    // The figures that conditions can speak of.
    static final String BYTES = "bytes";
    static final String RANKS = "ranks";
    static final String NODES = "nodes";
    static final String PPN = "ppn";
    private static final String MEMORY = "memory";

    static Rule rule(Catalogue algorithm, Condition... conditions) {
        return new Rule(algorithm, List.of(conditions));
    }

    static Condition atLeast(String figure, long value) {
        return new Condition(figure, value, Long.MAX_VALUE);
    }

    static Condition atMost(String figure, long value) {
        return new Condition(figure, 0, value);
    }

    static Condition exactly(String figure, long value) {
        return new Condition(figure, value, value);
    }

    /** Reads rules such as {@code ring if bytes>=1m ranks>2; streaming}. There are none in {@code auto}. */
    static List<Rule> parseAll(CollectiveKind kind, String text) {
        List<Rule> rules = new ArrayList<>();
        if (!text.equals("auto")) {
            String plain = text.toLowerCase(Locale.ROOT).replaceAll("\\s*([<>=]+)\\s*", "$1");
            for (String rule : plain.split(";", -1)) {
                if (!rule.isBlank() && !rule.strip().equals("auto")) {
                    rules.add(parse(kind, rule.strip().split("\\s+", -1)));
                }
            }
        }
        return rules;
    }

    boolean holdsIn(Situation situation) {
        for (Condition condition : conditions) {
            long value = switch (condition.figure) {
                case BYTES -> situation.bytes();
                case RANKS -> situation.ranks();
                case NODES -> situation.nodes();
                case PPN -> situation.ranks() / situation.nodes();
                default -> situation.onDevice() ? 1 : 0;
            };
            if (value < condition.min || value > condition.max) {
                return false;
            }
        }
        return true;
    }

    /** The least size, or else the greatest, that the rule treats as it does this one and all between. */
    long lastLike(long bytes, boolean upwards) {
        long from = 0;
        long to = Long.MAX_VALUE;
        for (Condition range : conditions) {
            if (range.figure.equals(BYTES)) {
                from = Math.max(from, bytes > range.max ? range.max + 1 : bytes >= range.min ? range.min : 0);
                to = Math.min(to, bytes < range.min ? range.min - 1 : bytes <= range.max ? range.max : to);
            }
        }
        return upwards ? to : from;
    }

    /** The same text however the rule was spelt. */
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(algorithm.label).append(conditions.isEmpty() ? "" : " if");
        for (Condition range : conditions) {
            text.append(' ').append(range.figure);
            text.append(
                    range.min == range.max
                            ? "=" + range.min
                            : range.max == Long.MAX_VALUE ? ">=" + range.min : "<=" + range.max);
        }
        return text.toString();
    }

    private static Rule parse(CollectiveKind kind, String[] words) {
        int index = Catalogue.names(kind).indexOf(words[0]);
        if (index < 0 || words.length == 2 || (words.length > 2 && !words[1].equals("if"))) {
            throw new IllegalArgumentException("not a rule: " + String.join(" ", words));
        }
        List<Condition> conditions = new ArrayList<>();
        for (int word = 2; word < words.length; word++) {
            conditions.add(parseCondition(words[word]));
        }
        return new Rule(Catalogue.of(kind).get(index), conditions);
    }

    private static Condition parseCondition(String text) {
        Matcher parts = Pattern.compile("(bytes|ranks|nodes|ppn|memory)(<=|>=|<|>|=)(\\w+)")
                .matcher(text);
        long value = !parts.matches()
                ? -1
                : switch (parts.group(1)) {
                    case BYTES -> ByteSize.parse(parts.group(3));
                    case MEMORY -> List.of("host", "device").indexOf(parts.group(3));
                    default -> Integer.parseInt(parts.group(3));
                };
        if (value < 0) {
            throw new IllegalArgumentException("not a comparison: " + text);
        }
        return switch (parts.group(2)) {
            case "<=" -> atMost(parts.group(1), value);
            case "<" -> atMost(parts.group(1), value - 1);
            case ">=" -> atLeast(parts.group(1), value);
            case ">" -> atLeast(parts.group(1), Math.max(value, value + 1));
            default -> exactly(parts.group(1), value);
        };
    }

    /** A range that one figure of a situation must lie in, both ends included. */
    public record Condition(String figure, long min, long max) {}
}
