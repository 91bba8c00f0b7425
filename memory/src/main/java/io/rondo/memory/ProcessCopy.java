package io.rondo.memory;

import io.rondo.diagnostics.ErrorClass;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Copies between this process and another of its user, through the kernel. The other process says where with a
 * <em>place</em>:
 *
 * <pre>
 * | address (8 bytes) | address of its count of collections, or 0 (8 bytes) | that count when it looked (4 bytes) |
 * </pre>
 *
 * <p>An array has an address only until the collector next runs, and its owner cannot hold the collector off while
 * another process takes its time. So the reader takes its chance, and afterwards reads the count. If that has changed,
 * what it read is void. Nobody ever writes to another process's array.
 */
public final class ProcessCopy {
    public static final int PLACE_BYTES = 20;

    /** The result of reading an array that may have moved. Failures are negative. */
    public static final int MOVED = 1;

    private static final int COUNTER = 8;
    private static final int COUNT = 16;

    /** From this size a look at the count beforehand costs little beside the copy that it may save. */
    private static final long WORTH_A_LOOK = 512 << 10;

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());

    private ProcessCopy() {}

    /** Writes down the place of host memory. Returns false for an array, if this JVM cannot tell when it moves. */
    public static boolean describe(Memory span, byte[] place) {
        Object array = span.array();
        long counter = array == null ? 0 : Collector.COUNTER;
        if (array != null && counter == 0) {
            return false;
        }
        LONGS.set(place, COUNTER, counter);
        // In this order, so that a collection in between makes the count too old, and not the address.
        INTS.set(place, COUNT, array == null ? 0 : Window.bytesAround(counter).getInt(Window.index(counter)));
        LONGS.set(place, 0, span.locate(0, span.size()) + (array == null ? 0 : RawMemory.addressOfArray(array)));
        return true;
    }

    public static long addressOf(byte[] place) {
        return (long) LONGS.get(place, 0);
    }

    /** Fills a span from a place, beginning {@code offset} bytes into it. Returns 0, {@link #MOVED} or {@code -errno}. */
    public static int read(int pid, byte[] place, long offset, Memory into) {
        long counter = (long) LONGS.get(place, COUNTER);
        int count = (int) INTS.get(place, COUNT);
        long address = addressOf(place) + offset;
        long start = into.locate(0, into.size());
        boolean look = counter != 0 && into.size() >= WORTH_A_LOOK;
        int result = look ? RawMemory.readAcross(pid, address, null, 0, 0, counter, count) : 0;
        for (long done = 0; result == 0 && done < into.size(); done += HostCopy.PIECE) {
            long piece = Math.min(HostCopy.PIECE, into.size() - done);
            result = RawMemory.readAcross(pid, address + done, into.array(), start + done, piece, counter, count);
        }
        return result;
    }

    /** Copies a span to a place that is not in an array. Returns 0 or {@code -errno}. */
    public static int write(int pid, byte[] place, long offset, Memory from) {
        if ((long) LONGS.get(place, COUNTER) != 0) {
            throw ErrorClass.INTERN.error("it asks for a put into an array");
        }
        long address = addressOf(place) + offset;
        long start = from.locate(0, from.size());
        int result = 0;
        for (long done = 0; result == 0 && done < from.size(); done += HostCopy.PIECE) {
            long piece = Math.min(HostCopy.PIECE, from.size() - done);
            result = RawMemory.writeAcross(pid, address + done, from.array(), start + done, piece);
        }
        return result;
    }

    /** Loaded with the first array. */
    private static final class Collector {
        static final long COUNTER = RawMemory.findCollectionCount(new byte[1]);
    }
}
