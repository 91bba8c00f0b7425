package io.rondo.os;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;

/** This host's cores, and which of them processes and threads may run on. */
public final class Processors {
    private static final int MASK_WORDS = 128;

    private Processors() {}

    /** The cores that a process may run on; empty if that cannot be found out. */
    public static BitSet coresOf(int pid) {
        long[] mask = new long[MASK_WORDS];
        return Linux.getAffinity(pid, mask) < 0 ? new BitSet() : BitSet.valueOf(mask);
    }

    /** Reads a list such as {@code 0-3,8} after a label. It is empty where Linux does not say, as in some containers. */
    public static BitSet listedIn(Path file, String label) {
        BitSet processors = new BitSet();
        try {
            for (String line : Files.readAllLines(file)) {
                if (line.startsWith(label)) {
                    for (String range : line.substring(label.length()).strip().split(",", -1)) {
                        String[] ends = range.split("-", -1);
                        processors.set(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]) + 1);
                    }
                }
            }
            return processors;
        } catch (IOException | NumberFormatException e) {
            return new BitSet();
        }
    }

    /** Has the calling thread run on the given cores, and so the threads and processes that it starts. */
    public static void moveThisThread(BitSet cores) {
        Linux.setAffinity(0, cores.toLongArray());
    }

    /** Lets this JVM's compiler threads run on the given cores, and those that they start later. */
    public static void moveCompilers(BitSet cores) {
        String[] threads = new File("/proc/self/task").list();
        for (String thread : threads == null ? new String[0] : threads) {
            if (Linux.firstLine("/proc/self/task/" + thread + "/comm").contains("CompilerThre")) {
                Linux.setAffinity(Integer.parseInt(thread), cores.toLongArray());
            }
        }
    }
}
