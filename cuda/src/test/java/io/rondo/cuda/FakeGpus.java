package io.rondo.cuda;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/**
 * The GPUs of one node, for ranks that are threads of one JVM; each rank is a {@link FakeProcess}. As on real ones, work
 * ends some time after it was queued, streams advance in any order, freed addresses come back, and memory lives until
 * the last mapping of it is closed. What CUDA leaves undefined is a fault, which fails the test at {@link #close}.
 *
 * <p>All state, the processes' included, is guarded by this object.
 */
public final class FakeGpus implements AutoCloseable {
    /** Physical memory. */
    static final class Block {
        final long serial;
        final int device;
        final Memory bytes;
        int references = 1;
        boolean freed;

        Block(long serial, int device, Memory bytes) {
            this.serial = serial;
            this.device = device;
            this.bytes = bytes;
        }
    }

    /** Work on a stream; it returns false while it cannot run yet. */
    private record Stream(ArrayDeque<BooleanSupplier> work) {}

    private final int deviceCount;
    private final long totalBytes;
    private final Random random;
    private final Map<Integer, FakeProcess> processes = new HashMap<>();
    private final Map<Long, Block> blocks = new HashMap<>();
    private final Map<Long, Stream> streams = new TreeMap<>();
    private final List<Throwable> faults = new ArrayList<>();
    private final Thread hardware = new Thread(this::runUntilClosed, "fake GPU");
    int freedWhileMapped;
    volatile boolean nvlink = true;
    volatile boolean sanitized;
    private long lastSerial = 100;
    private boolean underMps;
    private volatile boolean closed;

    /** GPUs that stand still but for {@link #runAll} and the calls that wait for them. */
    public FakeGpus(int deviceCount, long totalBytes, long seed) {
        this.deviceCount = deviceCount;
        this.totalBytes = totalBytes;
        this.random = new Random(seed);
    }

    /** One GPU of 64 MiB that works on its own. */
    public static FakeGpus running(long seed) {
        return new FakeGpus(1, 64 << 20, seed).start();
    }

    /** Lets the GPUs work on a thread of their own. */
    public FakeGpus start() {
        hardware.setDaemon(true);
        hardware.start();
        return this;
    }

    public FakeGpus withoutNvlink() {
        nvlink = false;
        return this;
    }

    /** As under compute-sanitizer, a kernel may reach only what was mapped before its launch. */
    public FakeGpus sanitized() {
        sanitized = true;
        return this;
    }

    public synchronized FakeGpus underMps() {
        underMps = true;
        return this;
    }

    /** A rank's process. The first call says which GPUs it sees, as CUDA_VISIBLE_DEVICES does; all, if none is named. */
    public synchronized FakeProcess process(int rank, int... visible) {
        int[] seen =
                visible.length > 0 ? visible : IntStream.range(0, deviceCount).toArray();
        return processes.computeIfAbsent(rank, absent -> new FakeProcess(this, seen));
    }

    /** Keeps a stream busy for a while. */
    public synchronized void delay(long context, long stream, Duration time) {
        long end = System.nanoTime() + time.toNanos();
        enqueue(queueOf(context, stream), () -> System.nanoTime() - end >= 0);
    }

    /** Runs all the work that can run. */
    public synchronized void runAll() {
        while (step()) {
            Thread.onSpinWait();
        }
    }

    /** How often memory was freed while another process had it mapped. */
    public synchronized int freedWhileMapped() {
        return freedWhileMapped;
    }

    /** The memory in use on all GPUs, freed memory that is still mapped included. */
    public synchronized long usedBytes() {
        return IntStream.range(0, deviceCount).mapToLong(this::usedBytes).sum();
    }

    @Override
    public synchronized void close() {
        closed = true;
        streams.clear();
        checkForFault();
    }

    Device device(int ordinal, int device) {
        String busId = "0000:0" + device + ":00.0";
        return new Device(ordinal, new UUID(7, device), "Fake GPU", busId, totalBytes, underMps);
    }

    long newSerial() {
        return ++lastSerial;
    }

    /** A device of -1 stands for the host. */
    Block allocate(int device, long bytes) {
        if (device >= 0 && usedBytes(device) + bytes > totalBytes) {
            throw ErrorClass.NO_MEM.error("cuMemAlloc failed: out of memory");
        }
        Block block = new Block(newSerial(), device, Memory.allocate(bytes));
        fill(block.bytes, (byte) 0xA5);
        blocks.put(block.serial, block);
        return block;
    }

    Map<Long, Block> blocks() {
        return blocks;
    }

    void release(Block block) {
        if (--block.references == 0) {
            blocks.remove(block.serial);
            block.bytes.free();
        }
    }

    /** The stream that a handle stands for on this thread. */
    static long queueOf(long context, long handle) {
        if (handle == Driver.PER_THREAD_STREAM) {
            return Long.MIN_VALUE + System.identityHashCode(Thread.currentThread());
        }
        return handle == Driver.LEGACY_STREAM ? context : handle;
    }

    void enqueue(long stream, BooleanSupplier work) {
        streams.computeIfAbsent(stream, absent -> new Stream(new ArrayDeque<>()))
                .work
                .addLast(work);
        LockSupport.unpark(hardware);
    }

    synchronized boolean isIdle(long stream) {
        checkForFault();
        return !streams.containsKey(stream);
    }

    /** The caller must not hold the lock, since another rank may have to act first. */
    void synchronize(long stream) {
        while (!isIdle(stream)) {
            if (!step(stream)) {
                Thread.yield();
            }
        }
    }

    Random random() {
        return random;
    }

    /** Records a misuse, and returns it for throwing. */
    AssertionError fault(String what) {
        AssertionError fault = new AssertionError("fake GPU: " + what);
        faults.add(fault);
        return fault;
    }

    static void fill(Memory memory, byte value) {
        byte[] bytes = new byte[(int) Math.min(memory.size(), 1 << 16)];
        Arrays.fill(bytes, value);
        for (long at = 0; at < memory.size(); at += bytes.length) {
            HostCopy.copy(Memory.of(bytes), 0, memory, at, Math.min(bytes.length, memory.size() - at));
        }
    }

    long usedBytes(int device) {
        return blocks.values().stream()
                .filter(block -> block.device == device)
                .mapToLong(block -> block.bytes.size())
                .sum();
    }

    private void checkForFault() {
        if (!faults.isEmpty()) {
            throw new AssertionError(faults.get(0));
        }
    }

    private void runUntilClosed() {
        while (!closed) {
            if (!step()) {
                LockSupport.parkNanos(1_000_000);
            }
        }
    }

    private synchronized boolean step() {
        List<Long> candidates = new ArrayList<>(streams.keySet());
        while (!candidates.isEmpty()) {
            if (step(candidates.remove(random.nextInt(candidates.size())))) {
                return true;
            }
        }
        return false;
    }

    private synchronized boolean step(long handle) {
        Stream stream = streams.get(handle);
        try {
            if (stream == null || !stream.work.getFirst().getAsBoolean()) {
                return false;
            }
            stream.work.removeFirst();
            if (stream.work.isEmpty()) {
                streams.remove(handle);
            }
        } catch (AssertionError | RuntimeException e) {
            faults.add(e);
            streams.remove(handle);
        }
        return true;
    }
}
