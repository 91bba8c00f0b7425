package io.rondo.cuda;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.BlockPool;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What the library keeps in one CUDA context. That is the context of the application's memory rather than one of our
 * own, because a GPU serves contexts by turns and each change costs more than a hundred microseconds.
 */
public final class GpuContext {
    private static final int POLLS_BETWEEN_FAULT_CHECKS = 1 << 14;
    private static final long KEPT_SCRATCH_BYTES = 128 << 20;

    public final Driver driver;
    public final Device device;
    public final long context;
    private final BooleanSupplier streamsHeld;
    private final BlockPool scratch;
    private final Map<UUID, Boolean> nvlinks = new HashMap<>();
    private final Map<UUID, Boolean> reachable = new HashMap<>();
    private final long groupCounter;
    private final long groupCounterId;
    public final GpuFlags flags = new GpuFlags(null);
    private final long flagsOnDevice;
    private final long copyModule;
    private final long reduceModule;
    public final CopyStream copyStream;
    public final ReduceKernel reducer;

    /** By word of the flags, the last event that was recorded for it. */
    private final long[] recorded = new long[GpuFlags.EVENT_WORDS];

    private volatile long lastEvent = GpuFlags.EVENT_WORDS;

    /** A poll has reported that all events before this one have occurred. */
    private volatile long firstPendingEvent = lastEvent + 1;

    private long awaitedByCleanup;
    private int pollsInVain;
    private boolean admittedLibrary;
    private @Nullable StagingPool staging;
    private @Nullable StreamResources forStreams;

    /** Loads all kernels now: loading one may wait for the application's own, which no poll may do. */
    GpuContext(
            Driver driver, Device device, long context, Consumer<Allocation> freeLater, BooleanSupplier streamsHeld) {
        this.driver = driver;
        this.device = device;
        this.context = context;
        this.streamsHeld = streamsHeld;
        flags.setGpu(device.uuid());
        scratch = new BlockPool(KEPT_SCRATCH_BYTES) {
            @Override
            protected Memory allocate(long bytes) {
                return GpuContext.this.allocate(bytes);
            }

            @Override
            protected void free(Memory block) {
                freeLater.accept(DeviceRegion.of(block).allocation());
            }
        };
        groupCounter = driver.allocate(context, Integer.BYTES);
        groupCounterId = driver.allocationId(groupCounter);
        flagsOnDevice = driver.register(context, flags.words);
        copyModule = driver.loadModule(context, ptx("copy"));
        reduceModule = driver.loadModule(context, ptx("reduce"));
        copyStream = new CopyStream(this, copyModule, groupCounter, flagsOnDevice + GpuFlags.LAUNCH_OFFSET);
        reducer = new ReduceKernel(copyStream, driver.kernel(context, reduceModule, "reduce"));
    }

    /** Made on first use. */
    public StagingPool staging(StagingPool.Offloader offloader) {
        if (staging == null) {
            staging = new StagingPool(this, offloader);
        }
        return staging;
    }

    /** Whether another GPU is known to be joined to this one by NVLink. A GPU that this process cannot see is not. */
    public boolean hasNvlinkTo(UUID other) {
        return nvlinks.computeIfAbsent(
                other,
                unknown -> driver.devices().stream()
                        .anyMatch(peer ->
                                peer.uuid().equals(other) && driver.hasNvlink(device.ordinal(), peer.ordinal())));
    }

    /** Whether a GPU is this one or has peer access to it. Of one that this process cannot see, that is not known. */
    public boolean reaches(UUID other) {
        return reachable.computeIfAbsent(
                other,
                unknown -> other.equals(device.uuid())
                        || driver.devices().stream()
                                .anyMatch(peer -> peer.uuid().equals(other)
                                        && driver.reachesPeer(peer.ordinal(), device.ordinal())));
    }

    /**
     * Made on first use, which waits for the context's work as loading any kernel does.
     *
     * @param allocator gives so many bytes of staging memory on the GPU, or null
     */
    public StreamResources forStreams(LongFunction<@Nullable Memory> allocator) {
        if (forStreams == null) {
            forStreams = new StreamResources(this, allocator);
        }
        return forStreams;
    }

    /** The staging memory of enqueued calls on the GPU; null if there is none so far. */
    public @Nullable Arena stagingOfStreams() {
        return forStreams == null ? null : forStreams.onGpu;
    }

    /** False once the application has destroyed or reset the context, and with it all that we had there. */
    public boolean isAlive() {
        return driver.allocationId(groupCounter) == groupCounterId;
    }

    /** Throws if the context is gone, or a kernel in it has faulted. It blocks while the program frees memory. Any thread may ask. */
    public void checkForFault() {
        if (!isAlive()) {
            throw ErrorClass.OTHER.error("a CUDA context was destroyed, or faulted, while a message was using it");
        }
        driver.isIdle(context, copyStream.handle);
    }

    /** Lends at least so many bytes, which serve wherever a buffer of the application's does; null if there is no room. */
    public @Nullable Memory takeScratch(long bytes) {
        try {
            return scratch.take(bytes);
        } catch (RondoException e) {
            return nullIfFull(e);
        }
    }

    public void giveScratch(Memory block) {
        scratch.give(block);
    }

    /** Allocates memory that the caller frees; null if there is no room. */
    public @Nullable Memory tryAllocate(long bytes) {
        try {
            return allocate(bytes);
        } catch (RondoException e) {
            return nullIfFull(e);
        }
    }

    /** Undoes {@link Driver#register}. Only for closing down, since it waits. */
    public void unpin(Memory host) {
        drain();
        if (isAlive()) {
            driver.unregister(context, host);
        }
    }

    /** Waits for all that was queued on the copy stream. Only for closing down. */
    public void drain() {
        if (isAlive()) {
            copyStream.flush();
            driver.synchronize(context, copyStream.handle);
        }
    }

    /** See {@link DeviceRegion#admitsLibrary}. */
    boolean admitsLibrary() {
        admittedLibrary = admittedLibrary || !streamsHeld.getAsBoolean();
        return admittedLibrary;
    }

    /** An event that occurs when a stream has done all that was queued on it so far. */
    long recordEvent(long stream) {
        if (driver.isIdle(context, stream)) {
            return GpuFlags.NO_EVENT;
        }
        long event = reserveEvent();
        try {
            driver.writeValue(context, stream, addressOf(event), (int) GpuFlags.valueOf(event));
        } catch (RondoException refused) {
            flags.words.putLong(GpuFlags.offsetOf(event), GpuFlags.valueOf(event));
            throw refused;
        }
        return event;
    }

    /** A new event, whose word the caller must have a stream write. */
    long reserveEvent() {
        // Streams advance in any order, so a word is passed over while an earlier event still needs it.
        for (int tries = 0; tries < recorded.length; tries++) {
            long event = lastEvent + 1;
            lastEvent = event;
            int word = (int) (event % recorded.length);
            if (flags.hasOccurred(recorded[word])) {
                recorded[word] = event;

                return event;
            }
        }
        throw ErrorClass.OTHER.error(
                "%d buffers wait for their CUDA streams already, which is the limit", recorded.length);
    }

    long addressOf(long event) {
        return flagsOnDevice + GpuFlags.offsetOf(event);
    }

    /**
     * For the one thread that frees and unmaps. CUDA makes those calls wait for all work in the context, and blocks every
     * launch meanwhile. So they are put off while a message waits for a stream, until that stream has got to the event.
     */
    boolean mayBeStopped() {
        awaitedByCleanup = awaitedByCleanup == GpuFlags.NO_EVENT ? lastEvent : awaitedByCleanup;
        boolean may = firstPendingEvent > awaitedByCleanup;
        awaitedByCleanup = may ? GpuFlags.NO_EVENT : awaitedByCleanup;
        return may;
    }

    /** Launches what was queued, and returns whether it did or the GPU has come further since the last call. */
    boolean poll() {
        if (!isPending()) {
            return false;
        }
        boolean news = staging != null && staging.poll();
        news |= copyStream.poll();
        news |= passOccurredEvents();
        if (news) {
            pollsInVain = 0;
        } else if (++pollsInVain % POLLS_BETWEEN_FAULT_CHECKS == 0 && !streamsHeld.getAsBoolean()) {
            checkForFault(); // Beside enqueued calls that could block the poll, and another thread does it.
        }
        return news;
    }

    /** Whether a later {@link #poll} will have news, which nothing else would wake this rank for. */
    boolean isPending() {
        return copyStream.isPending() || firstPendingEvent <= lastEvent || (staging != null && staging.isPending());
    }

    void close() {
        // The application's streams are still to write to the flags.
        while (firstPendingEvent <= lastEvent && isAlive()) {
            drain();
            passOccurredEvents();
            Thread.yield();
        }
        drain();
        scratch.close();
        if (staging != null) {
            staging.close();
        }
        if (forStreams != null) {
            forStreams.close();
        }
        if (isAlive()) {
            driver.destroyStream(context, copyStream.handle);
            driver.unloadModule(context, copyModule);
            driver.unloadModule(context, reduceModule);
            driver.unregister(context, flags.words);
            driver.free(context, groupCounter);
        }
        flags.close();
    }

    /** A number that was passed over, or whose word has a later event by now, stands for nothing to wait for. */
    private boolean passOccurredEvents() {
        long first = firstPendingEvent;
        for (long event = first;
                event <= lastEvent && (recorded[(int) (event % recorded.length)] != event || flags.hasOccurred(event));
                event++) {
            firstPendingEvent = event + 1;
        }
        return firstPendingEvent > first;
    }

    private Memory allocate(long bytes) {
        long address = driver.allocate(context, bytes);
        DeviceRegion region =
                new DeviceRegion(Allocation.at(driver, address), this, GpuFlags.NO_EVENT, GpuFlags.NO_EVENT);
        return new Memory().wrapAddress(MemoryKind.DEVICE, address, bytes, region);
    }

    private static @Nullable Memory nullIfFull(RondoException failure) {
        if (failure.errorClass != ErrorClass.NO_MEM) {
            throw failure;
        }
        return null;
    }

    /** The compiled form of {@code src/main/cuda/FILE.cu}. */
    static byte[] ptx(String file) {
        try (InputStream in = GpuContext.class.getResourceAsStream(file + ".ptx")) {
            if (in == null) {
                throw ErrorClass.INTERN.error("the jar lacks %s.ptx", file);
            }
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
