package io.rondo.bench;

import io.rondo.bench.BenchmarkKind.Family;
import io.rondo.bench.buffer.BufferKind;
import io.rondo.bench.buffer.DevicePool;
import io.rondo.bench.buffer.ElementType;
import io.rondo.bench.buffer.ReductionPattern.Operator;
import io.rondo.bench.loop.OneSidedLoop.Creation;
import io.rondo.bench.loop.OneSidedLoop.Sync;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What to measure and how. It starts out with OSU's defaults for the benchmark, on direct buffers. */
public final class BenchmarkOptions {
    /** In place of a count of iterations: as many as OSU runs. */
    static final int DEFAULT = -1;

    static final int JIT_WARM_UP_SECONDS = 10;

    /** Above this size OSU runs fewer iterations. */
    private static final int LARGE = 8192;

    final BenchmarkKind benchmark;
    final List<Long> sizes;
    BufferKind leaders = BufferKind.DIRECT;
    BufferKind followers = BufferKind.DIRECT;
    DevicePool pool = DevicePool.NONE;
    ElementType element;
    Operator operator = Operator.SUM;
    int root;

    /** How often all sizes are measured; zero for ever. */
    int cycles = 1;

    /** Whether the time is rank 0's alone, and not the mean over the ranks. */
    boolean rankZeroTimes;

    int window = 64;
    boolean bufferPerMessage;
    boolean validate;
    boolean backToBack;
    /** Zero for half of the ranks. */
    int pairs;

    int senderThreads = 1;
    int receiverThreads = 2;
    int testCalls;
    Creation creation = Creation.ALLOCATE;
    Sync sync = Sync.FLUSH;
    Duration jitWarmUp = Duration.ofSeconds(JIT_WARM_UP_SECONDS);
    private int iterations = DEFAULT;
    private int skipped = DEFAULT;

    /** Sizes are in bytes, with the meaning that they have in the benchmark's first column. */
    public BenchmarkOptions(BenchmarkKind benchmark, List<Long> sizes) {
        this.benchmark = benchmark;
        this.sizes = List.copyOf(sizes);
        this.element = benchmark.element();
    }

    /** The memory of the first and of the second rank of each pair. Collectives use the first on every rank. */
    public BenchmarkOptions memory(BufferKind first, BufferKind second) {
        leaders = first;
        followers = second;
        return this;
    }

    /** The timed iterations at every size. */
    BenchmarkOptions iterations(int count) {
        iterations = count;
        return this;
    }

    /** The untimed iterations before them. */
    BenchmarkOptions skipped(int count) {
        skipped = count;
        return this;
    }

    /** The messages in flight in a bandwidth benchmark, and whether each has a buffer of its own. */
    public BenchmarkOptions window(int messages, boolean ownBuffers) {
        window = messages;
        bufferPerMessage = ownBuffers;
        return this;
    }

    /** Checks the data. The messages of a window then have a buffer each, so that all of them can be checked. */
    BenchmarkOptions validate(boolean enabled) {
        validate = enabled;
        return this;
    }

    /** The longest that the JIT compiler is warmed before the first size; zero for not at all. */
    BenchmarkOptions jitWarmUp(Duration limit) {
        jitWarmUp = limit;
        return this;
    }

    int iterationsAt(long size) {
        return iterations != DEFAULT ? iterations : benchmark.family().iterations(size > LARGE);
    }

    int skippedAt(long size) {
        return skipped != DEFAULT ? skipped : benchmark.family().skipped(size > LARGE);
    }

    int pairsAmong(int ranks) {
        return pairs > 0 ? pairs : ranks / 2;
    }

    long largest() {
        return Collections.max(sizes);
    }

    /** The choices that bear on the results, by name. */
    Map<String, String> description() {
        Map<String, String> choices = new TreeMap<>();
        choices.put("memory", memoryName());
        choices.put("iterations", iterations == DEFAULT ? "default" : Integer.toString(iterations));
        choices.put("validation", validate ? "on" : "off");
        choices.put("jit warm-up", jitWarmUp.toMillis() + " ms");
        if (pool != DevicePool.NONE) {
            choices.put("pool", pool.toString());
        }
        if (benchmark.verb != null) {
            choices.put("window creation", creation.function);
            choices.put("synchronization", sync.functions);
        }
        if (benchmark.family() == Family.BANDWIDTH) {
            choices.put("window", window + (bufferPerMessage || validate ? ", multiple buffers" : ", single buffer"));
        }
        return choices;
    }

    /** Such as {@code array} or {@code direct-device}. */
    String memoryName() {
        return leaders == followers ? leaders.toString() : leaders + "-" + followers;
    }
}
