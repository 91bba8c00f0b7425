package io.rondo.cuda;

import io.rondo.cuda.FakeAddressSpace.Origin;
import io.rondo.cuda.FakeAddressSpace.Range;
import io.rondo.cuda.FakeGpus.Block;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.os.Linux;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One process on the {@link FakeGpus}: its driver, and the application's side of that. */
public final class FakeProcess extends Driver implements CudaApplication {
    private static final int HOST = -1;
    private static final long INVALID_HANDLE = -400;
    private static final long NO_PEER_ACCESS = -217;

    private final FakeGpus gpus;
    private final int[] visible;
    private final FakeAddressSpace space;
    private final ThreadLocal<ArrayDeque<Long>> current = ThreadLocal.withInitial(ArrayDeque::new);
    private final Map<Long, Integer> ordinalsByContext = new HashMap<>();
    private final Map<Integer, Long> primaries = new HashMap<>();
    private final FakeModules modules = new FakeModules();
    private final Map<Long, Long> contextsByStream = new HashMap<>();

    /** The real driver launches, allocates, pins and maps nothing while cuMemFree waits. */
    private final ReentrantLock freeing = new ReentrantLock();

    public volatile boolean faulted;
    int retains;
    private int launches;
    private int opens;
    private int exports;
    private boolean refusesDescriptors;
    private boolean failNextOpen;
    private volatile long capturing = PointerCache.NO_STREAM;

    FakeProcess(FakeGpus gpus, int[] visible) {
        this.gpus = gpus;
        this.visible = visible.clone();
        this.space = new FakeAddressSpace(gpus);
    }

    public int launches() {
        return locked(() -> launches);
    }

    /** How often a mapping of another process's memory was opened. */
    public int opens() {
        return locked(() -> opens);
    }

    public void failNextOpen() {
        locked(() -> failNextOpen = true);
    }

    /** As where ranks may not trace each other. */
    public void refuseDescriptors() {
        locked(() -> refusesDescriptors = true);
    }

    /** As the first launch of a kernel does: no stream of a context starts later work before all have done what they hold. */
    public void loadKernelLazily(long context) {
        inContext(context, () -> {
            List<Long> streams = streamsOf(context);
            int[] busy = {streams.size()};
            streams.forEach(stream -> gpus.enqueue(stream, () -> --busy[0] >= 0));
            streams.forEach(stream -> gpus.enqueue(stream, () -> busy[0] == 0));
        });
    }

    @Override
    public void capture(long context, long stream, Runnable calls) {
        capturing = stream;
        calls.run();
        capturing = PointerCache.NO_STREAM;
    }

    public long openMappings() {
        return locked(
                () -> space.all().stream().filter(range -> range.origin != null).count());
    }

    /** The allocations, registrations, mappings, exports and streams that this process holds. */
    public int resources() {
        return locked(() -> space.all().size() + contextsByStream.size() + exports);
    }

    @Override
    public Driver driver() {
        return this;
    }

    @Override
    public List<Device> devices() {
        return locked(() -> IntStream.range(0, visible.length)
                .mapToObj(ordinal -> gpus.device(ordinal, visible[ordinal]))
                .toList());
    }

    @Override
    public boolean reachesPeer(int ordinal, int peerOrdinal) {
        return ordinal != peerOrdinal;
    }

    @Override
    public boolean hasNvlink(int ordinal, int peerOrdinal) {
        return gpus.nvlink;
    }

    @Override
    public Nccl nccl(String library) {
        return new FakeNccl(library, gpus, this, space);
    }

    @Override
    public long currentContext() {
        return Objects.requireNonNullElse(current.get().peek(), 0L);
    }

    @Override
    public void pushContext(long context) {
        current.get().push(context);
    }

    @Override
    public void popContext() {
        current.get().pop();
    }

    @Override
    public long primaryContext(int ordinal) {
        return locked(() -> {
            retains++;
            return primaries.computeIfAbsent(ordinal, this::newContext);
        });
    }

    @Override
    public long usedBytes(long context) {
        return locked(() -> gpus.usedBytes(visible[ordinalOf(context)]));
    }

    @Override
    public long createContext() {
        return locked(() -> newContext(0));
    }

    @Override
    public void destroyContext(long context) {
        inContext(context, () -> {
            space.all().stream()
                    .filter(range -> range.allocation.context() == context)
                    .forEach(range -> space.remove(range.allocation.base()));
            ordinalsByContext.remove(context);
        });
    }

    @Override
    public long allocationId(long address) {
        Allocation allocation = describe(address);
        return allocation == null ? 0 : allocation.id();
    }

    @Override
    public @Nullable Allocation describe(long address) {
        synchronized (gpus) {
            Range range = space.find(address);
            return range == null ? null : range.allocation;
        }
    }

    @Override
    public long allocate(long context, long bytes) {
        return allocate(context, Allocator.PLAIN, bytes);
    }

    @Override
    public long allocate(long context, Allocator allocator, long bytes) {
        return afterFrees(() -> {
            int ordinal = ordinalOf(context);
            boolean pinned = allocator == Allocator.PINNED;
            Block block = gpus.allocate(pinned ? HOST : visible[ordinal], bytes);
            long owner = allocator.name().matches(".*(POOL|VIRTUAL)") ? 0 : context;
            boolean exportable =
                    allocator == Allocator.PLAIN || allocator.name().startsWith("EXPORTABLE");
            MemoryKind kind = pinned ? MemoryKind.PINNED : MemoryKind.DEVICE;
            return space.add(kind, block.bytes, block, owner, ordinal, exportable)
                    .allocation
                    .base();
        });
    }

    @Override
    public void free(long context, long address) {
        freeing.lock();
        try {
            synchronizeContext(context);
        } finally {
            freeing.unlock();
        }
        inContext(context, () -> space.remove(address));
    }

    @Override
    public void free(long context, Allocator allocator, long address) {
        inContext(context, () -> space.remove(address));
    }

    @Override
    public long register(long context, Memory host) {
        return afterFrees(() -> space.add(MemoryKind.PINNED, host, null, context, ordinalOf(context), false)
                .allocation
                .base());
    }

    @Override
    public void unregister(long context, Memory host) {
        synchronizeContext(context);
        inContext(context, () -> space.remove(host.address()));
    }

    @Override
    public void copy(long context, long stream, long from, long to, long bytes) {
        copyAsync(context, stream, from, to, bytes);
        synchronize(context, stream);
    }

    @Override
    public void copyAsync(long context, long stream, long from, long to, long bytes) {
        enqueue(
                context,
                stream,
                () -> HostCopy.copy(
                        space.reachOrHost(context, from, bytes), 0, space.reachOrHost(context, to, bytes), 0, bytes));
    }

    @Override
    public void fill(long context, long address, byte value, long bytes) {
        fillAsync(context, LEGACY_STREAM, address, value, bytes);
        Range range = locked(() -> space.require(address));
        if (range.syncMemops || range.allocation.kind() == MemoryKind.PINNED) {
            synchronize(context, LEGACY_STREAM);
        }
    }

    @Override
    public void fillAsync(long context, long stream, long address, byte value, long bytes) {
        enqueue(context, stream, () -> FakeGpus.fill(space.reach(context, address, bytes), value));
    }

    @Override
    public void hold(long context, long stream, long word) {
        awaitWords(context, stream, word, 0, 1);
    }

    @Override
    public boolean syncMemops(long context, long base) {
        inContext(context, () -> space.require(base).syncMemops = true);
        return true;
    }

    @Override
    public byte[] export(long context, Allocation allocation) {
        long base = allocation.base();
        return locked(() -> {
            Range range = space.require(base);
            if (range.allocation.exportableBytes() == 0 || range.allocation.base() != base || range.block == null) {
                throw gpus.fault("this is not the start of an exportable allocation");
            }
            exports++;
            return ByteBuffer.allocate(HANDLE_BYTES)
                    .putLong(range.block.serial)
                    .putInt(Linux.pid())
                    .putLong(range.allocation.context())
                    .putLong(base)
                    .array();
        });
    }

    @Override
    public void unexport(byte[] handle) {
        locked(() -> exports--);
    }

    @Override
    public long open(long context, byte[] handle) {
        return afterFrees(() -> {
            if (failNextOpen) {
                failNextOpen = false;
                return INVALID_HANDLE;
            }
            ByteBuffer fields = ByteBuffer.wrap(handle);
            Block block = gpus.blocks().get(fields.getLong());
            if (fields.getInt() != Linux.pid()) {
                return NO_PEER_ACCESS;
            }
            for (Range range : space.all()) {
                if (range.origin != null
                        && range.allocation.context() == context
                        && range.block == block
                        && !block.freed) {
                    range.opens++;
                    return range.allocation.base();
                }
            }
            if (block == null || block.freed || space.all().stream().anyMatch(range -> block.equals(range.block))) {
                return INVALID_HANDLE;
            }
            if (IntStream.of(visible).noneMatch(device -> device == block.device)) {
                return NO_PEER_ACCESS;
            }
            Origin origin = new Origin(fields.getLong(), fields.getLong());
            if (refusesDescriptors && origin.context() == 0) {
                return DESCRIPTOR_REFUSED;
            }
            if (space.all().stream().anyMatch(range -> origin.equals(range.origin))) {
                return ALREADY_MAPPED;
            }
            opens++;
            block.references++;
            Range range = space.add(MemoryKind.DEVICE, block.bytes, block, context, ordinalOf(context), false);
            range.origin = origin;
            return range.allocation.base();
        });
    }

    @Override
    public void close(long context, long address) {
        synchronizeContext(context);
        inContext(context, () -> {
            if (--space.require(address).opens == 0) {
                space.remove(address);
            }
        });
    }

    @Override
    public String explain(long failure) {
        return failure == NO_PEER_ACCESS ? "peer access is not supported" : "invalid resource handle";
    }

    @Override
    public long createStream(long context) {
        return locked(() -> {
            long stream = gpus.newSerial();
            contextsByStream.put(stream, context);
            return stream;
        });
    }

    @Override
    public void destroyStream(long context, long stream) {
        inContext(context, () -> contextsByStream.remove(stream));
    }

    @Override
    public boolean isIdle(long context, long stream) {
        if (faulted) {
            throw ErrorClass.OTHER.error("work on the GPU failed: unspecified launch failure");
        }
        return afterFrees(() -> gpus.isIdle(queueOf(context, stream)));
    }

    @Override
    public void synchronize(long context, long stream) {
        gpus.synchronize(queueOf(context, stream));
    }

    @Override
    public void writeValue(long context, long stream, long address, int value) {
        enqueue(context, stream, () -> space.reach(context, address, Long.BYTES).putLong(0, value));
    }

    @Override
    public void awaitWords(long context, long stream, long first, int stride, int count) {
        inContext(
                context,
                () -> gpus.enqueue(
                        queueOf(context, stream),
                        () -> IntStream.range(0, count)
                                .allMatch(word -> space.reach(context, first + (long) word * stride, Long.BYTES)
                                                .getLong(0)
                                        != 0)));
    }

    @Override
    public long contextOf(long stream, long forDefault) {
        return locked(() -> contextsByStream.getOrDefault(stream, forDefault));
    }

    @Override
    public boolean isCapturing(long context, long stream) {
        return stream == capturing;
    }

    @Override
    public long loadModule(long context, byte[] ptx) {
        return modules.load(ptx);
    }

    @Override
    public void unloadModule(long context, long module) {
        inContext(context, () -> modules.unload(module));
    }

    @Override
    public long kernel(long context, long module, String name) {
        return modules.kernel(module, name);
    }

    @Override
    public void launch(long context, long stream, long kernel, int groups, int threads, long[] argument, int words) {
        ByteBuffer copy = ByteBuffer.allocate(argument.length * Long.BYTES).order(ByteOrder.nativeOrder());
        copy.asLongBuffer().put(argument, 0, words);
        String name = modules.nameOf(kernel);
        long newest = gpus.sanitized ? locked(gpus::newSerial) : Long.MAX_VALUE;
        FakeKernels.Bus bus = (address, bytes) -> space.reachOlder(context, address, bytes, newest);
        afterFrees(() -> launches++);
        BooleanSupplier run = FakeKernels.start(name, groups, copy, bus, gpus.random());
        inContext(context, () -> gpus.enqueue(queueOf(context, stream), run));
    }

    /** As the real driver does before it takes memory away from a context. */
    private void synchronizeContext(long context) {
        synchronize(context, LEGACY_STREAM);
        locked(() -> streamsOf(context)).forEach(gpus::synchronize);
    }

    private List<Long> streamsOf(long context) {
        return contextsByStream.keySet().stream()
                .filter(stream -> contextsByStream.get(stream) == context)
                .toList();
    }

    private long newContext(int ordinal) {
        long context = gpus.newSerial();
        ordinalsByContext.put(context, ordinal);
        return context;
    }

    @Override
    public int ordinalOf(long context) {
        Integer ordinal = locked(() -> ordinalsByContext.get(context));
        if (ordinal == null) {
            throw gpus.fault("a call in a context that does not exist");
        }
        return ordinal;
    }

    /** A context's legacy stream goes by the context's number. */
    private long queueOf(long context, long stream) {
        inContext(context, () -> {});
        return FakeGpus.queueOf(context, stream);
    }

    private void enqueue(long context, long stream, Runnable work) {
        inContext(
                context,
                () -> gpus.enqueue(queueOf(context, stream), () -> {
                    work.run();
                    return true;
                }));
    }

    private void inContext(long context, Runnable call) {
        synchronized (gpus) {
            ordinalOf(context);
            call.run();
        }
    }

    private <T> T afterFrees(Supplier<T> call) {
        freeing.lock();
        freeing.unlock();
        return locked(call);
    }

    private <T> T locked(Supplier<T> call) {
        synchronized (gpus) {
            return call.get();
        }
    }
}
