package io.rondo.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.cuda.FakeDriverProvider;
import io.rondo.jobs.Job;
import io.rondo.jobs.JobResult;
import io.rondo.jobs.Launcher;
import io.rondo.jobs.Programs;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import jcuda.Pointer;
import mpi.Internal;
import mpi.LocalGpu;
import mpi.MPI;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ranks that something keeps apart on one machine. */
class ContainerIT {
    @TempDir
    Path folder;

    /** A user namespace for each rank is what Apptainer makes without setuid. They share a quota of one and a half cores. */
    @Test
    void oneContainerPerRankStillSharesOutGpusAndSeesTheQuota() throws IOException {
        String quota = "mount -t tmpfs none /sys/fs/cgroup && cd /sys/fs/cgroup && echo 150000 100000 >cpu.max"
                + " && mkdir cpu && echo 150000 >cpu/cpu.cfs_quota_us && echo 100000 >cpu/cpu.cfs_period_us && cd -"
                + " >/dev/null";
        Programs.requireUnshared("--map-root-user", "true");

        JobResult result = Job.of(Contained.class)
                .jarsOf(FakeDriverProvider.class, Pointer.class)
                .jvmOptions("-Xbootclasspath/a:" + FakeDriverProvider.installIn(folder))
                .ranks(2)
                .under(Launcher.OPEN_MPI, "unshare", "--map-root-user")
                .wrappedIn(Programs.requireUnshared("--mount", quota))
                .run();

        assertThat(result.assertSuccess().assertQuiet().stdoutLines())
                .containsExactlyInAnyOrder("2 nodes, GPU 0, crowded", "2 nodes, GPU 1, crowded");
    }

    @Test
    void ranksBehindAWrapperThatDoesNotExecMayCopyUnderYama() throws IOException {
        Path source = folder.resolve("yama.c");
        try (InputStream in = ContainerIT.class.getResourceAsStream("yama.c")) {
            Files.copy(in, source);
        }
        String yama = folder.resolve("yama.so").toString();
        Job.command(Programs.require("gcc").toString(), "-Wall", "-Werror", "-shared", "-fPIC", "-o", yama, "" + source)
                .run()
                .assertSuccess();

        JobResult result = Job.of(MixedTraffic.class)
                .ranks(2)
                .under(Launcher.HYDRA, "sh", "-c", "LD_PRELOAD=" + yama + " \"$@\"; exit", "sh")
                .env("YAMA_FOLDER", folder.toString())
                .env("RONDO_STATS", "1")
                .run();

        assertThat(result.assertSuccess().stderr())
                .containsPattern("shm +(get|split)")
                .doesNotContain("refuses");
        assertThat(folder.toFile().list()).hasSize(4);
    }

    static final class Contained {
        public static void main(String[] args) {
            MPI.Init(args);
            int gpu = LocalGpu.select(MPI.COMM_WORLD);
            MixedTraffic.exchange(MPI.COMM_WORLD);
            System.out.println(Internal.rank().processes().nodeCount + " nodes, GPU " + gpu
                    + (Internal.rank().isOversubscribed() ? ", crowded" : ""));
            MPI.Finalize();
        }
    }
}
