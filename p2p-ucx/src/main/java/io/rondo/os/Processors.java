package io.rondo.os;

import java.io.File;
import java.util.BitSet;

/** This host's cores: their make, and which of them processes and threads may run on. */
public final class Processors {
    private static final int MASK_WORDS = 128;
    private static final boolean AMD = ProcFile.head("/proc/cpuinfo").contains("AuthenticAMD");

    private Processors() {}

    public static boolean areAmd() {
        return AMD;
    }

    /** The cores that a process may run on; empty if that cannot be found out. */
    public static BitSet coresOf(int pid) {
        long[] mask = new long[MASK_WORDS];
        return Linux.getAffinity(pid, mask) < 0 ? new BitSet() : BitSet.valueOf(mask);
    }

    /** Lets this JVM's compiler threads run on the given cores, and those that they start later. */
    public static void moveCompilers(BitSet cores) {
        String[] threads = new File("/proc/self/task").list();
        for (String thread : threads == null ? new String[0] : threads) {
            if (ProcFile.head("/proc/self/task/" + thread + "/comm").contains("CompilerThre")) {
                Linux.setAffinity(Integer.parseInt(thread), cores.toLongArray());
            }
        }
    }
}
