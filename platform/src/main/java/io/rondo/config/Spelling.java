package io.rondo.config;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.TreeSet;

/** Suggests what a mistyped name was meant to be. */
public final class Spelling {
    private static final int NEAR = 3;

    private Spelling() {}

    /** The candidate that the fewest edits turn the word into; of equals, the first in alphabetical order. */
    public static String nearest(String word, Collection<String> candidates) {
        return Collections.min(new TreeSet<>(candidates), Comparator.comparingInt(other -> distance(word, other)));
    }

    /** Whether a few edits turn one into the other. */
    static boolean isNear(String word, String other) {
        return Math.abs(word.length() - other.length()) <= NEAR && distance(word, other) <= NEAR;
    }

    private static int distance(String a, String b) {
        int[] row = new int[b.length() + 1];
        for (int j = 0; j < row.length; j++) {
            row[j] = j;
        }
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int replaced = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }
}
