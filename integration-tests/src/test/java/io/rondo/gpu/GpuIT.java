package io.rondo.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.rondo.api.RandomWindows;
import io.rondo.cli.Main;
import io.rondo.collective.DeviceScenario;
import io.rondo.cuda.FakeDriverProvider;
import io.rondo.devices.Scenario;
import io.rondo.jobs.Job;
import io.rondo.jobs.Launcher;
import io.rondo.jobs.MostlyWaits;
import io.rondo.rma.SerialModel;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import jcuda.Pointer;
import mpi.LocalGpu;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GpuIT {
    @Test
    void deviceBuffersWorkOnTheFakeGpuAndEachRankGetsItsOwn(@TempDir Path folder) throws IOException {
        Job job = onFakeGpu(DeviceBufferProgram.class, folder).ranks(2);

        assertThat(job.run().assertSuccess().stdoutLines())
                .containsExactlyInAnyOrder(
                        "passed the API on rank 0 with GPU 0", "passed the API on rank 1 with GPU 1");
    }

    @Test
    void infoSaysWhichGpusNvlinkJoins(@TempDir Path folder) throws IOException {
        Job job = onFakeGpu(Main.class, folder, "info").withBundledJars().under(Launcher.NONE);
        assertThat(job.run().assertSuccess().stdoutLines()).contains("  NVLink: between GPUs 0-1");
    }

    @Test
    void windowsTakeDeviceBuffers(@TempDir Path folder) throws IOException {
        Job job = onFakeGpu(RandomWindows.class, folder)
                .jarsOf(SerialModel.class)
                .arguments("4")
                .ranks(2);
        assertThat(job.run().assertSuccess().stdoutLines()).containsExactly("passed the windows");
    }

    @Test
    void deviceBuffersCrossToASpawnedJob(@TempDir Path folder) throws IOException {
        Job job = onFakeGpu(SpawningGpuProgram.class, folder).ranks(2);
        assertThat(job.run().assertSuccess().stdoutLines()).hasSize(3);
    }

    @Test
    void filesTakeDeviceBuffers(@TempDir Path folder) throws IOException {
        onFakeGpu(DeviceFileProgram.class, folder).ranks(2).run().assertSuccess();
    }

    @Test
    void persistentRequestsAndClosingFollowWhatHappenedOnTheGpuMeanwhile(@TempDir Path folder) throws IOException {
        onFakeGpu(ChangingGpuProgram.class, folder).ranks(1).run().assertSuccess();
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm,cuda_ipc", "ucx"})
    @MostlyWaits
    void enqueuedCallsWorkOnTheFakeGpu(String transports, @TempDir Path folder) throws IOException {
        Job job = onFakeGpu(StreamCommProgram.class, folder).ranks(2).env("RONDO_TRANSPORTS", transports);

        assertThat(job.run().assertSuccess().stdoutLines()).hasSize(2);
    }

    @Test
    @MostlyWaits
    void aStreamThatWaitsForAFinalizedRankEndsTheJob(@TempDir Path folder) throws IOException {
        onFakeGpu(StreamCommProgram.class, folder, "stranded")
                .ranks(2)
                .run()
                .assertFailure("enqueued recv from rank 1 with tag 9");
    }

    @Test
    void askingForAGpuWhereThereIsNoneIsOneClearError() {
        Job.of(DeviceBufferProgram.class)
                .jarsOf(Pointer.class)
                .env("CUDA_VISIBLE_DEVICES", "")
                .run()
                .assertFailure("LocalGpu.select: GPU memory needs");
        Job.command("rondo", "run", "-np", "1", "--gpus", "nearest", "Main")
                .env("CUDA_VISIBLE_DEVICES", "")
                .run()
                .assertFailure("GPU memory needs");
        Job.command("rondo", "run", "-np", "1", "--gpus", "all", "Main").run().assertFailure("expected nearest");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4})
    void everyScenarioPassesOnARealGpu(int ranks) {
        assumeTrue(LocalGpu.count() > 0, "this host has no GPU");
        Job job = Job.of(RealGpuScenarios.class)
                .jarsOf(Scenario.class, DeviceScenario.class, FakeDriverProvider.class)
                .ranks(ranks)
                .deadline(Duration.ofMinutes(5));

        assertThat(job.run().assertSuccess().stdoutLines())
                .hasSize(Scenario.values().length + DeviceScenario.values().length);
    }

    private static Job onFakeGpu(Class<?> program, Path folder, String... arguments) throws IOException {
        return Job.of(program, arguments)
                .jarsOf(FakeDriverProvider.class, Pointer.class)
                .jvmOptions("-XX:TieredStopAtLevel=1", "-Xbootclasspath/a:" + FakeDriverProvider.installIn(folder));
    }
}
