package io.rondo.devices;

import static io.rondo.devices.Trial.expect;
import static io.rondo.devices.Trial.filled;
import static io.rondo.devices.Trial.pattern;
import static io.rondo.devices.Trial.require;

import io.rondo.cuda.CudaApplication.Allocator;
import io.rondo.cuda.PointerCache;
import io.rondo.devices.Trial.Buffer;
import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;

/** Scenarios about where memory comes from, and when it goes. */
final class MemoryScenarios {
    private MemoryScenarios() {}

    static void allocators(Trial trial) {
        int bytes = 150_000;
        for (Allocator out : EnumSet.range(Allocator.PLAIN, Allocator.PINNED)) {
            for (Allocator in : EnumSet.range(Allocator.PLAIN, Allocator.PINNED)) {
                long seed = Arrays.hashCode(new String[] {out.name(), in.name()});
                try (Buffer from = trial.allocate(out, bytes + 100).write(pattern(bytes + 100, trial.rank, seed));
                        Buffer to = trial.allocate(in, bytes + 100)) {
                    trial.shift(from.payload(100, bytes), to.payload(36, bytes));
                    byte[] theirs = pattern(bytes + 100, trial.previous, seed);
                    expect(to.read(36, bytes), Arrays.copyOfRange(theirs, 100, bytes + 100), out + " to " + in);
                }
            }
        }
    }

    /** Buffers are used until they are mapped, and then replaced by others at the same addresses. Their memory comes back. */
    static void exportableMemory(Trial trial) {
        for (Allocator allocator : List.of(Allocator.EXPORTABLE_POOL, Allocator.EXPORTABLE_VIRTUAL)) {
            for (int generation = 0; generation < 3; generation++) {
                try (Buffer from = trial.allocate(allocator, 5000);
                        Buffer to = trial.allocate(allocator, 5000)) {
                    for (int use = 0; use < 12; use++) {
                        from.write(pattern(5000, trial.rank, generation, use));
                        trial.shift(from.payload(40, 4960), to.payload());
                        byte[] theirs = pattern(5000, trial.previous, generation, use);
                        expect(to.read(0, 4960), Arrays.copyOfRange(theirs, 40, 5000), allocator + ", use " + use);
                    }
                }
            }
        }
        freedMemoryComesBack(trial, Allocator.EXPORTABLE_VIRTUAL, 12);
    }

    /** Equal, growing and shrinking sizes; the larger ones get blocks of their own from the driver. */
    static void reallocation(Trial trial) {
        for (int round = 0; round < 500; round++) {
            int step = round < 200 ? 0 : round < 350 ? round - 200 : 500 - round;
            int bytes = round % 25 == 0 ? (2 << 20) + step * 8192 : 4096 + step * 256;
            try (Buffer from = trial.allocate(bytes);
                    Buffer to = trial.allocate(bytes)) {
                from.fill(round + trial.rank);
                trial.shift(from.payload(), to.payload());
                expect(to.read(), filled(bytes, round + trial.previous), "round " + round);
            }
        }
    }

    /** A pebble is left after each buffer, so that addresses need not come back and only the bound frees mappings. */
    static void twiceTheMemory(Trial trial) {
        long total = trial.driver.devices().get(0).totalBytes();
        long bytes = Math.min(1 << 30, total / 64);
        List<Buffer> pebbles = new ArrayList<>();
        try (Buffer to = trial.allocate(bytes)) {
            for (int round = 0; round * bytes * trial.size < 2 * total; round++) {
                try (Buffer from = trial.allocate(bytes)) {
                    from.fill(round + trial.rank);
                    trial.shift(from.payload(), to.payload());
                    for (long at : new long[] {0, bytes / 2, bytes - 64}) {
                        expect(to.read(at, 64), filled(64, round + trial.previous), "round " + round + " at " + at);
                    }
                }
                pebbles.add(trial.allocate(bytes / 256));
            }
        }
        pebbles.forEach(Buffer::close);
    }

    /** No rank calls the library between freeing its buffers and seeing the memory back. */
    static void freedMemoryComesBack(Trial trial, Allocator allocator, int uses) {
        long bytes = Math.min(1 << 30, trial.driver.devices().get(0).totalBytes() / 64);
        trial.barrier();
        long before = trial.cuda.usedBytes(trial.context);
        trial.barrier();
        try (Buffer from = trial.allocate(allocator, bytes);
                Buffer to = trial.allocate(allocator, bytes)) {
            for (int use = 0; use < uses; use++) {
                trial.shift(from.payload(0, 1000), to.payload());
            }
            trial.barrier();
        }
        Trial.eventually(
                () -> trial.cuda.usedBytes(trial.context) < before + bytes / 2, "freed memory stays allocated");
    }

    static void badPointers(Trial trial) {
        Buffer buffer = trial.allocate(1000);
        require(buffer.span(400, Long.MAX_VALUE, PointerCache.NO_STREAM).size() == 600, "a span beyond its allocation");
        require(buffer.span(1000, 1, PointerCache.NO_STREAM).size() == 0, "the end of an allocation is not empty");
        expectRefusal(() -> buffer.payload(1001, 0), "offset 1001 of an allocation of 1000 bytes");
        expectRefusal(() -> buffer.payload(-1, 1), "offset -1");
        buffer.close();
        expectRefusal(buffer::payload, "freed");
        try (Buffer virtual = trial.allocate(Allocator.VIRTUAL, 2 << 20)) {
            require(virtual.payload(0, Long.MAX_VALUE).bytes() == virtual.bytes, "a span beyond what is mapped");
        }
    }

    private static void expectRefusal(Runnable use, String cause) {
        try {
            use.run();
        } catch (RondoException e) {
            require(e.errorClass == ErrorClass.BUFFER && e.toString().contains(cause), "expected " + cause + ": " + e);
            return;
        }
        throw new AssertionError("no error that says " + cause);
    }
}
