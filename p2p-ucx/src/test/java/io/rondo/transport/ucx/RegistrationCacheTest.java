package io.rondo.transport.ucx;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.cuda.CudaApplication.Allocator;
import io.rondo.cuda.CudaPointer;
import io.rondo.cuda.FakeGpus;
import io.rondo.cuda.FakeProcess;
import io.rondo.cuda.PointerCache;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.memory.Revocable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class RegistrationCacheTest {
    private static final int MIB = 1 << 20;

    private final Adapter adapter = new Adapter();
    private RegistrationCache cache = new RegistrationCache(adapter, 64 * MIB);

    /** What was pinned, and in which life of its address. */
    private record Pinned(long address, long bytes, int life) {}

    private static final class Adapter implements RegistrationCache.Registrar {
        final Map<Long, Pinned> pinned = new HashMap<>();
        final Map<Long, Integer> lives = new HashMap<>();
        long calls;
        boolean refuses;

        @Override
        public long register(Memory whole) {
            calls++;
            if (refuses) {
                return RegistrationCache.NONE;
            }
            pinned.put(calls, new Pinned(whole.address(), whole.size(), lives.getOrDefault(whole.address(), 0)));
            return calls;
        }

        @Override
        public void unregister(long registration) {
            assertThat(pinned.remove(registration)).isNotNull();
        }
    }

    @Test
    void aBufferIsPinnedOnceForAllItsPartsFromTheSecondMessageOn() {
        Memory buffer = Memory.of(ByteBuffer.allocateDirect(MIB));

        for (int i = 0; i < 100; i++) {
            send(buffer.slice(i, MIB / 2));
        }

        assertThat(cache.statistics()).endsWith("1 registered, 98 reused, 1 left to UCX");
        assertThat(adapter.pinned.values()).containsExactly(new Pinned(buffer.address(), MIB, 0));
        cache.close();
        assertThat(adapter.pinned).isEmpty();
    }

    @Test
    void whatIsNotWorthKeepingOrCannotBeKnownAgainIsLeftToUcx() {
        ByteBuffer buffer = ByteBuffer.allocateDirect(MIB);
        Memory readOnly = Memory.of(buffer.asReadOnlyBuffer());
        Memory huge = segment(MIB, 32 * MIB, new AtomicBoolean(true));
        Memory beyondTheLimit = segment(MIB, 65 * MIB, new AtomicBoolean(true));

        for (int i = 0; i < 10; i++) {
            send(Memory.of(buffer.duplicate()));
            send(readOnly);
            send(huge.slice(0, 4096));
            send(beyondTheLimit);
            send(new Memory().wrapAddress(MemoryKind.NATIVE, MIB, MIB, null));
            send(new Memory().wrapAddress(MemoryKind.NATIVE, readOnly.address() - 8, MIB, buffer));
        }

        assertThat(adapter.calls).isZero();
    }

    @Test
    void aRefusalIsNotTriedAgain() {
        adapter.refuses = true;
        Memory buffer = Memory.of(ByteBuffer.allocateDirect(MIB));

        for (int i = 0; i < 10; i++) {
            assertThat(send(buffer)).isEqualTo(RegistrationCache.NONE);
        }

        assertThat(adapter.calls).isEqualTo(1);
    }

    @Test
    void aBufferThatIsDroppedIsCollectedAndUnpinned() {
        keep(Memory.of(ByteBuffer.allocateDirect(MIB)));

        while (!adapter.pinned.isEmpty()) {
            System.gc();
            cache.sweepNowAndThen();
        }
    }

    /** Libraries that free direct buffers themselves leave the old object reachable. */
    @Test
    void aNewBufferAtTheAddressOfAnOldOneIsPinnedAnew() {
        Memory block = Memory.allocate(MIB);
        Memory old = Memory.of(block.asByteBuffer(0, MIB));

        assertThat(List.of(keep(old), keep(Memory.of(block.asByteBuffer(0, MIB))), keep(block)))
                .doesNotHaveDuplicates();
        block.free();
        keep(segment(MIB, MIB, new AtomicBoolean(true)));
        assertThat(adapter.pinned).doesNotContainKey(3L);
    }

    @Test
    void deviceMemoryGoesByItsAllocationAndIsUnpinnedOnceFreed() {
        try (FakeGpus gpus = new FakeGpus(1, 64 * MIB, 1)) {
            FakeProcess cuda = gpus.process(0);
            long context = cuda.primaryContext(0);
            try (PointerCache pointers = new PointerCache(cuda, allocation -> {})) {
                long address = cuda.allocate(context, 4 * MIB);
                Supplier<Memory> part = () -> {
                    Memory span = new Memory();
                    pointers.wrap(new CudaPointer(address, MIB, MIB, PointerCache.NO_STREAM), span);
                    return span;
                };
                assertThat(cache.keepsDeviceMemory()).isFalse();
                long first = keep(part.get());
                assertThat(cache.keepsDeviceMemory()).isTrue();
                assertThat(send(part.get())).isEqualTo(first);
                assertThat(adapter.pinned.values()).containsExactly(new Pinned(address, 4 * MIB, 0));

                cuda.free(context, address);
                assertThat(cuda.allocate(context, 4 * MIB)).isEqualTo(address);

                assertThat(send(part.get())).isEqualTo(RegistrationCache.NONE);
                long second = send(part.get());
                assertThat(adapter.pinned).containsOnlyKeys(second).doesNotContainKey(first);

                Memory virtual = new Memory();
                long mapped = cuda.allocate(context, Allocator.VIRTUAL, MIB);
                pointers.wrap(new CudaPointer(mapped, 0, MIB, PointerCache.NO_STREAM), virtual);
                assertThat(List.of(send(virtual), send(virtual))).containsOnly(RegistrationCache.NONE);

                cuda.free(context, address);
                while (adapter.pinned.containsKey(second)) {
                    cache.sweepNowAndThen();
                }
                assertThat(cache.keepsDeviceMemory()).isFalse();
            }
        }
    }

    @Test
    void amongRandomFreesAndMessagesNoPagesAreStaleOrUnpinnedInUseOrBeyondTheLimit() {
        long limit = 8 * MIB;
        cache = new RegistrationCache(adapter, limit);
        Random random = new Random(17);
        Memory[] buffers = new Memory[12];
        List<RegistrationCache.Entry> inFlight = new ArrayList<>();
        for (int step = 0; step < 20_000; step++) {
            int slot = random.nextInt(buffers.length);
            long address = (slot + 1L) << 32;
            if (buffers[slot] != null && random.nextInt(20) == 0) {
                ((AtomicBoolean) ((Revocable) buffers[slot].owner()).handle()).set(false);
                buffers[slot] = null;
                adapter.lives.merge(address, 1, Integer::sum);
            }
            buffers[slot] =
                    buffers[slot] != null ? buffers[slot] : segment(address, MIB << slot % 2, new AtomicBoolean(true));
            RegistrationCache.Entry entry = cache.acquire(buffers[slot].slice(random.nextInt(1000), MIB / 2));
            if (entry != null) {
                assertThat(adapter.pinned.get(entry.registration))
                        .isEqualTo(new Pinned(address, buffers[slot].size(), adapter.lives.getOrDefault(address, 0)));
                inFlight.add(entry);
            }
            while (inFlight.size() > random.nextInt(12)) {
                RegistrationCache.Entry done = inFlight.remove(random.nextInt(inFlight.size()));
                assertThat(adapter.pinned).containsKey(done.registration);
                done.release();
            }
            assertThat(adapter.pinned.values().stream().mapToLong(Pinned::bytes).sum())
                    .isLessThanOrEqualTo(limit);
        }
        assertThat(adapter.calls).isBetween(1000L, 10_000L);
    }

    private static Memory segment(long address, long bytes, AtomicBoolean open) {
        Revocable owner = new Revocable(open, address, bytes, handle -> ((AtomicBoolean) handle).get());
        return new Memory().wrapAddress(MemoryKind.NATIVE, address, bytes, owner);
    }

    /** Sends twice, and returns the registration that this has earned. */
    private long keep(Memory span) {
        assertThat(send(span)).isEqualTo(RegistrationCache.NONE);
        long registration = send(span);
        assertThat(adapter.pinned).containsKey(registration);
        return registration;
    }

    private long send(Memory span) {
        RegistrationCache.Entry entry = cache.acquire(span);
        if (entry == null) {
            return RegistrationCache.NONE;
        }
        entry.release();
        return entry.registration;
    }
}
