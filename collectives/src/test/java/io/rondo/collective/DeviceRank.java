package io.rondo.collective;

import io.rondo.cuda.CudaApplication;
import io.rondo.cuda.CudaApplication.Allocator;
import io.rondo.cuda.CudaPointer;
import io.rondo.cuda.DeviceBytes;
import io.rondo.cuda.Driver;
import io.rondo.cuda.PointerCache;
import io.rondo.memory.Memory;
import io.rondo.protocol.PointToPoint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;

/** One rank's means in a {@link DeviceScenario}. It uses no test library, since a GPU host may have none. */
public final class DeviceRank {
    final Participant self;
    final TestComm world;
    final CudaApplication cuda;
    final Driver driver;
    final long context;
    final int rank;
    final int size;

    private final List<Runnable> frees = new ArrayList<>();

    public DeviceRank(PointToPoint p2p, Collectives collectives, CudaApplication cuda) {
        this.world = new TestComm(collectives, p2p.contexts.world, null);
        this.self = new Participant(p2p, collectives, world);
        this.cuda = cuda;
        this.driver = cuda.driver();
        this.rank = self.rank();
        this.size = self.size();
        this.context = driver.primaryContext(rank % driver.devices().size());
    }

    /** Memory that lasts until {@link #freeAll}. */
    Memory allocate(Allocator allocator, long bytes) {
        long address = cuda.allocate(context, allocator, bytes);
        frees.add(() -> cuda.free(context, allocator, address));
        return wrap(address, bytes, PointerCache.NO_STREAM);
    }

    /** A source of buffers of so many ints. */
    IntFunction<Memory> ints(Allocator allocator) {
        return count -> allocate(allocator, (long) count * Integer.BYTES);
    }

    /** The same memory, to be touched only after the work that a stream holds now. */
    Memory after(long stream, Memory span) {
        return wrap(span.address(), span.size(), stream);
    }

    Memory write(Memory span, byte[] bytes) {
        DeviceBytes.write(driver, context, span.address(), bytes);
        return span;
    }

    void expect(Memory span, byte[] expected, String what) {
        int at = Arrays.mismatch(DeviceBytes.read(driver, context, span.address(), expected.length), expected);
        if (at >= 0) {
            throw new AssertionError(what + ": byte " + at + " of " + expected.length + " is wrong on rank " + rank);
        }
    }

    void freeAll() {
        frees.forEach(Runnable::run);
        frees.clear();
    }

    Memory wrap(long address, long bytes, long stream) {
        Memory span = new Memory();
        self.p2p().devices.tryWrap(new CudaPointer(address, 0, bytes, stream), span);
        return span;
    }
}
