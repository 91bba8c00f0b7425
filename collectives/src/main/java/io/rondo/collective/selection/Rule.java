package io.rondo.collective.selection;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Situation;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** A row of the table: an algorithm, and the conditions under which it is wanted. */
record Rule(Algorithm algorithm, List<Condition> conditions) {
    private static final Pattern SPACED_SIGN = Pattern.compile("\\s*([<>=]+)\\s*");
    private static final Pattern SPACES = Pattern.compile("\\s+");

    /** Reads rules such as {@code ring if bytes>=1m ranks>2; streaming}. There are none in {@code auto}. */
    static List<Rule> parseAll(CollectiveKind kind, String text) {
        List<Rule> rules = new ArrayList<>();
        String plain = SPACED_SIGN.matcher(text.toLowerCase(Locale.ROOT)).replaceAll("$1");
        for (String rule : plain.split(";", -1)) {
            if (!rule.isBlank() && !rule.strip().equals("auto")) {
                rules.add(parse(kind, SPACES.split(rule.strip(), -1)));
            }
        }
        return rules;
    }

    boolean holdsIn(Situation situation) {
        for (Condition condition : conditions) {
            if (!condition.holdsIn(situation)) {
                return false;
            }
        }
        return true;
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(algorithm.name()).append(conditions.isEmpty() ? "" : " if");
        for (Condition condition : conditions) {
            text.append(' ').append(condition);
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
            conditions.add(Condition.parse(words[word]));
        }
        return new Rule(Catalogue.of(kind).get(index), conditions);
    }
}
