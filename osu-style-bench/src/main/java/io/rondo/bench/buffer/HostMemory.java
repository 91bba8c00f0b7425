package io.rondo.bench.buffer;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** How much host memory a rank may count on. */
final class HostMemory {
    private HostMemory() {}

    static long share(Placement placement, int localRanks) {
        // The bean knows a container's limit. A quarter is left to the system and the JVMs themselves.
        long installed =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        long share = installed / 4 * 3 / localRanks;
        long heap = Runtime.getRuntime().maxMemory();
        return switch (placement) {
            case ARRAY -> Math.min(share, heap / 3 * 2); // large arrays must fit the old generation
            case DIRECT, MPI -> Math.min(share, heap); // by default the JVM allows as much direct memory as heap
            case PINNED, DEVICE -> share;
        };
    }
}
