package io.rondo.transport.shm;

import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.config.Syntax;
import java.util.List;
import java.util.Optional;

/** The settings of the shared-memory transport. */
public final class ShmSettings {
    private static final int SMALLEST_RING = 32 << 10;
    private static final int LARGEST_DEFAULT_RING = 512 << 10;

    /** What all rings of a node may take together, as long as they are not yet of the smallest size. */
    private static final long NODE_BUDGET = 40 << 20;

    static final Setting<Optional<Long>> RING_SIZE = new Setting<>(
            "shm.ring.size",
            Syntax.bytes(SMALLEST_RING, 64 << 20).orAuto(),
            "auto",
            "Shared memory for the messages from one rank to another, rounded down to a power of two. "
                    + "By default 512k, and less from 10 ranks a node.");

    public static final Setting<Boolean> SINGLE_COPY = new Setting<>(
            "shm.single.copy",
            Syntax.FLAG,
            "1",
            "Whether ranks may read and write each other's buffers with process_vm_readv and process_vm_writev.");

    public static final Setting<Boolean> HUGE_PAGES = new Setting<>(
            "shm.huge.pages",
            Syntax.FLAG,
            "1",
            "Whether to ask Linux for huge pages behind the buffers that other ranks copy most, which makes that faster.");

    public static final List<Setting<?>> ALL = List.of(RING_SIZE, SINGLE_COPY, HUGE_PAGES);

    private ShmSettings() {}

    static int ringBytes(Settings settings, int localRanks) {
        long share = NODE_BUDGET / Math.max(1, (long) localRanks * (localRanks - 1));
        long bytes = settings.get(RING_SIZE).orElse(Math.max(SMALLEST_RING, Math.min(LARGEST_DEFAULT_RING, share)));
        return (int) Long.highestOneBit(bytes);
    }
}
