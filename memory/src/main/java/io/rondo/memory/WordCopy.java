package io.rondo.memory;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Copies a few 8-byte words one by one, which is over before a bulk copy or a native call has begun. */
final class WordCopy {
    private static final int WORD = Long.BYTES;

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private WordCopy() {}

    /** Takes places as {@link Memory#locate} gives them. Returns false for an array whose words it cannot reach. */
    static boolean tryCopy(
            Memory from, long source, long fromStride, Memory to, long target, long toStride, int words) {
        Object fromArray = from.array();
        Object toArray = to.array();
        if (!reaches(fromArray, source | fromStride) || !reaches(toArray, target | toStride)) {
            return false;
        }
        for (int i = 0; i < words; i++) {
            put(toArray, target + i * toStride, get(fromArray, source + i * fromStride));
        }
        return true;
    }

    private static boolean reaches(@Nullable Object array, long distances) {
        return array == null
                || array instanceof byte[]
                || ((array instanceof double[] || array instanceof long[]) && distances % WORD == 0);
    }

    private static long get(@Nullable Object array, long place) {
        if (array == null) {
            return Window.bytesAround(place).getLong(Window.index(place));
        } else if (array instanceof byte[] bytes) {
            return (long) LONGS.get(bytes, (int) place);
        } else if (array instanceof double[] doubles) {
            return Double.doubleToRawLongBits(doubles[(int) (place / WORD)]);
        }
        return ((long[]) array)[(int) (place / WORD)];
    }

    private static void put(@Nullable Object array, long place, long word) {
        if (array == null) {
            Window.bytesAround(place).putLong(Window.index(place), word);
        } else if (array instanceof byte[] bytes) {
            LONGS.set(bytes, (int) place, word);
        } else if (array instanceof double[] doubles) {
            doubles[(int) (place / WORD)] = Double.longBitsToDouble(word);
        } else {
            ((long[]) array)[(int) (place / WORD)] = word;
        }
    }
}
