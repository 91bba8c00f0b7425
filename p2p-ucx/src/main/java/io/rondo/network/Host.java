package io.rondo.network;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.os.CpuQuota;
import io.rondo.os.Linux;
import io.rondo.os.Processors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;

/**
 * Where a rank runs.
 *
 * @param machine equal for two processes exactly if they run on one kernel, and so compete for its cores and GPUs
 * @param node equal for two processes exactly if they can open each other's shared memory
 * @param cores the cores that the rank may run on; empty if unknown
 */
public record Host(String name, String machine, String node, BitSet cores, List<CpuQuota> quotas) {
    /**
     * Describes this process. Containers share their kernel's boot id, so a node also goes by what they may not share:
     * the process namespace, through which memory is opened, the user, and the host name.
     */
    public static Host local() {
        String name = read("/proc/sys/kernel/hostname");
        String machine = read("/proc/sys/kernel/random/boot_id");
        String node = String.join(
                " ",
                name,
                machine,
                link("/proc/self/ns/pid"),
                link("/proc/self/ns/user"),
                Integer.toString(Linux.userId()));
        return new Host(name, machine, node, Processors.coresOf(Linux.pid()), CpuQuota.ofThisProcess(""));
    }

    private static String read(String file) {
        String text = Linux.firstLine(file);
        if (text.isEmpty()) {
            throw ErrorClass.OTHER.error("cannot read %s; is /proc mounted?", file);
        }
        return text;
    }

    private static String link(String file) {
        try {
            return Files.readSymbolicLink(Path.of(file)).toString();
        } catch (IOException e) {
            return "none"; // The kernel lacks this kind of namespace.
        }
    }
}
