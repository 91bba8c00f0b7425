package io.rondo.trouble;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryUsage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import mpi.Intracomm;
import mpi.MPI;

/**
 * Keeps every rank busy for the given seconds with checked traffic from several threads, under forced collections, and
 * compares what the ranks hold at the end with what they held half-way. {@code mpirun-scripts/soak} runs it.
 */
final class Soak {
    private static final int THREADS = 3;

    /** Before this, pools and compiled code are still growing, and growth proves nothing. */
    private static final int SECONDS_TO_JUDGE = 120;

    private static final String[] RESOURCES = {"heap KiB", "resident KiB", "descriptors"};
    private static final long[] SLACK = {2 << 10, 32 << 10, 16};

    private Soak() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        MPI.InitThread(arguments, MPI.THREAD_MULTIPLE);
        int seconds = Integer.parseInt(arguments[0]);
        long start = System.nanoTime();
        long duration = TimeUnit.SECONDS.toNanos(seconds);
        List<CompletableFuture<Long>> threads = new ArrayList<>();
        for (int seed = 0; seed < THREADS; seed++) {
            SoakTraffic traffic = new SoakTraffic(MPI.COMM_WORLD.dup(), seed);
            threads.add(CompletableFuture.supplyAsync(
                    () -> traffic.run(start + duration), task -> new Thread(task).start()));
        }
        long[] halfWay = collectUntil(start + duration / 2);
        long[] end = collectUntil(start + duration);
        long rounds = threads.stream().mapToLong(CompletableFuture::join).sum();
        boolean flat = report(MPI.COMM_WORLD, rounds, halfWay, end);
        MPI.Finalize();
        System.exit(flat || seconds < SECONDS_TO_JUDGE ? 0 : 1);
    }

    /** Forces collections until the deadline, and then returns what this process holds. */
    private static long[] collectUntil(long deadlineNanos) throws IOException, InterruptedException {
        do {
            Thread.sleep(Math.min(3000, Math.max(0, (deadlineNanos - System.nanoTime()) / 1_000_000) + 1));
            System.gc();
        } while (System.nanoTime() < deadlineNanos);
        long heap = ManagementFactory.getMemoryPoolMXBeans().stream()
                .map(MemoryPoolMXBean::getCollectionUsage)
                .filter(Objects::nonNull)
                .mapToLong(MemoryUsage::getUsed)
                .sum();
        String resident = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("VmRSS:"))
                .findFirst()
                .orElseThrow();
        try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            return new long[] {heap >> 10, Long.parseLong(resident.replaceAll("\\D", "")), descriptors.count()};
        }
    }

    private static boolean report(Intracomm world, long rounds, long[] halfWay, long[] end) {
        world.allReduce(halfWay, halfWay.length, MPI.LONG, MPI.MAX);
        world.allReduce(end, end.length, MPI.LONG, MPI.MAX);
        StringBuilder text = new StringBuilder(world.getSize() + " ranks, " + rounds + " rounds: nothing was lost\n");
        boolean flat = true;
        for (int i = 0; i < RESOURCES.length; i++) {
            boolean grew = end[i] > halfWay[i] + SLACK[i];
            text.append("most %s: %d half-way, %d at the end%s%n"
                    .formatted(RESOURCES[i], halfWay[i], end[i], grew ? ": grew" : ""));
            flat &= !grew;
        }
        if (world.getRank() == 0) {
            System.out.print(text);
        }
        return flat;
    }
}
