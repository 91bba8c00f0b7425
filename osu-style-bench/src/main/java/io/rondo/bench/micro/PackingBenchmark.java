package io.rondo.bench.micro;

import io.rondo.datatype.Payload;
import io.rondo.datatype.TypeMap;
import io.rondo.memory.Memory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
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

/** Packing scattered doubles of an array into native memory, by a datatype and by the loop a user would write. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 2, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Fork(1)
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and then calls the set-up method.
public class PackingBenchmark {
    private static final int STRIDE = 4;
    private static final TypeMap DOUBLE = TypeMap.basic(Double.BYTES, Double.BYTES);

    @Param({"16", "1024", "262144"})
    public int blocks;

    private double[] array;
    private int[] picks;
    private ByteBuffer target;
    private Memory packed;
    private Payload vector;
    private Payload indexed;

    @Setup
    public void describe() {
        array = new double[blocks * STRIDE];
        target = ByteBuffer.allocateDirect(blocks * Double.BYTES).order(ByteOrder.nativeOrder());
        packed = Memory.of(target);
        vector = payload(DOUBLE.vector(blocks, 1, DOUBLE.extents(STRIDE)));

        Random random = new Random(1);
        picks = new int[blocks];
        Arrays.setAll(picks, block -> block * STRIDE + random.nextInt(STRIDE - 1));
        int[] lengths = new int[blocks];
        Arrays.fill(lengths, 1);
        indexed = payload(TypeMap.struct(
                lengths, Arrays.stream(picks).mapToLong(DOUBLE::extents).toArray(), block -> DOUBLE));
    }

    @Benchmark
    public void vector() {
        vector.pack(0, packed, 0, vector.bytes());
    }

    @Benchmark
    public void vectorByHand() {
        for (int i = 0; i < blocks; i++) {
            target.putDouble(i * Double.BYTES, array[i * STRIDE]);
        }
    }

    @Benchmark
    public void indexed() {
        indexed.pack(0, packed, 0, indexed.bytes());
    }

    @Benchmark
    public void indexedByHand() {
        for (int i = 0; i < blocks; i++) {
            target.putDouble(i * Double.BYTES, array[picks[i]]);
        }
    }

    private Payload payload(TypeMap type) {
        return new Payload().set(Memory.of(array), 0, type.layout, 1);
    }
}
