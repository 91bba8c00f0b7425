package io.rondo.transport.ucx;

import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.diagnostics.Notices;
import io.rondo.memory.DeviceContext;
import io.rondo.memory.Memory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Decides whether UCX is handed device memory. What it is not handed, the protocols stage through the host. */
final class GpuDirect {
    private static final Runtime.Version FIRST_WITH_DMABUF = Runtime.Version.parse("1.14");

    private final Notices notices;
    private final Abilities abilities;
    private Settings settings;
    private Optional<Boolean> reads;
    private Optional<Boolean> writes;

    /** Whether UCX knows device memory at all, and whether this host lets RDMA adapters reach it. */
    record Abilities(boolean cuda, boolean rdma) {
        static Abilities of(UcxContext context) {
            boolean cuda = Ucp.supportsCuda(context.handle());
            return new Abilities(cuda, cuda && rdmaReachesGpu(UcxContext.isAtLeast(FIRST_WITH_DMABUF), Path.of("/")));
        }
    }

    GpuDirect(Settings settings, Notices notices, Abilities abilities) {
        this.notices = notices;
        this.abilities = abilities;
        reconfigure(settings);
    }

    void reconfigure(Settings settings) {
        this.settings = settings;
        this.reads = settings.get(UcxSettings.GDR_READ);
        this.writes = settings.get(UcxSettings.GDR_WRITE);
    }

    /** Who moves device memory that goes over some lanes, in words. */
    String describe(Lanes lanes) {
        boolean read = abilities.cuda() && isWanted(false, () -> lanes);
        boolean written = abilities.cuda() && isWanted(true, () -> lanes);
        return read == written
                ? (read ? "read and written by UCX" : "staged through the host")
                : (read ? "read by UCX, staged when received" : "written by UCX, staged when sent");
    }

    /** Whether UCX is to write, or else read, device memory for the peer at the end of some lanes. */
    private boolean isWanted(boolean written, Supplier<Lanes> lanes) {
        Optional<Boolean> given = written ? writes : reads;
        return given.isPresent() ? given.get() : abilities.rdma() && lanes.get().hasRdma();
    }

    /** Whether it also can, with this span and at this moment. */
    boolean accepts(Memory span, boolean written, Supplier<Lanes> lanes) {
        if (!isWanted(written, lanes)) {
            return false;
        }
        if (!abilities.cuda()) {
            Setting<Optional<Boolean>> setting = written ? UcxSettings.GDR_WRITE : UcxSettings.GDR_READ;
            notices.sayOnce(
                    "gdr",
                    settings.given(setting).origin()
                            + " is on, but this UCX has no CUDA support; device memory is staged through the host");
            return false;
        }
        DeviceContext context = DeviceContext.of(span);
        return context != null && context.isReady() && context.admitsLibrary();
    }

    /** An adapter reaches GPU memory through a peer-memory module, or through dma-buf with NVIDIA's open driver. */
    static boolean rdmaReachesGpu(boolean ucxHasDmabuf, Path root) {
        boolean peerMemory = Stream.of("sys/module/nvidia_peermem", "sys/kernel/mm/memory_peers/nv_mem")
                .anyMatch(module -> Files.exists(root.resolve(module)));
        return peerMemory || (ucxHasDmabuf && hasOpenDriver(root));
    }

    private static boolean hasOpenDriver(Path root) {
        try {
            return Files.readString(root.resolve("proc/driver/nvidia/version")).contains("Open Kernel Module");
        } catch (IOException e) {
            return false;
        }
    }
}
