package mpi;

import io.rondo.runtime.Rank;

/**
 * The way in for Rondo's own tools. Not for programs: what it returns changes without notice.
 *
 * @hidden
 */
@SuppressWarnings("InvalidBlockTag") // Javadoc has known the tag on classes since Java 9.
public final class Internal {
    private Internal() {}

    /** This process's rank, between {@code Init} and {@code Finalize}. */
    public static Rank rank() {
        return Library.session().rank;
    }
}
