package io.rondo.os;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;

/**
 * A limit on the processor time of all processes in a cgroup, such as {@code docker run --cpus} sets. The JVM's count of
 * processors would not do: it hides a quota behind a binding, and does not say who shares it.
 *
 * @param cgroup equal for all processes of a machine that share this limit, whatever their namespaces call it
 * @param cores how many cores the time amounts to
 */
public record CpuQuota(String cgroup, double cores) {
    /**
     * The quotas of this process's cgroup and of those above it.
     *
     * @param root what stands before {@code /proc} and {@code /sys}: nothing, except in tests
     */
    public static List<CpuQuota> ofThisProcess(String root) {
        String membership = root + "/proc/self/cgroup";
        String line = Linux.findLine(membership, '\n', ":cpu:", false);
        for (String combined : List.of(":cpu,", ",cpu:", ",cpu,")) {
            line = line.isEmpty() ? Linux.findLine(membership, '\n', combined, false) : line;
        }
        boolean version1 = !line.isEmpty();
        line = version1 ? line : Linux.findLine(membership, '\n', "0::", true);
        String mount = root + (version1 ? "/sys/fs/cgroup/cpu" : "/sys/fs/cgroup");

        // A container may have its own cgroup mounted in place of the root, so a folder that is missing is passed over.
        List<CpuQuota> quotas = new ArrayList<>();
        int start = line.indexOf('/');
        for (File path = start < 0 ? null : new File(line.substring(start));
                path != null;
                path = path.getParentFile()) {
            String folder = mount + path;
            String limit = Linux.firstLine(folder + (version1 ? "/cpu.cfs_quota_us" : "/cpu.max"));
            if (!limit.isEmpty() && Character.isDigit(limit.charAt(0))) {
                add(quotas, folder, version1 ? limit + " " + Linux.firstLine(folder + "/cpu.cfs_period_us") : limit);
            }
        }
        return quotas;
    }

    private static void add(List<CpuQuota> quotas, String folder, String quotaAndPeriod) {
        String[] micros = quotaAndPeriod.split(" ", -1);
        try {
            Object inode = Files.readAttributes(new File(folder).toPath(), BasicFileAttributes.class)
                    .fileKey();
            double cores = (double) Long.parseLong(micros[0]) / Long.parseLong(micros[micros.length - 1]);
            quotas.add(new CpuQuota(String.valueOf(inode), cores));
        } catch (IOException | NumberFormatException e) {
            // The cgroup has just been removed, and its limit with it.
        }
    }
}
