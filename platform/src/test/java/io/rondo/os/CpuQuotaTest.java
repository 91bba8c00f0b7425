package io.rondo.os;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CpuQuotaTest {
    @TempDir
    Path root;

    @Test
    void everyLimitAboveAProcessCounts() throws IOException {
        write("proc/self/cgroup", "0::/pods/pod 7/rank");
        write("sys/fs/cgroup/pods/pod 7/rank/cpu.max", "150000 100000");
        write("sys/fs/cgroup/pods/pod 7/cpu.max", "max 100000");
        write("sys/fs/cgroup/pods/cpu.max", "200000 50000");

        assertThat(quotas()).extracting(CpuQuota::cores).containsExactly(1.5, 4.0);
        assertThat(quotas()).extracting(CpuQuota::cgroup).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "cpu,cpuacct", "cpuacct,cpu"})
    void aContainerOfVersionOneHasItsOwnCgroupMountedAsTheRoot(String controllers) throws IOException {
        write("proc/self/cgroup", "5:cpuset:/other\n4:" + controllers + ":/docker/ab12\n0::/");
        write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "250000");
        write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
        assertThat(quotas()).extracting(CpuQuota::cores).containsExactly(2.5);

        write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1");
        assertThat(quotas()).isEmpty();
    }

    @Test
    void whatCannotBeReadIsNoLimit() throws IOException {
        assertThat(quotas()).isEmpty();
        write("proc/self/cgroup", "0::/");
        write("sys/fs/cgroup/cpu.max", "1e5 cores");
        assertThat(quotas()).isEmpty();
    }

    private List<CpuQuota> quotas() {
        return CpuQuota.ofThisProcess(root.toString());
    }

    private void write(String file, String text) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(root.resolve(file), text + "\n");
    }
}
