package mpi;

import io.rondo.runtime.Rank;

/**
 * The way in for Rondo's own tools. Not for programs: what it returns changes without notice.
 *
 * @hidden
 */
public final class Internal {
    private Internal() {}

    /** This process's rank, between {@code Init} and {@code Finalize}. */
    public static Rank rank() {
        return Library.session().rank;
    }
}
