package io.rondo.match;

/** The four forms of a receive, as two bits: whether its source is a wildcard, and whether its tag is. */
public final class Wildcards {
    /** Stands for any source or any tag. */
    public static final int ANY = -1;

    static final int FORMS = 4;

    private Wildcards() {}

    /** Whether a receive's source or tag accepts a message's. */
    public static boolean accepts(int wanted, int actual) {
        return wanted == ANY || wanted == actual;
    }

    static int formOf(int source, int tag) {
        return (source == ANY ? 1 : 0) | (tag == ANY ? 2 : 0);
    }

    /** The source that a receive of this form has if it accepts a message from this source. */
    static int source(int form, int source) {
        return (form & 1) == 0 ? source : ANY;
    }

    static int tag(int form, int tag) {
        return (form & 2) == 0 ? tag : ANY;
    }
}
