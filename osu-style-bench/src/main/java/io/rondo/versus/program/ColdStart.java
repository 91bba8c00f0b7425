package io.rondo.versus.program;

import io.rondo.report.Figures;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import mpi.Comm;
import mpi.MPI;

/** An 8-byte ping-pong from a cold JVM on, which prints how many round trips it took to reach full speed. */
public final class ColdStart {
    private static final int BATCH = 1000;
    private static final long QUIET_NANOS = 1_000_000_000;
    private static final long LONGEST_NANOS = 20_000_000_000L;

    /** Compilations shorter than this are of odds and ends. */
    private static final int QUIET_MILLIS = 5;

    /** Full speed is reached when this many batches in a row are, by their median, near the final time. */
    private static final int STRETCH = 9;

    private static final double NEAR = 1.25;

    private final Comm world = MPI.COMM_WORLD;
    private final int rank = world.getRank();
    private final ByteBuffer message = ByteBuffer.allocateDirect(Long.BYTES);
    /** Half a round trip, for each batch. */
    private final List<Double> micros = new ArrayList<>();

    private int lastBusyBatch;

    private ColdStart() {}

    public static void main(String[] args) {
        MPI.Init(args);
        ColdStart start = new ColdStart();
        if (start.rank == 0) {
            start.lead();
            System.out.println(start.summary());
        } else {
            start.follow();
        }
        MPI.Finalize();
    }

    /** Goes on until the compiler has been idle for a while. The message says whether a batch is the last. */
    private void lead() {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        long begun = System.nanoTime();
        long busyAt = begun;
        long compiled = 0;
        for (boolean last = false; !last; ) {
            long start = System.nanoTime();
            if (compiler != null && compiler.getTotalCompilationTime() > compiled + QUIET_MILLIS) {
                compiled = compiler.getTotalCompilationTime();
                busyAt = start;
                lastBusyBatch = micros.size();
            }
            last = start - busyAt > QUIET_NANOS || start - begun > LONGEST_NANOS;
            message.putLong(0, last ? 1 : 0);
            for (int i = 0; i < BATCH; i++) {
                world.send(message, Long.BYTES, MPI.BYTE, 1, 0);
                world.recv(message, Long.BYTES, MPI.BYTE, 1, 0);
            }
            micros.add((System.nanoTime() - start) / 2e3 / BATCH);
        }
    }

    private void follow() {
        while (message.getLong(0) == 0) {
            for (int i = 0; i < BATCH; i++) {
                world.recv(message, Long.BYTES, MPI.BYTE, 0, 0);
                world.send(message, Long.BYTES, MPI.BYTE, 0, 0);
            }
        }
    }

    private String summary() {
        double full = Figures.median(micros.subList(lastBusyBatch, micros.size()));
        int reached = 0;
        while (reached < lastBusyBatch && from(reached) > NEAR * full) {
            reached++;
        }
        double seconds = micros.stream()
                .limit(reached)
                .mapToDouble(each -> 2e-6 * BATCH * each)
                .sum();
        StringBuilder text =
                new StringBuilder("8 B latency comes within 25%% of its final %s us after %d round trips, or %s s"
                        .formatted(Figures.value(full), reached * BATCH, Figures.value(seconds)));
        for (int batch = 1; batch < reached; batch *= 10) {
            text.append("; after %d it is %s us".formatted(batch * BATCH, Figures.value(from(batch))));
        }
        return text.toString();
    }

    private double from(int batch) {
        return Figures.median(micros.subList(batch, Math.min(micros.size(), batch + STRETCH)));
    }
}
