package io.rondo.protocol;

import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.transport.Endpoint;
import io.rondo.transport.FrameHandler;
import io.rondo.transport.JobContext;
import io.rondo.transport.Pollable;
import io.rondo.transport.Transport;
import io.rondo.transport.TransportKind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** A transport between threads that keeps each peer's frames in order, and otherwise delays and refuses at random. */
final class ShuffledTransport implements Transport {
    private static final int MAX_FRAME_BYTES = 4096;

    private final TransportKind kind;
    private final JobContext job;
    private final Wires wires;
    private final Random random;
    private final Memory outgoing = Memory.allocate(MAX_FRAME_BYTES);
    private final Memory incoming = Memory.allocate(MAX_FRAME_BYTES);
    private final List<ArrayDeque<byte[]>> delayed = new ArrayList<>();
    private final List<Integer> busyPeers = new ArrayList<>();
    private boolean refused;

    /** The frames in flight between all ranks. */
    static final class Wires {
        private final Map<List<Object>, Queue<Frame>> queues = new ConcurrentHashMap<>();

        private Queue<Frame> to(TransportKind kind, int rank) {
            return queues.computeIfAbsent(List.of(kind, rank), unused -> new ConcurrentLinkedQueue<>());
        }
    }

    private record Frame(int from, byte[] bytes) {}

    ShuffledTransport(TransportKind kind, JobContext job, Wires wires, long seed) {
        this.kind = kind;
        this.job = job;
        this.wires = wires;
        this.random = new Random(seed * 1009 + job.processes().rank);
        for (int peer = 0; peer < job.processes().size(); peer++) {
            delayed.add(new ArrayDeque<>());
        }
        job.exchange().apply(new byte[0]); // Doorbells count on one.
    }

    @Override
    public Endpoint connect(int peer) {
        Queue<Frame> wire = wires.to(kind, peer);
        Memory frame = new Memory();
        return new PlainEndpoint() {
            @Override
            public int maxFrameBytes() {
                return MAX_FRAME_BYTES;
            }

            @Override
            public @Nullable Memory claim(int bytes) {
                boolean full = random.nextInt(8) == 0;
                refused |= full;
                return full ? null : frame.wrap(outgoing, 0, bytes);
            }

            @Override
            public void publish() {
                byte[] bytes = new byte[(int) frame.size()];
                HostCopy.copy(frame, 0, Memory.of(bytes), 0, bytes.length);
                wire.add(new Frame(job.processes().rank, bytes));
                job.doorbells().of(peer).ring();
            }
        };
    }

    @Override
    public boolean poll(FrameHandler handler) {
        Queue<Frame> wire = wires.to(kind, job.processes().rank);
        for (Frame frame = wire.poll(); frame != null; frame = wire.poll()) {
            if (delayed.get(frame.from()).isEmpty()) {
                busyPeers.add(frame.from());
            }
            delayed.get(frame.from()).add(frame.bytes());
        }
        boolean worked = refused || !busyPeers.isEmpty();
        refused = false;
        for (int turns = random.nextInt(6); turns > 0 && !busyPeers.isEmpty(); turns--) {
            Integer peer = busyPeers.get(random.nextInt(busyPeers.size()));
            byte[] bytes = delayed.get(peer).remove();
            if (delayed.get(peer).isEmpty()) {
                busyPeers.remove(peer);
            }
            HostCopy.copy(Memory.of(bytes), 0, incoming, 0, bytes.length);
            handler.onFrame(peer, incoming.slice(0, bytes.length));
        }
        return worked;
    }

    @Override
    public int prepareToSleep() {
        return refused || !busyPeers.isEmpty() ? Pollable.STAY_AWAKE : Pollable.NO_DESCRIPTOR;
    }

    @Override
    public void close() {
        outgoing.free();
        incoming.free();
    }
}
