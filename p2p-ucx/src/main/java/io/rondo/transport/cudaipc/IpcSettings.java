package io.rondo.transport.cudaipc;

import io.rondo.config.Setting;
import io.rondo.config.Syntax;
import java.util.List;
import java.util.Optional;

/** The settings of copies between GPU buffers on one node. */
public final class IpcSettings {
    static final Setting<Optional<Boolean>> DELEGATE = new Setting<>(
            "gpu.delegate",
            Syntax.FLAG.orAuto(),
            "auto",
            "Whether ranks that share a GPU let one of them run their copies, which spares the GPU from changing"
                    + " between processes. auto does so except under MPS. With 0 each rank drives the GPU itself, as"
                    + " ranks on separate GPUs do.");

    static final Setting<Integer> CACHE_ENTRIES = new Setting<>(
            "gpu.cache.entries",
            Syntax.integer(0, 1 << 20),
            "1024",
            "How many of a rank's GPU allocations the other ranks keep mapped between messages.");

    static final Setting<Optional<Long>> CACHE_BYTES = new Setting<>(
            "gpu.cache.bytes",
            Syntax.bytes(0, 1L << 50).orAuto(),
            "auto",
            "How many bytes of a rank's GPU allocations the other ranks keep mapped between messages. Memory that is"
                    + " freed without DeviceBuffer.close returns to the GPU only once they have noticed, within a second."
                    + " auto gives the ranks on a GPU equal shares of half of its memory.");

    public static final List<Setting<?>> ALL = List.of(DELEGATE, CACHE_ENTRIES, CACHE_BYTES);

    private IpcSettings() {}
}
