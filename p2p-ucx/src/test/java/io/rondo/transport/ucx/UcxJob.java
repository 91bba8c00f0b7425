package io.rondo.transport.ucx;

import io.rondo.config.Settings;
import io.rondo.diagnostics.Notices;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.transport.Doorbell;
import io.rondo.transport.Doorbells;
import io.rondo.transport.Endpoint;
import io.rondo.transport.FrameHandler;
import io.rondo.transport.JobContext;
import io.rondo.transport.ProcessTable;
import io.rondo.transport.Transport;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The UCX transports of several ranks in one JVM, driven by the test's thread. */
final class UcxJob implements AutoCloseable {
    final List<String> notices = new CopyOnWriteArrayList<>();

    private final List<Transport> transports;
    private final List<Doorbells> doorbells = new CopyOnWriteArrayList<>();
    private final Map<List<Integer>, Endpoint> links = new HashMap<>();
    private final List<List<Frame>> received = new ArrayList<>();

    /** What carries the bytes, as UCX_TLS names it. */
    enum Wire {
        TCP("tcp"),
        SHARED_MEMORY("sm");

        private final String transports;

        Wire(String transports) {
            this.transports = transports;
        }

        void select() {
            Ucp.setVariable("UCX_TLS", transports);
            Ucp.setVariable("UCX_NET_DEVICES", "lo");
        }
    }

    record Frame(int sender, long address, Memory copy) {
        byte[] bytes() {
            return (byte[]) Objects.requireNonNull(copy.owner());
        }
    }

    UcxJob(Wire wire, int ranks) {
        this(wire, ranks, Map.of());
    }

    UcxJob(Wire wire, int ranks, Map<String, String> settings) {
        wire.select();
        List<CompletableFuture<byte[]>> addresses = new ArrayList<>();
        for (int rank = 0; rank < ranks; rank++) {
            addresses.add(new CompletableFuture<>());
            received.add(new ArrayList<>());
        }
        transports = together(ranks, rank -> UcxTransport.open(job(rank, settings, addresses)));
    }

    static byte[] contents(Memory span) {
        byte[] bytes = new byte[(int) span.size()];
        HostCopy.copy(span, 0, Memory.of(bytes), 0, bytes.length);
        return bytes;
    }

    Transport transport(int rank) {
        return transports.get(rank);
    }

    Endpoint link(int from, int to) {
        return links.computeIfAbsent(List.of(from, to), pair -> transport(from).connect(to));
    }

    List<Frame> received(int rank) {
        return received.get(rank);
    }

    boolean trySend(int from, int to, byte[] bytes) {
        Endpoint link = link(from, to);
        Memory frame = link.claim(bytes.length);
        if (frame == null) {
            return false;
        }
        HostCopy.copy(Memory.of(bytes), 0, frame, 0, bytes.length);
        link.publish();
        return true;
    }

    boolean poll(int rank) {
        return transport(rank)
                .poll((peer, frame) ->
                        received(rank).add(new Frame(peer, frame.address(), Memory.of(contents(frame)))));
    }

    /** Polls the given ranks, or else all, until the condition holds or the test's deadline interrupts. */
    void pollUntil(BooleanSupplier condition, int... ranks) {
        int[] polled =
                ranks.length > 0 ? ranks : IntStream.range(0, transports.size()).toArray();
        while (!condition.getAsBoolean()) {
            if (Thread.interrupted()) {
                throw new AssertionError("the awaited condition never held");
            }
            for (int rank : polled) {
                poll(rank);
            }
        }
    }

    @Override
    public void close() {
        AtomicInteger connected = new AtomicInteger(transports.size());
        FrameHandler ignore = (peer, frame) -> {};
        together(transports.size(), rank -> {
            transport(rank).disconnect();
            connected.decrementAndGet();
            while (connected.get() > 0) {
                transport(rank).poll(ignore);
                Thread.yield();
            }
            return rank;
        });
        transports.forEach(Transport::close);
        doorbells.forEach(Doorbells::close);
    }

    private JobContext job(int rank, Map<String, String> settings, List<CompletableFuture<byte[]>> addresses) {
        Doorbells bells = new Doorbells(rank, Doorbell.create(), Collections.nCopies(addresses.size(), new byte[0]));
        doorbells.add(bells);
        int[] oneNode = new int[addresses.size()];
        return new JobContext(
                new ProcessTable(rank, oneNode, oneNode, List.of("here")),
                Settings.of(settings),
                new Notices(rank, notices::add),
                bells,
                List.of(),
                address -> {
                    addresses.get(rank).complete(address);
                    return addresses.stream().map(CompletableFuture::join).toList();
                });
    }

    private static <T> List<T> together(int ranks, IntFunction<T> body) {
        List<CompletableFuture<T>> running = IntStream.range(0, ranks)
                .mapToObj(rank -> CompletableFuture.supplyAsync(() -> body.apply(rank), UcxJob::startDaemon))
                .toList();
        return running.stream().map(CompletableFuture::join).toList();
    }

    private static void startDaemon(Runnable task) {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
    }
}
