package io.rondo.cuda;

import io.rondo.memory.HostArithmetic;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import java.nio.ByteBuffer;
import java.util.stream.LongStream;

/** The kernel of {@code reduce.cuh}, written again from the struct there, with the host's arithmetic. */
final class FakeReduce {
    private static final int CAPACITY = 32;
    private static final int WORD_BYTES = 16;
    private static final int FLOAT = 5;
    private static final int FLOAT16 = 7;
    private static final int BFLOAT16 = 8;
    private static final int SHORT_INT = 12;
    private static final int LONG_INT = 13;
    private static final int DOUBLE_INT = 15;

    /** It works from the end in pieces, so that a target which overlaps a source elsewhere spoils the result. */
    private static final int PIECE_BYTES = 1024;

    private final long from;
    private final long to;
    private final int operator;
    private final int type;
    private final long[] sources;

    /** For each its origin, and the positions from and to. */
    private final long[] targets;

    private final FakeKernels.Bus bus;

    private FakeReduce(ByteBuffer in, FakeKernels.Bus bus, boolean fromSources) {
        this.bus = bus;
        from = in.getLong();
        to = in.getLong();
        operator = in.getInt();
        type = in.getInt();
        int sourceCount = in.getInt();
        int targetCount = in.getInt();
        if (from % WORD_BYTES != 0 || from >= to || sourceCount < 2 || Math.max(sourceCount, targetCount) > CAPACITY) {
            throw new AssertionError("a reduction of " + sourceCount + " sources from " + from + " to " + to);
        }
        int firstTarget = in.position() + CAPACITY * Long.BYTES;
        sources = fromSources
                ? FakeExchange.presentSources(in.getLong(), sourceCount, bus)
                : LongStream.generate(in::getLong).limit(sourceCount).toArray();
        in.position(firstTarget);
        targets = LongStream.generate(in::getLong).limit(3L * targetCount).toArray();
    }

    static void run(ByteBuffer argument, FakeKernels.Bus bus, boolean fromSources) {
        FakeReduce kernel = new FakeReduce(argument, bus, fromSources);
        for (long piece = (kernel.to - kernel.from - 1) / PIECE_BYTES;
                piece >= 0 && kernel.sources.length > 0;
                piece--) {
            long start = kernel.from + piece * PIECE_BYTES;
            kernel.store(start, kernel.fold(start, (int) Math.min(PIECE_BYTES, kernel.to - start)));
        }
    }

    private Memory fold(long start, int bytes) {
        Memory result = load(sources[0] + start, bytes);
        for (int i = 1; i < sources.length; i++) {
            Memory operand = load(sources[i] + start, bytes);
            HostArithmetic.combine(operator, isTiny() ? FLOAT : type, result, 0, operand, 0, result, 0, result.size());
        }
        if (!isTiny()) {
            return result;
        }
        float[] wide = new float[bytes / Short.BYTES];
        short[] tiny = new short[wide.length];
        HostCopy.copy(result, 0, Memory.of(wide), 0, result.size());
        for (int i = 0; i < tiny.length; i++) {
            tiny[i] = narrow(wide[i]);
        }
        return Memory.of(tiny);
    }

    private Memory load(long address, int bytes) {
        Memory copy = Memory.of(new byte[bytes]);
        short[] tiny = new short[bytes / Short.BYTES];
        HostCopy.copy(bus.reach(address, bytes), 0, isTiny() ? Memory.of(tiny) : copy, 0, bytes);
        if (!isTiny()) {
            return copy;
        }
        float[] wide = new float[tiny.length];
        for (int i = 0; i < tiny.length; i++) {
            wide[i] = widen(tiny[i]);
        }
        return Memory.of(wide);
    }

    private void store(long start, Memory result) {
        for (int i = 0; i < targets.length; i += 3) {
            long end = Math.min(start + result.size(), targets[i + 2]);
            for (long at = Math.max(start, targets[i + 1]); at < end; at++) {
                long first = at;
                while (at < end && !isPadding(at)) {
                    at++;
                }
                if (at > first) {
                    HostCopy.copy(result, first - start, bus.reach(targets[i] + first, at - first), 0, at - first);
                }
            }
        }
    }

    private boolean isPadding(long position) {
        return switch (type) {
            case SHORT_INT -> position % 8 / 2 == 1;
            case LONG_INT, DOUBLE_INT -> position % 16 >= 12;
            default -> false;
        };
    }

    private boolean isTiny() {
        return type == FLOAT16 || type == BFLOAT16;
    }

    private float widen(short bits) {
        if (type == BFLOAT16) {
            return Float.intBitsToFloat(bits << 16);
        }
        int shifted = (bits & 0x7fff) << 13;
        float magnitude = (bits & 0x7c00) == 0x7c00
                ? Float.intBitsToFloat(shifted | 0x7f800000)
                : Float.intBitsToFloat(shifted) * 0x1p112f;
        return bits < 0 ? -magnitude : magnitude;
    }

    private short narrow(float value) {
        int fractionBits = type == FLOAT16 ? 10 : 7;
        int bias = type == FLOAT16 ? 15 : 127;
        int infinity = (2 * bias + 1) << fractionBits;
        if (Float.isNaN(value)) {
            return (short) (infinity | 1 << (fractionBits - 1));
        }
        int exponent = Math.max(Math.getExponent(value), 1 - bias);
        double steps = Math.rint(Math.scalb((double) Math.abs(value), fractionBits - exponent));
        int magnitude = (int) Math.min(infinity, ((exponent + bias - 1) << fractionBits) + steps);
        return (short) (magnitude | (Float.floatToRawIntBits(value) >>> 16 & 0x8000));
    }
}
