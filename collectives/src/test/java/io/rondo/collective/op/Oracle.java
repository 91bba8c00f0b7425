package io.rondo.collective.op;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** The predefined reductions in plain Java, one number at a time. */
public final class Oracle {
    private static final double[] SPECIAL = {
        0.0,
        -0.0,
        1,
        -1,
        2,
        0.1,
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        Float.MAX_VALUE,
        Float.MIN_VALUE
    };
    private static final Tiny FLOAT16 = new Tiny(10, 15);
    private static final Tiny BFLOAT16 = new Tiny(7, 127);

    private Oracle() {}

    /** Noise, which has NaNs of any payload, mixed with the values at which operations go wrong. */
    public static ByteBuffer numbers(Random random, NumberType type, int count) {
        byte[] bytes = new byte[count * type.extent];
        random.nextBytes(bytes);
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
        int step = type.name().endsWith("COMPLEX") ? type.extent / 2 : type.extent;
        for (int at = 0; at + step <= buffer.capacity(); at += step) {
            if (random.nextBoolean()) {
                continue;
            }
            double value = SPECIAL[random.nextInt(SPECIAL.length)];
            switch (type) {
                case FLOAT, FLOAT_COMPLEX, FLOAT_INT -> buffer.putFloat(at, (float) value);
                case DOUBLE, DOUBLE_COMPLEX, DOUBLE_INT -> buffer.putDouble(at, value);
                case FLOAT16 -> buffer.putShort(at, FLOAT16.round(value));
                case BFLOAT16 -> buffer.putShort(at, BFLOAT16.round(value));
                default ->
                    Arrays.fill(bytes, at, at + (type.supports(Operator.MAXLOC) ? step / 2 : step), (byte) value);
            }
        }
        return buffer;
    }

    /** Combines the numbers at one offset of {@code a} and {@code b} into {@code c}. */
    static void combine(Operator op, NumberType type, ByteBuffer a, ByteBuffer b, ByteBuffer c, int at) {
        switch (type) {
            case UINT8 -> c.put(at, (byte) integer(op, a.get(at) & 0xff, b.get(at) & 0xff));
            case UINT16 -> c.putChar(at, (char) integer(op, a.getChar(at), b.getChar(at)));
            case INT16 -> c.putShort(at, (short) integer(op, a.getShort(at), b.getShort(at)));
            case INT32 -> c.putInt(at, (int) integer(op, a.getInt(at), b.getInt(at)));
            case INT64 -> c.putLong(at, integer(op, a.getLong(at), b.getLong(at)));
            case FLOAT -> put(c, at, (float) real(op, a.getFloat(at), b.getFloat(at)));
            case DOUBLE -> put(c, at, real(op, a.getDouble(at), b.getDouble(at)));
            case FLOAT16 -> c.putShort(at, FLOAT16.combine(op, a.getShort(at), b.getShort(at)));
            case BFLOAT16 -> c.putShort(at, BFLOAT16.combine(op, a.getShort(at), b.getShort(at)));
            case FLOAT_COMPLEX -> {
                float[] x = {a.getFloat(at), a.getFloat(at + 4)};
                float[] y = {b.getFloat(at), b.getFloat(at + 4)};
                put(c, at, op == Operator.SUM ? x[0] + y[0] : x[0] * y[0] - x[1] * y[1]);
                put(c, at + 4, op == Operator.SUM ? x[1] + y[1] : x[0] * y[1] + x[1] * y[0]);
            }
            case DOUBLE_COMPLEX -> {
                double[] x = {a.getDouble(at), a.getDouble(at + 8)};
                double[] y = {b.getDouble(at), b.getDouble(at + 8)};
                put(c, at, op == Operator.SUM ? x[0] + y[0] : x[0] * y[0] - x[1] * y[1]);
                put(c, at + 8, op == Operator.SUM ? x[1] + y[1] : x[0] * y[1] + x[1] * y[0]);
            }
            default -> locate(op == Operator.MAXLOC ? 1 : -1, type, a, b, c, at);
        }
    }

    /** Combines the numbers at one offset of several operands, in their order. 16-bit reals are rounded only once. */
    public static void fold(Operator op, NumberType type, List<ByteBuffer> operands, ByteBuffer c, int at) {
        if (type == NumberType.FLOAT16 || type == NumberType.BFLOAT16) {
            Tiny tiny = type == NumberType.FLOAT16 ? FLOAT16 : BFLOAT16;
            double result = operands.stream()
                    .mapToDouble(operand -> tiny.value(operand.getShort(at)))
                    .reduce((a, b) -> (float) real(op, a, b))
                    .orElseThrow();
            c.putShort(at, tiny.round(result));
            return;
        }
        for (int next = 1; next < operands.size(); next++) {
            combine(op, type, next == 1 ? operands.get(0) : c, operands.get(next), c, at);
        }
    }

    private static void locate(int sign, NumberType type, ByteBuffer a, ByteBuffer b, ByteBuffer c, int at) {
        // Double.compare puts NaN above all else, and adding zero makes the two zeros one.
        int order = switch (type) {
            case SHORT_INT -> sign * Short.compare(a.getShort(at), b.getShort(at));
            case INT2 -> sign * Integer.compare(a.getInt(at), b.getInt(at));
            case LONG_INT -> sign * Long.compare(a.getLong(at), b.getLong(at));
            case FLOAT_INT -> Double.compare(sign * a.getFloat(at) + 0.0, sign * b.getFloat(at) + 0.0);
            default -> Double.compare(sign * a.getDouble(at) + 0.0, sign * b.getDouble(at) + 0.0);
        };
        int index = at + type.extent / 2;
        ByteBuffer winner = order > 0 || (order == 0 && a.getInt(index) <= b.getInt(index)) ? a : b;
        c.put(at, winner, at, type == NumberType.SHORT_INT ? Short.BYTES : index - at);
        c.putInt(index, winner.getInt(index));
    }

    private static long integer(Operator op, long a, long b) {
        return switch (op) {
            case MAX -> Math.max(a, b);
            case MIN -> Math.min(a, b);
            case SUM -> a + b;
            case PROD -> a * b;
            case LAND -> a != 0 && b != 0 ? 1 : 0;
            case LOR -> a != 0 || b != 0 ? 1 : 0;
            case LXOR -> (a != 0) != (b != 0) ? 1 : 0;
            case BAND -> a & b;
            case BOR -> a | b;
            default -> a ^ b;
        };
    }

    private static double real(Operator op, double a, double b) {
        return switch (op) {
            case MAX -> Math.max(a, b);
            case MIN -> Math.min(a, b);
            case SUM -> a + b;
            default -> a * b;
        };
    }

    private static void put(ByteBuffer buffer, int at, float value) {
        buffer.putInt(at, Float.floatToIntBits(value));
    }

    private static void put(ByteBuffer buffer, int at, double value) {
        buffer.putLong(at, Double.doubleToLongBits(value));
    }

    /** A 16-bit real, which rounds by searching a table of all its magnitudes. */
    private static final class Tiny {
        private final int infinity;
        private final int nan;

        /** The last entry is the power of two that infinity stands for when rounding. */
        private final double[] magnitudes;

        Tiny(int fractionBits, int bias) {
            infinity = (2 * bias + 1) << fractionBits;
            nan = infinity | 1 << (fractionBits - 1);
            magnitudes = new double[infinity + 1];
            Arrays.setAll(magnitudes, bits -> {
                int exponent = Math.max(1, bits >> fractionBits);
                return Math.scalb((double) (bits - ((exponent - 1) << fractionBits)), exponent - bias - fractionBits);
            });
        }

        short combine(Operator op, short a, short b) {
            return round((float) real(op, value(a), value(b)));
        }

        short round(double value) {
            if (Double.isNaN(value)) {
                return (short) nan;
            }
            double magnitude = Math.min(Math.abs(value), magnitudes[infinity]);
            int bits = Arrays.binarySearch(magnitudes, magnitude);
            if (bits < 0) {
                int below = -bits - 2;
                double middle = (magnitudes[below] + magnitudes[below + 1]) / 2;
                bits = magnitude < middle || (magnitude == middle && below % 2 == 0) ? below : below + 1;
            }
            return (short) (Math.copySign(1, value) < 0 ? bits | 0x8000 : bits);
        }

        private double value(short stored) {
            int bits = stored & 0x7fff;
            double magnitude =
                    bits < infinity ? magnitudes[bits] : bits == infinity ? Double.POSITIVE_INFINITY : Double.NaN;
            return stored < 0 ? -magnitude : magnitude;
        }
    }
}
