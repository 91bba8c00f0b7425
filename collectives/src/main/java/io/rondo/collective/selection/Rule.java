package io.rondo.collective.selection;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Situation;
import io.rondo.config.ByteSize;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringTokenizer;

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

    private Rule(Catalogue algorithm) {
        this.algorithm = algorithm;
    }

    /**
     * Reads rules such as {@code ring if bytes>=1m ranks>2; streaming}. There are none in {@code auto}. A job's first
     * collective waits for this, so it does without regular expressions, which take milliseconds to load.
     */
    static List<Rule> parseAll(CollectiveKind kind, String text) {
        List<Rule> rules = new ArrayList<>();
        List<Catalogue> known = Catalogue.of(kind);
        for (String rule : text.toLowerCase(Locale.ROOT).split(";", -1)) {
            if (!rule.isBlank() && !rule.strip().equals("auto")) {
                rules.add(parse(known, new StringTokenizer(rule)));
            }
        }
        return rules;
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

    private static Rule parse(List<Catalogue> known, StringTokenizer words) {
        String name = words.nextToken();
        Rule rule = null;
        for (Catalogue algorithm : known) {
            rule = algorithm.label().equals(name) ? new Rule(algorithm) : rule;
        }
        if (rule == null || (words.hasMoreTokens() && !(words.nextToken().equals("if") && words.hasMoreTokens()))) {
            throw new IllegalArgumentException("not a rule for " + name);
        }
        while (words.hasMoreTokens()) {
            // There may be spaces around the sign.
            StringBuilder condition = new StringBuilder(words.nextToken());
            while (words.hasMoreTokens()
                    && (FIGURES.contains(condition.toString()) || isSign(condition, condition.length() - 1))) {
                condition.append(words.nextToken());
            }
            rule.narrow(condition);
        }
        return rule;
    }

    /** Adds a comparison such as {@code bytes<=8k}. */
    private void narrow(StringBuilder condition) {
        int signStart = 0;
        while (signStart < condition.length() && !isSign(condition, signStart)) {
            signStart++;
        }
        int signEnd = signStart;
        while (signEnd < condition.length() && isSign(condition, signEnd)) {
            signEnd++;
        }
        int figure = FIGURES.indexOf(condition.substring(0, signStart));
        String sign = condition.substring(signStart, signEnd);
        String text = condition.substring(signEnd);
        long value = figure == BYTES
                ? ByteSize.parse(text)
                : figure == MEMORY ? MEMORIES.indexOf(text) : Integer.parseInt(text);
        if (figure < 0 || value < 0 || !List.of("<", "<=", "=", ">=", ">").contains(sign)) {
            throw new IllegalArgumentException("not a comparison: " + condition);
        }
        if (!sign.startsWith("<")) {
            min[figure] = Math.max(min[figure], sign.equals(">") ? Math.max(value, value + 1) : value);
        }
        if (!sign.startsWith(">")) {
            max[figure] = Math.min(max[figure], sign.equals("<") ? value - 1 : value);
        }
    }

    private static boolean isSign(CharSequence text, int index) {
        return "<=>".indexOf(text.charAt(index)) >= 0;
    }
}
