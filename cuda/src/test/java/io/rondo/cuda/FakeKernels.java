package io.rondo.cuda;

import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;

/** The kernels of {@code src/main/cuda}, written again from the structs there. */
final class FakeKernels {
    /** How a kernel sees memory. */
    @FunctionalInterface
    interface Bus {
        Memory reach(long address, long bytes);
    }

    private record Copy(long from, long to, long fromStride, long toStride, long blockBytes, int blocks, int group) {}

    private FakeKernels() {}

    /** A kernel as work on a stream, which returns false for as long as it spins. */
    static BooleanSupplier start(String name, int groups, ByteBuffer argument, Bus bus, Random random) {
        if (name.startsWith("exchange_")) {
            return new FakeExchange(name.equals("exchange_few") ? 6 : 71, groups, argument, bus);
        }
        return () -> {
            run(name, groups, argument, bus, random);
            return true;
        };
    }

    private static void run(String name, int groups, ByteBuffer argument, Bus bus, Random random) {
        Memory finishedGroups = bus.reach(argument.getLong(), Integer.BYTES);
        Memory word = bus.reach(argument.getLong(), Long.BYTES);
        long launchNumber = argument.getLong();
        require(finishedGroups.getInt(0) == 0, "the group counter does not start at 0");
        switch (name) {
            case "copy_few" -> copy(4, groups, argument, bus, random);
            case "copy_many" -> copy(84, groups, argument, bus, random);
            case "reduce" -> FakeReduce.run(argument, bus, false);
            case "reduce_sources" -> FakeReduce.run(argument, bus, true);
            default -> throw new AssertionError("no fake of the kernel " + name);
        }
        word.putLong(0, launchNumber);
    }

    private static void copy(int capacity, int groups, ByteBuffer in, Bus bus, Random random) {
        long count = in.getLong();
        require(count >= 1 && count <= capacity, "a table of " + count + " copies");
        List<Copy> copies = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Copy copy = new Copy(
                    in.getLong(), in.getLong(), in.getLong(), in.getLong(), in.getLong(), in.getInt(), in.getInt());
            require(i == 0 ? copy.group == 0 : copy.group > copies.get(i - 1).group, "a copy without a group");
            require(copy.group < groups, "a copy beyond the last group");
            copies.add(copy);
        }
        Collections.shuffle(copies, random);
        for (Copy copy : copies) {
            for (long block = 0; block < copy.blocks; block++) {
                Memory from = bus.reach(copy.from + block * copy.fromStride, copy.blockBytes);
                HostCopy.copy(from, 0, bus.reach(copy.to + block * copy.toStride, copy.blockBytes), 0, copy.blockBytes);
            }
        }
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }
}
