package io.rondo.bench.micro;

import io.rondo.match.PostedQueue;
import io.rondo.match.QueueEntry;
import io.rondo.match.UnexpectedQueue;
import io.rondo.match.Wildcards;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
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

/** Queueing and matching one receive or message while many of other sources and tags wait. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Fork(1)
@State(Scope.Thread)
public class MatchingBenchmark {
    private static final int OTHER_SOURCES = 16;

    /** The measured tag changes, so that the figure does not depend on one lucky bucket. */
    private static final int TAGS = 64;

    @Param({"10", "1000", "100000"})
    public int waiting;

    private final PostedQueue<String> posted = new PostedQueue<>();
    private final UnexpectedQueue<String> unexpected = new UnexpectedQueue<>();
    private final QueueEntry<String> entry = new QueueEntry<>("measured");
    private int tag;

    @Setup
    public void fill() {
        for (int i = 0; i < waiting; i++) {
            posted.add(new QueueEntry<>("other"), 0, 1 + i % OTHER_SOURCES, TAGS + i);
            unexpected.add(new QueueEntry<>("other"), 0, 1 + i % OTHER_SOURCES, TAGS + i);
        }
    }

    @Benchmark
    public @Nullable String receiveFirst() {
        tag = (tag + 1) % TAGS;
        posted.add(entry, 0, 0, tag);
        String found = posted.find(0, 0, tag);
        posted.remove(entry);
        return found;
    }

    @Benchmark
    public @Nullable String messageFirst() {
        return arriveAndReceive(0);
    }

    @Benchmark
    public @Nullable String messageFirstFromAnySource() {
        return arriveAndReceive(Wildcards.ANY);
    }

    private @Nullable String arriveAndReceive(int source) {
        tag = (tag + 1) % TAGS;
        unexpected.add(entry, 0, 0, tag);
        String found = unexpected.find(0, source, tag);
        unexpected.remove(entry);
        return found;
    }
}
