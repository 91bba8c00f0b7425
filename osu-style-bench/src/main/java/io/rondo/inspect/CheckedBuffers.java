package io.rondo.inspect;

import io.rondo.bench.buffer.BufferKind;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import mpi.DeviceBuffer;
import mpi.MPI;
import org.jspecify.annotations.Nullable;

/** A buffer of ints to send and one to receive, in each kind of memory, and the data that {@code rondo selftest} puts there. */
final class CheckedBuffers implements AutoCloseable {
    /** What a receive buffer holds where nothing should arrive. */
    static final int UNTOUCHED = 0x5a5a5a5a;

    /** So many ints after the data are checked too. */
    private static final int MARGIN = 16;

    /** The ints of the longest message: an odd number, so that it ends within a fragment. */
    final int longest;

    private final Map<BufferKind, Object> inputs = new EnumMap<>(BufferKind.class);
    private final Map<BufferKind, Object> outputs = new EnumMap<>(BufferKind.class);
    private final int[] staged;

    /** Makes the data of each call differ from all earlier ones. */
    private int round;

    CheckedBuffers(Set<BufferKind> kinds, int ranks, long bytes) {
        longest = (int) (bytes / Integer.BYTES) | 1;
        staged = new int[Math.max(longest, ranks) + MARGIN];
        for (BufferKind kind : kinds) {
            inputs.put(kind, allocate(kind, staged.length));
            outputs.put(kind, allocate(kind, staged.length));
        }
    }

    Set<BufferKind> kinds() {
        return inputs.keySet();
    }

    /** To be called equally often on all ranks. */
    void nextRound() {
        round++;
    }

    /** What a rank has at an index of its input. */
    int value(int rank, int index) {
        return mix(index) + rank * (mix(~index) | 1);
    }

    /** The sum of the values of the first so many ranks. */
    int sum(int ranks, int index) {
        return ranks * mix(index) + (int) ((long) ranks * (ranks - 1) / 2) * (mix(~index) | 1);
    }

    /** The buffer to send, with its first ints filled. */
    Object input(BufferKind kind, int count, IntUnaryOperator values) {
        return write(Objects.requireNonNull(inputs.get(kind)), count, values);
    }

    /** The buffer to receive, with its first ints {@link #UNTOUCHED}. */
    Object output(BufferKind kind, int count) {
        return write(Objects.requireNonNull(outputs.get(kind)), count, index -> UNTOUCHED);
    }

    /** Describes the first int of a buffer that is not as expected; null if all are. */
    @Nullable
    String firstWrong(Object buffer, int count, IntUnaryOperator expected) {
        if (buffer instanceof int[] array) {
            System.arraycopy(array, 0, staged, 0, count + MARGIN);
        } else if (buffer instanceof IntBuffer direct) {
            direct.get(0, staged, 0, count + MARGIN);
        } else {
            onGpu(buffer).copyTo(staged, 0, count + MARGIN);
        }
        for (int index = 0; index < count + MARGIN; index++) {
            int right = index < count ? expected.applyAsInt(index) : UNTOUCHED;
            if (staged[index] != right) {
                return "int %d of %d is 0x%08x instead of 0x%08x".formatted(index, count, staged[index], right);
            }
        }
        return null;
    }

    @Override
    public void close() {
        for (BufferKind kind : kinds()) {
            if (inputs.get(kind) instanceof DeviceBuffer<?> input
                    && outputs.get(kind) instanceof DeviceBuffer<?> output) {
                input.close();
                output.close();
            }
        }
    }

    private Object write(Object buffer, int count, IntUnaryOperator values) {
        for (int index = 0; index < count + MARGIN; index++) {
            staged[index] = index < count ? values.applyAsInt(index) : UNTOUCHED;
        }
        if (buffer instanceof int[] array) {
            System.arraycopy(staged, 0, array, 0, count + MARGIN);
        } else if (buffer instanceof IntBuffer direct) {
            direct.put(0, staged, 0, count + MARGIN);
        } else {
            onGpu(buffer).copyFrom(staged, 0, count + MARGIN);
        }
        return buffer;
    }

    private int mix(int index) {
        return (int) (((((long) round << Integer.SIZE) ^ index) * 0x9e3779b97f4a7c15L) >>> Integer.SIZE);
    }

    @SuppressWarnings("unchecked") // All that allocate makes hold ints.
    private static DeviceBuffer<int[]> onGpu(Object buffer) {
        return (DeviceBuffer<int[]>) buffer;
    }

    private static Object allocate(BufferKind kind, int count) {
        return switch (kind) {
            case ARRAY -> new int[count];
            case DIRECT ->
                ByteBuffer.allocateDirect(count * Integer.BYTES)
                        .order(ByteOrder.nativeOrder())
                        .asIntBuffer();
            case MPI -> MPI.newIntBuffer(count);
            case PINNED -> DeviceBuffer.allocatePinned(int[].class, count);
            case DEVICE -> DeviceBuffer.allocate(int[].class, count);
        };
    }
}
