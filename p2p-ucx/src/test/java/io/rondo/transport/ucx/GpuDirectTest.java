package io.rondo.transport.ucx;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.config.Settings;
import io.rondo.diagnostics.Notices;
import io.rondo.memory.DeviceContext;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.transport.ucx.GpuDirect.Abilities;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(30)
class GpuDirectTest {
    private static final Lanes RDMA = Lanes.parse("""
            #   lane[0]:  3:dc_mlx5/mlx5_0:1.0 md[4]      -> md[4]/ib/sysdev[255] seg 4294967295 am am_bw#0
            #   lane[1]:  2:rc_mlx5/mlx5_0:1.0 md[4]      -> md[4]/ib/sysdev[255] seg 4294967295 rma_bw#0 wireup
            #   lane[2]: 12:rc_mlx5/mlx5_1:1.1 md[5]      -> md[5]/ib/sysdev[255] seg 4294967295 rma_bw#1
            """);
    private static final Lanes TCP = Lanes.parse("# lane[0]:  1:tcp/ib0.0 md[1] -> md[1]/tcp/sysdev[255] rma_bw#0 am");

    private final List<String> said = new ArrayList<>();
    private final Memory device = deviceSpan(true, true);

    private record Owner(boolean isReady, boolean admitsLibrary) implements DeviceContext {
        @Override
        public long call(LongSupplier call) {
            return call.getAsLong();
        }
    }

    @ParameterizedTest
    @CsvSource({
        // read, write, UCX has CUDA, RDMA reaches the GPU; then whether UCX reads, and writes
        "auto, auto, true, true, true, true",
        "auto, auto, true, false, false, false",
        "auto, auto, false, false, false, false",
        "1, auto, true, false, true, false",
        "auto, 1, true, false, false, true",
        "0, auto, true, true, false, true",
        "auto, 0, true, true, true, false"
    })
    void eachDirectionFollowsItsOwnSetting(
            String read, String write, boolean cuda, boolean rdma, boolean reads, boolean writes) {
        GpuDirect choice = choice(read, write, new Abilities(cuda, rdma));

        assertThat(choice.accepts(device, false, () -> RDMA)).isEqualTo(reads);
        assertThat(choice.accepts(device, true, () -> RDMA)).isEqualTo(writes);
        assertThat(said).isEmpty();
    }

    @Test
    void theDefaultGoesByTheLanesToEachPeer() {
        GpuDirect choice = choice("auto", "auto", new Abilities(true, true));

        assertThat(choice.accepts(device, false, () -> TCP)).isFalse();
        assertThat(choice.accepts(device, true, () -> TCP)).isFalse();
        assertThat(TCP + "; " + choice.describe(TCP)).isEqualTo("tcp/ib0; staged through the host");
        assertThat(RDMA + "; " + choice.describe(RDMA))
                .isEqualTo(
                        "dc_mlx5/mlx5_0:1; large buffers rc_mlx5/mlx5_0:1, rc_mlx5/mlx5_1:1; read and written by UCX");
    }

    @Test
    void followsOtherSettingsOnceReconfigured() {
        GpuDirect choice = choice("1", "0", new Abilities(true, false));

        choice.reconfigure(Settings.of(Map.of("RONDO_GDR_WRITE", "1")));

        assertThat(choice.accepts(device, false, () -> RDMA)).isFalse();
        assertThat(choice.accepts(device, true, () -> RDMA)).isTrue();
    }

    @Test
    void demandingItOfAUcxWithoutCudaStagesAndSaysSoOnce() {
        GpuDirect choice = choice("1", "1", new Abilities(false, false));

        assertThat(choice.accepts(device, false, () -> RDMA)).isFalse();
        assertThat(choice.accepts(device, true, () -> RDMA)).isFalse();
        assertThat(said).singleElement().asString().contains("RONDO_GDR_READ", "no CUDA support");
    }

    @Test
    void aPeerMemoryModuleServesAnyUcx(@TempDir Path root) throws IOException {
        assertThat(GpuDirect.rdmaReachesGpu(true, root)).isFalse();
        Files.createDirectories(root.resolve("sys/module/nvidia_peermem"));

        assertThat(GpuDirect.rdmaReachesGpu(false, root)).isTrue();
    }

    @Test
    void theOpenDriverServesAUcxThatKnowsDmabuf(@TempDir Path root) throws IOException {
        Path version =
                Files.createDirectories(root.resolve("proc/driver/nvidia")).resolve("version");
        Files.writeString(version, "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.54");
        assertThat(GpuDirect.rdmaReachesGpu(true, root)).isFalse();
        Files.writeString(version, "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  550.54");

        assertThat(GpuDirect.rdmaReachesGpu(true, root)).isTrue();
        assertThat(GpuDirect.rdmaReachesGpu(false, root)).isFalse();
    }

    @Test
    void memoryThatAStreamStillUsesOrWhoseContextUcxWouldWaitForIsStaged() {
        GpuDirect choice = choice("1", "1", new Abilities(true, true));

        assertThat(choice.accepts(deviceSpan(false, true), false, () -> RDMA)).isFalse();
        assertThat(choice.accepts(deviceSpan(true, false), false, () -> RDMA)).isFalse();
    }

    private static Memory deviceSpan(boolean ready, boolean admitsLibrary) {
        return new Memory().wrapAddress(MemoryKind.DEVICE, 4096, 64, new Owner(ready, admitsLibrary));
    }

    private GpuDirect choice(String read, String write, Abilities abilities) {
        Settings settings = Settings.of(Map.of("RONDO_GDR_READ", read, "RONDO_GDR_WRITE", write));
        return new GpuDirect(settings, new Notices(0, said::add), abilities);
    }
}
