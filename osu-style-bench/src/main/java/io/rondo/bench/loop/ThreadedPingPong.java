package io.rondo.bench.loop;

import io.rondo.bench.buffer.BufferRange;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A ping-pong whose iterations are dealt out to several threads in turn. The tag pairs the two sides up. */
public final class ThreadedPingPong implements TimedLoop {
    private final List<PingPong> players;
    private final int mostThreads;
    private final ExecutorService threads;

    /** With {@code ownThreads} on this side and {@code mostThreads} on the side that has more. */
    public ThreadedPingPong(Supplier<PingPong> player, int ownThreads, int mostThreads) {
        this.players = Stream.generate(player).limit(ownThreads).toList();
        this.mostThreads = mostThreads;
        this.threads = Executors.newFixedThreadPool(ownThreads);
    }

    @Override
    public void resize(long size) {
        players.forEach(player -> player.resize(size));
    }

    @Override
    public void run(double[] nanos, int iterations) {
        // Every thread gets a turn however short the run, or its buffer could not be validated.
        double[] all = new double[Math.max(iterations, mostThreads)];
        CompletableFuture.allOf(IntStream.range(0, players.size())
                        .mapToObj(thread -> CompletableFuture.runAsync(() -> play(thread, all), threads))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
        System.arraycopy(all, 0, nanos, 0, iterations);
    }

    @Override
    public boolean isTimed() {
        return players.get(0).isTimed();
    }

    @Override
    public List<BufferRange> sent(int round) {
        return players.stream().flatMap(player -> player.sent(round).stream()).toList();
    }

    @Override
    public List<BufferRange> received(int round) {
        return players.stream()
                .flatMap(player -> player.received(round).stream())
                .toList();
    }

    @Override
    public void close() {
        threads.shutdown();
    }

    private void play(int thread, double[] nanos) {
        for (int i = thread; i < nanos.length; i += players.size()) {
            nanos[i] = players.get(thread).bounce(i);
        }
    }
}
