package io.rondo.collective.selection;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Situation;
import io.rondo.config.ByteSize;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A row of the table: an algorithm, and the range that each figure of a situation must lie in for it to be wanted. */
final class Rule {
    private static final List<String> FIGURES = List.of("bytes", "ranks", "nodes", "memory");
    private static final List<String> MEMORIES = List.of("host", "device");
    private static final int BYTES = 0;
    private static final int RANKS = 1;
    private static final int NODES = 2;
    private static final int MEMORY = 3;

    final Catalogue algorithm;

    /** By figure, both ends included. */
    private final long[] min = new long[FIGURES.size()];

    private final long[] max = {Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE};

    /** A rule without conditions. */
    Rule(Catalogue algorithm) {
        this.algorithm = algorithm;
    }

    /** Reads rules such as {@code ring if bytes>=1m ranks>2; streaming}. There are none in {@code auto}. */
    static List<Rule> parseAll(CollectiveKind kind, String text) {
        List<Rule> rules = new ArrayList<>();
        if (!text.equals("auto")) {
            for (String rule : text.toLowerCase(Locale.ROOT)
                    .replaceAll("\\s*([<>=]+)\\s*", "$1")
                    .split(";", -1)) {
                if (!rule.isBlank() && !rule.strip().equals("auto")) {
                    rules.add(parse(kind, rule.strip().split("\\s+", -1)));
                }
            }
        }
        return rules;
    }

    Rule bytesFrom(long least) {
        return within(BYTES, least, Long.MAX_VALUE);
    }

    Rule bytesUpTo(long most) {
        return within(BYTES, 0, most);
    }

    Rule ranksFrom(int least) {
        return within(RANKS, least, Long.MAX_VALUE);
    }

    Rule ranksUpTo(int most) {
        return within(RANKS, 0, most);
    }

    Rule onOneNode() {
        return within(NODES, 1, 1);
    }

    boolean holdsIn(Situation situation) {
        return allows(BYTES, situation.bytes())
                && allows(RANKS, situation.ranks())
                && allows(NODES, situation.nodes())
                && allows(MEMORY, situation.onDevice() ? 1 : 0);
    }

    /** The least size, up to this one, from which on the rule says the same about sizes. */
    long sameFrom(long bytes) {
        return bytes > max[BYTES] ? max[BYTES] + 1 : bytes >= min[BYTES] ? min[BYTES] : 0;
    }

    /** The greatest size, from this one on, up to which the rule says the same about sizes. */
    long sameUpTo(long bytes) {
        return bytes < min[BYTES] ? min[BYTES] - 1 : bytes <= max[BYTES] ? max[BYTES] : Long.MAX_VALUE;
    }

    /** The same text however the rule was spelt. It is the algorithm's name alone if there is no condition. */
    @Override
    public String toString() {
        StringBuilder conditions = new StringBuilder();
        for (int figure = 0; figure < min.length; figure++) {
            String name = " " + FIGURES.get(figure);
            if (min[figure] == max[figure]) {
                conditions.append(name).append('=').append(min[figure]);
            } else {
                conditions.append(min[figure] > 0 ? name + ">=" + min[figure] : "");
                conditions.append(max[figure] < Long.MAX_VALUE ? name + "<=" + max[figure] : "");
            }
        }
        return algorithm.label() + (conditions.isEmpty() ? "" : " if" + conditions);
    }

    private boolean allows(int figure, long value) {
        return min[figure] <= value && value <= max[figure];
    }

    private Rule within(int figure, long least, long most) {
        min[figure] = Math.max(min[figure], least);
        max[figure] = Math.min(max[figure], most);
        return this;
    }

    private static Rule parse(CollectiveKind kind, String[] words) {
        int index = Catalogue.names(kind).indexOf(words[0]);
        if (index < 0 || words.length == 2 || (words.length > 2 && !words[1].equals("if"))) {
            throw new IllegalArgumentException("not a rule: " + String.join(" ", words));
        }
        Rule rule = new Rule(Catalogue.of(kind).get(index));
        for (int word = 2; word < words.length; word++) {
            Matcher parts = Pattern.compile("(bytes|ranks|nodes|memory)(<=|>=|<|>|=)(\\w+)")
                    .matcher(words[word]);
            int figure = parts.matches() ? FIGURES.indexOf(parts.group(1)) : -1;
            String text = figure < 0 ? "-1" : parts.group(3);
            long value = figure == BYTES
                    ? ByteSize.parse(text)
                    : figure == MEMORY ? MEMORIES.indexOf(text) : Integer.parseInt(text);
            if (value < 0) {
                throw new IllegalArgumentException("not a comparison: " + words[word]);
            }
            switch (parts.group(2)) {
                case "<=" -> rule.within(figure, 0, value);
                case "<" -> rule.within(figure, 0, value - 1);
                case ">=" -> rule.within(figure, value, Long.MAX_VALUE);
                case ">" -> rule.within(figure, Math.max(value, value + 1), Long.MAX_VALUE);
                default -> rule.within(figure, value, value);
            }
        }
        return rule;
    }
}
