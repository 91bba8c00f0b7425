package io.rondo.comm;

/** How alike two groups or communicators are, most alike first, in the order of MPI's constants. */
public enum GroupComparison {
    IDENTICAL,
    /** Two communicators with identical groups. */
    CONGRUENT,
    /** The same members in another order. */
    SIMILAR,
    UNEQUAL;

    GroupComparison atBest(GroupComparison limit) {
        return compareTo(limit) > 0 ? this : limit;
    }
}
