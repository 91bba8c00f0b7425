package mpi;

import io.rondo.runtime.Rank;

/**
 * The way in for Rondo's own tools and its MPJ Express API. Not for programs: what it returns changes without notice.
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

    /** A predefined type whose messages bear a number of up to 24 bits, which their receivers and probes report. */
    public static Datatype stamped(Datatype predefined, int stamp) {
        return predefined.stamped(stamp);
    }

    /** The stamp of a message. It may be 0 if it equals that of the receive's own datatype. */
    public static int stampOf(Status status) {
        return status.stamp;
    }

    public static long bytesOf(Status status) {
        return status.bytes;
    }
}
