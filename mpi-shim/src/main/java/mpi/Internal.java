package mpi;

import io.rondo.protocol.ImmediatePath;
import io.rondo.runtime.Rank;
import org.jspecify.annotations.Nullable;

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

    /**
     * Offers the immediate path a send from an array, which must have room for it from the offset on. Making a slice for
     * each message would add half to its time. Returns whether it was sent.
     */
    public static boolean sendNow(
            Comm comm, @Nullable Object array, int offset, int count, Datatype type, int dest, int tag) {
        return ImmediatePath.send(comm.contextOrNull(), dest, tag, array, plainAt(array, offset, count, type));
    }

    /** The same for a receive. The result is negative if the path declines, and otherwise is for {@link #statusOf}. */
    public static long receiveNow(
            Comm comm, @Nullable Object array, int offset, int count, Datatype type, int source, int tag) {
        return ImmediatePath.receive(comm.contextOrNull(), source, tag, array, plainAt(array, offset, count, type));
    }

    public static Status statusOf(int source, long received) {
        return new Status(source, received);
    }

    private static long plainAt(@Nullable Object array, int offset, int count, Datatype type) {
        long plain = Buffers.plain(array, count, type, Buffers.WRITTEN);
        // Native code counts the elements of an array of no particular kind in bytes.
        long index =
                (plain & ImmediatePath.ANY_ARRAY) == ImmediatePath.ANY_ARRAY ? (long) offset * type.plainSize : offset;
        return plain | index << Integer.SIZE;
    }
}
