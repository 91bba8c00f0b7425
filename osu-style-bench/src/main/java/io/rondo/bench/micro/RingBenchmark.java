package io.rondo.bench.micro;

import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.memory.SharedSegment;
import io.rondo.transport.ring.RingReader;
import io.rondo.transport.ring.RingShape;
import io.rondo.transport.ring.RingWriter;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** One frame from an array through a ring into an array, on one core: the cost of the code without that of the caches. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Fork(1)
@State(Scope.Thread)
public class RingBenchmark {
    private static final RingShape SHAPE = new RingShape(512 << 10);

    @Param({"8", "1024", "16384"})
    public int bytes;

    private final SharedSegment segment = SharedSegment.create(SHAPE.bytes());
    private final RingWriter writer = new RingWriter(segment.memory(), SHAPE);
    private final RingReader reader = new RingReader(segment.memory(), SHAPE);
    private final Memory from = Memory.of(new double[2048]);
    private final Memory to = Memory.of(new double[2048]);

    @Benchmark
    public void passFrame() {
        HostCopy.copy(from, 0, Objects.requireNonNull(writer.claim(bytes)), 0, bytes);
        writer.publish();
        HostCopy.copy(Objects.requireNonNull(reader.next()), 0, to, 0, bytes);
        reader.consume();
    }

    @TearDown
    public void close() {
        segment.close();
    }
}
