package io.rondo.cuda;

import static io.rondo.cuda.FakeKernels.require;

import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;

/** The exchange kernel of {@code enqueued.cu}, written again from the structs there. */
final class FakeExchange implements BooleanSupplier {
    private static final int ENTRY_BYTES = 128;

    private final FakeKernels.Bus bus;
    private final long counters;
    private final long delivered;
    private final long eventWord;
    private final long eventValue;
    private final long readers;
    private final int readerCount;
    private final int stagingGroups;
    private final boolean spins;
    private final List<Copy> copies = new ArrayList<>();
    private boolean staged;

    private record Copy(
            long from, long to, long fromStride, long toStride, long blockBytes, int blocks, int group, long source) {}

    FakeExchange(int capacity, int groups, ByteBuffer in, FakeKernels.Bus bus) {
        this.bus = bus;
        counters = in.getLong();
        require(in.getLong() > 0, "a call without a serial number");
        delivered = in.getLong();
        eventWord = in.getLong();
        eventValue = in.getLong();
        readers = in.getLong();
        readerCount = in.getInt();
        stagingGroups = in.getInt();
        int count = in.getInt();
        spins = in.getInt() != 0;
        require(count >= 1 && count <= capacity, "a table of " + count + " copies");
        for (int i = 0; i < count; i++) {
            Copy copy = new Copy(
                    in.getLong(),
                    in.getLong(),
                    in.getLong(),
                    in.getLong(),
                    in.getLong(),
                    in.getInt(),
                    in.getInt(),
                    in.getLong());
            require(i == 0 ? copy.group == 0 : copy.group > copies.get(i - 1).group, "a copy without a group");
            require(copy.group < groups, "a copy beyond the last group");
            require(stagingGroups == 0 || (copy.source < 0) == (copy.group < stagingGroups), "the wrong groups stage");
            copies.add(copy);
        }
    }

    /** The addresses of those of a reduction's sources that have bytes. */
    static long[] presentSources(long first, int count, FakeKernels.Bus bus) {
        return LongStream.range(0, count)
                .mapToObj(source -> bus.reach(first + source * ENTRY_BYTES, ENTRY_BYTES))
                .filter(source -> source.getLong(8) > 0)
                .mapToLong(source -> source.getLong(0))
                .toArray();
    }

    @Override
    public boolean getAsBoolean() {
        if (!staged) {
            staged = true;
            require(word(counters).getLong(0) == 0, "the counters do not start at 0");
            copies.stream().filter(copy -> copy.source < 0).forEach(copy -> run(copy, 0, Long.MAX_VALUE));
            announce();
        }
        List<Copy> deliveries = copies.stream().filter(copy -> copy.source >= 0).toList();
        if (deliveries.stream().anyMatch(copy -> sourceOf(copy).getLong(16) == 0)) {
            require(spins, "a kernel that does not spin has met a closed gate");
            return false;
        }
        for (Copy copy : deliveries) {
            run(copy, sourceOf(copy).getLong(0), sourceOf(copy).getLong(8));
        }
        if (delivered != 0) {
            word(delivered).putLong(0, 1);
        }
        return true;
    }

    private void announce() {
        for (int reader = 0; stagingGroups > 0 && reader < readerCount; reader++) {
            long gate = word(readers + (long) reader * ENTRY_BYTES + 8).getLong(0);
            if (gate != 0) {
                word(gate).putLong(0, 1);
            }
        }
        if (stagingGroups > 0) {
            word(eventWord).putLong(0, eventValue);
        }
    }

    private void run(Copy copy, long base, long limit) {
        for (long block = 0; block < copy.blocks; block++) {
            long from = copy.from + block * copy.fromStride;
            long bytes = Math.min(copy.blockBytes, limit - from);
            if (bytes > 0) {
                HostCopy.copy(
                        bus.reach(base + from, bytes), 0, bus.reach(copy.to + block * copy.toStride, bytes), 0, bytes);
            }
        }
    }

    private Memory sourceOf(Copy copy) {
        return bus.reach(readers + (readerCount + copy.source) * ENTRY_BYTES, ENTRY_BYTES);
    }

    private Memory word(long address) {
        return bus.reach(address, Long.BYTES);
    }
}
