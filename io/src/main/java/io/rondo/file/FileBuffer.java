package io.rondo.file;

import io.rondo.datatype.Payload;
import io.rondo.datatype.TypeMap;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** The program's buffer as the bytes that the file holds of it: packed, on the host, and in the file's byte order. */
final class FileBuffer {
    final long bytes;

    private final Payload payload;

    /** Tells the sizes of the numbers, if their bytes must be reversed. */
    private final @Nullable TypeMap reversed;

    /**
     * All predefined types have their external32 sizes and formats in memory too, so that conversion is only one of byte
     * order.
     */
    FileBuffer(Payload buffer, TypeMap type, boolean external32) {
        payload = new Payload().set(buffer);
        bytes = buffer.bytes();
        boolean swaps =
                external32 && type.alignment > 1 && ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN);
        reversed = swaps ? type : null;
    }

    /** Whether those bytes lie in host memory as they are. */
    boolean isPlain() {
        return payload.isContiguous() && !onDevice() && reversed == null;
    }

    /** Whether the kernel can use them there too. An array would have to be pinned while the call blocks. */
    boolean isDirect() {
        return isPlain() && payload.memory.kind() != MemoryKind.HEAP;
    }

    boolean onDevice() {
        return payload.memory.onDevice();
    }

    /** Part of a plain buffer. */
    Memory slice(long from, long length) {
        return payload.view(from, length, new Memory());
    }

    /** Fills native memory with the bytes from {@code from} on. */
    void load(FileOperation operation, long from, Memory packed) {
        convert(operation, from, packed, true);
    }

    /** The reverse of {@link #load}. It may change the packed bytes. */
    void store(FileOperation operation, long from, Memory packed) {
        convert(operation, from, packed, false);
    }

    private void convert(FileOperation operation, long from, Memory packed, boolean loading) {
        TypeMap type = reversed;
        if (type == null) {
            copy(operation, from, packed, loading);
            return;
        }
        // A window of the file may begin or end inside a number. Such a fragment belongs to the number's other end.
        long end = from + packed.size();
        for (long at = from, to; at < end; at = to) {
            long[] first = numberAt(type, at);
            long[] last = numberAt(type, end - 1);
            boolean fragment = first[0] < at || first[1] > end;
            to = fragment ? Math.min(first[1], end) : last[1] == end ? end : last[0];
            Memory part = packed.slice(at - from, to - at);
            long inBuffer = fragment ? first[0] + first[1] - to : at;
            if (loading) {
                copy(operation, inBuffer, part, true);
            }
            ByteBuffer numbers = part.asByteBuffer(0, (int) part.size());
            if (fragment) {
                reverse(numbers, 0, numbers.capacity(), numbers.capacity());
            } else {
                type.walkNumbers(
                        at,
                        to,
                        (low, high, width) -> reverse(numbers, (int) (low - inBuffer), (int) (high - inBuffer), width));
            }
            if (!loading) {
                copy(operation, inBuffer, part, false);
            }
        }
    }

    private void copy(FileOperation operation, long from, Memory packed, boolean loading) {
        if (onDevice()) {
            Payload device = payload.part(from, packed.size());
            Payload host = Payload.of(packed);
            operation.await(() -> loading ? operation.p2p.copy(device, host) : operation.p2p.copy(host, device));
        } else if (loading) {
            payload.pack(from, packed, 0, packed.size());
        } else {
            payload.unpack(from, packed, 0, packed.size());
        }
    }

    /** Where the number that holds a byte begins and ends. */
    private static long[] numberAt(TypeMap type, long position) {
        long[] bounds = new long[2];
        type.walkNumbers(position, position + 1, (low, high, width) -> {
            bounds[0] = low;
            bounds[1] = high;
        });
        return bounds;
    }

    private static void reverse(ByteBuffer numbers, int from, int to, int width) {
        for (int at = from; width > 1 && at < to; at += width) {
            if (width == Long.BYTES) {
                numbers.putLong(at, Long.reverseBytes(numbers.getLong(at)));
            } else if (width == Integer.BYTES) {
                numbers.putInt(at, Integer.reverseBytes(numbers.getInt(at)));
            } else {
                for (int left = at, right = at + width - 1; left < right; left++, right--) {
                    byte kept = numbers.get(left);
                    numbers.put(left, numbers.get(right)).put(right, kept);
                }
            }
        }
    }
}
