package io.rondo.network;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.os.Linux;
import io.rondo.os.Processors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;

/**
 * Where a rank runs.
 *
 * @param identity equal for two processes exactly if they can open each other's shared memory
 * @param cores the cores that the rank may run on; empty if unknown
 */
public record Host(String name, String identity, BitSet cores) {
    /**
     * Describes this process. Containers share their kernel's boot id, so the identity also has what they may not share:
     * the process namespace, through which memory is opened, the user, and the host name.
     */
    public static Host local() {
        String name = read("/proc/sys/kernel/hostname");
        String identity = String.join(
                " ",
                name,
                read("/proc/sys/kernel/random/boot_id"),
                link("/proc/self/ns/pid"),
                link("/proc/self/ns/user"),
                Integer.toString(Linux.userId()));
        return new Host(name, identity, Processors.coresOf(Linux.pid()));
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
