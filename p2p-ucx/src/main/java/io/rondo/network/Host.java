package io.rondo.network;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.os.Linux;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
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
        return new Host(name, identity, allowedCores());
    }

    private static BitSet allowedCores() {
        String label = "Cpus_allowed:";
        String status = read("/proc/self/status");
        int at = status.indexOf(label);
        BitSet cores = new BitSet();
        if (at >= 0) {
            String mask = status.substring(at + label.length(), status.indexOf('\n', at));
            BigInteger bits = new BigInteger(mask.strip().replace(",", ""), 16);
            for (int core = 0; core < bits.bitLength(); core++) {
                cores.set(core, bits.testBit(core));
            }
        }
        return cores;
    }

    private static String read(String file) {
        // Some files of /proc can be read only in one go, which the methods of Files do not do.
        try (InputStream in = new FileInputStream(file)) {
            byte[] bytes = new byte[16 << 10];
            return new String(bytes, 0, in.readNBytes(bytes, 0, bytes.length), StandardCharsets.UTF_8).strip();
        } catch (IOException e) {
            throw new RondoException(ErrorClass.OTHER, "cannot read " + file + "; is /proc mounted?", e);
        }
    }

    private static String link(String file) {
        try {
            return Files.readSymbolicLink(Path.of(file)).toString();
        } catch (IOException e) {
            return "none"; // The kernel lacks this kind of namespace.
        }
    }
}
