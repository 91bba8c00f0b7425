package io.rondo.cli;

import io.rondo.bootstrap.Bootstraps;
import io.rondo.diagnostics.ErrorClass;
import java.util.BitSet;

/** The value of {@code --rank-option}: a Java option, and the ranks that get it. */
record RankOption(BitSet ranks, String option) {
    /** Reads a text such as {@code 0,2-3=-Xmx4g}. */
    static RankOption parse(String text) {
        int equals = text.indexOf('=');
        String list = text.substring(0, Math.max(equals, 0));
        if (!list.matches("[0-9,-]+") || !text.startsWith("-", equals + 1)) {
            throw malformed(text);
        }
        BitSet ranks = new BitSet();
        for (String range : list.split(",", -1)) {
            if (!range.matches("[0-9]{1,9}(-[0-9]{1,9})?")) {
                throw malformed(text);
            }
            String[] ends = range.split("-", -1);
            int first = Integer.parseInt(ends[0]);
            int last = Integer.parseInt(ends[ends.length - 1]);
            if (first > last || last >= Bootstraps.MAX_LOCAL_RANKS) {
                throw malformed(text);
            }
            ranks.set(first, last + 1);
        }
        return new RankOption(ranks, text.substring(equals + 1));
    }

    private static RuntimeException malformed(String text) {
        return ErrorClass.ARG.error("--rank-option is \"%s\"; expected RANKS=OPTION, such as 0,2-3=-Xmx4g", text);
    }
}
