package io.rondo.bench.micro;

import io.rondo.collective.op.NumberType;
import io.rondo.collective.op.Operator;
import io.rondo.collective.op.PredefinedReduction;
import io.rondo.collective.op.Reduction;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Reductions beside a plain copy of as many bytes, and beside sums of doubles written in Java. As in a collective, one
 * operand has arrived in native memory and is combined into the program's buffer.
 */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 2, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Fork(1)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and then calls the set-up methods.
public class ReductionBenchmark {
    /** The two operands. */
    @State(Scope.Thread)
    public static class Operands {
        @Param({"8", "32768", "67108864"})
        public int bytes;

        @Param({"array", "direct"})
        public String buffer;

        private final double[] leftPiece = new double[1024];
        private final double[] rightPiece = new double[leftPiece.length];
        private final Memory leftCopy = Memory.of(leftPiece);
        private final Memory rightCopy = Memory.of(rightPiece);
        private ByteBuffer arrived;
        private ByteBuffer direct;
        private double[] array;
        private Memory left;
        private Memory right;

        @Setup
        public void allocate() {
            array = new double[bytes / Double.BYTES];
            Arrays.fill(array, 1);
            arrived = directCopy(array);
            direct = directCopy(array);
            left = Memory.of(arrived);
            right = Memory.of(buffer.equals("array") ? array : direct);
        }

        private static ByteBuffer directCopy(double[] values) {
            ByteBuffer copy = ByteBuffer.allocateDirect(values.length * Double.BYTES);
            copy.order(ByteOrder.nativeOrder()).asDoubleBuffer().put(values);
            return copy;
        }
    }

    /** A reduction, named as {@code OPERATOR:TYPE}. */
    @State(Scope.Thread)
    public static class Kernel {
        @Param({"SUM:DOUBLE", "MAX:FLOAT", "SUM:INT32", "SUM:FLOAT16", "SUM:BFLOAT16", "MINLOC:FLOAT_INT"})
        public String kernel;

        private Reduction reduction;
        private long count;

        @Setup
        public void choose(Operands operands) {
            String[] words = kernel.split(":", 2);
            NumberType type = NumberType.valueOf(words[1]);
            reduction = new PredefinedReduction(Operator.valueOf(words[0]), type);
            count = operands.bytes / type.extent;
        }
    }

    @Benchmark
    public void reduce(Operands operands, Kernel kernel) {
        kernel.reduction.combine(operands.left, 0, operands.right, 0, operands.right, 0, kernel.count);
    }

    @Benchmark
    public void copy(Operands operands) {
        HostCopy.copy(operands.left, 0, operands.right, 0, operands.bytes);
    }

    @Benchmark
    public void sumInJava(Operands operands) {
        ByteBuffer arrived = operands.arrived;
        if (operands.buffer.equals("array")) {
            double[] array = operands.array;
            for (int i = 0; i < array.length; i++) {
                array[i] += arrived.getDouble(i * Double.BYTES);
            }
        } else {
            ByteBuffer direct = operands.direct;
            for (int at = 0; at < direct.capacity(); at += Double.BYTES) {
                direct.putDouble(at, direct.getDouble(at) + arrived.getDouble(at));
            }
        }
    }

    /** The only way to make Java 17 vectorise the sum for any memory and offset. */
    @Benchmark
    public void sumInJavaOnCopies(Operands operands) {
        double[] left = operands.leftPiece;
        double[] right = operands.rightPiece;
        for (long done = 0; done < operands.bytes; done += operands.leftCopy.size()) {
            int bytes = (int) Math.min(operands.leftCopy.size(), operands.bytes - done);
            HostCopy.copy(operands.left, done, operands.leftCopy, 0, bytes);
            HostCopy.copy(operands.right, done, operands.rightCopy, 0, bytes);
            int count = bytes / Double.BYTES;
            for (int i = 0; i < count; i++) {
                right[i] += left[i];
            }
            HostCopy.copy(operands.rightCopy, 0, operands.right, done, bytes);
        }
    }
}
