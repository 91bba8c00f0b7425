package io.rondo.devices;

import io.rondo.cuda.CudaApplication;
import io.rondo.cuda.CudaApplication.Allocator;
import io.rondo.cuda.CudaPointer;
import io.rondo.cuda.DeviceBytes;
import io.rondo.cuda.Driver;
import io.rondo.cuda.PointerCache;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.PointToPoint;
import io.rondo.protocol.SendMode;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** One rank's means in a {@link Scenario}. Ranks form a ring. It uses no test library, since a GPU host may have none. */
public final class Trial {
    final PointToPoint p2p;
    final CudaApplication cuda;
    final Driver driver;
    final int rank;
    final int size;
    final int next;
    final int previous;

    /** Where {@link #allocate} does so. */
    long context;

    public Trial(PointToPoint p2p, CudaApplication cuda) {
        this.p2p = p2p;
        this.cuda = cuda;
        this.driver = cuda.driver();
        this.rank = p2p.contexts.world.rank;
        this.size = p2p.contexts.world.size();
        this.next = (rank + 1) % size;
        this.previous = (rank + size - 1) % size;
        this.context = driver.primaryContext(rank % driver.devices().size());
    }

    /** Bytes that every rank can compute from the seeds. */
    static byte[] pattern(int length, long... seeds) {
        byte[] bytes = new byte[length];
        new Random(Arrays.hashCode(seeds)).nextBytes(bytes);
        return bytes;
    }

    static byte[] filled(int length, int value) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) value);
        return bytes;
    }

    static void expect(byte[] actual, byte[] expected, String what) {
        int at = Arrays.mismatch(actual, expected);
        require(at < 0, what + ": byte " + at + " of " + expected.length + " is wrong");
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }

    /** Waits, without calling the library, for what another thread or rank brings about. */
    static void eventually(BooleanSupplier condition, String otherwise) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(20);
        while (!condition.getAsBoolean()) {
            require(System.nanoTime() < deadline, otherwise);
            LockSupport.parkNanos(1_000_000);
        }
    }

    static Payload host(byte[] bytes) {
        return Payload.of(Memory.of(bytes));
    }

    Buffer allocate(long bytes) {
        return allocate(Allocator.PLAIN, bytes);
    }

    Buffer allocate(Allocator allocator, long bytes) {
        return new Buffer(allocator, bytes);
    }

    Operation send(int target, int tag, Payload data) {
        return p2p.send(p2p.contexts.world, target, tag, data, SendMode.STANDARD);
    }

    Operation receive(int source, int tag, Payload into) {
        return p2p.receive(p2p.contexts.world, source, tag, into);
    }

    /** Sends to the next rank, and receives from the previous one. */
    void shift(Payload data, Payload into) {
        await(receive(previous, 0, into), send(next, 0, data));
    }

    void await(Operation... operations) {
        await(List.of(operations));
    }

    void await(List<Operation> operations) {
        for (Operation operation : operations) {
            p2p.progress.await(operation, "a GPU scenario");
            RondoException error = operation.error();
            operation.release();
            if (error != null) {
                throw error;
            }
        }
    }

    /** Once round the ring for each rank. */
    public void barrier() {
        for (int round = 0; round < size; round++) {
            shift(new Payload(), new Payload());
        }
    }

    /** An allocation of the application's. */
    final class Buffer implements AutoCloseable {
        final long address;
        final long bytes;
        private final Allocator allocator;
        private final long owner = context;

        Buffer(Allocator allocator, long bytes) {
            this.allocator = allocator;
            this.bytes = bytes;
            this.address = cuda.allocate(owner, allocator, bytes);
        }

        Buffer write(byte[] contents) {
            DeviceBytes.write(driver, owner, address, contents);
            return this;
        }

        void fill(int value) {
            cuda.fill(owner, address, (byte) value, bytes);
        }

        byte[] read() {
            return read(0, (int) bytes);
        }

        byte[] read(long offset, int length) {
            return DeviceBytes.read(driver, owner, address + offset, length);
        }

        Payload payload() {
            return payload(0, bytes);
        }

        Payload payload(long offset, long length) {
            return Payload.of(span(offset, length, PointerCache.NO_STREAM));
        }

        Payload payload(Layout layout, long count) {
            return new Payload().set(span(0, bytes, PointerCache.NO_STREAM), 0, layout, count);
        }

        Payload on(long stream) {
            return Payload.of(span(0, bytes, stream));
        }

        Memory span(long offset, long length, long stream) {
            Memory span = new Memory();
            require(p2p.devices.tryWrap(new CudaPointer(address, offset, length, stream), span), "no pointer");
            return span;
        }

        @Override
        public void close() {
            cuda.free(owner, allocator, address);
        }
    }
}
