package io.rondo.bench;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import mpi.MPI;
import org.jspecify.annotations.Nullable;

/**
 * Times a cache line's way from one rank's core to the other's, by a ping-pong on a word in a shared file. A
 * hypervisor moves virtual cores between caches from second to second, and every latency moves with this one.
 */
final class CacheLineHop {
    private static final VarHandle INT = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final int ANSWERED = 0;
    private static final int PING = 1;
    private static final int STOP = 2;
    private static final int TRIPS = 1000;
    private static final int TRIPS_PER_CLOCK_READ = 20;
    private static final int WARM_UP_NANOS = 100_000_000;

    /** Two ranks on one core would take a time slice for each trip. */
    private static final long LONGEST_NANOS = 2_000_000;

    private final ControlComm control;
    private final @Nullable ByteBuffer word;

    /** Collective. Only two ranks on one host that both see the file can measure. */
    CacheLineHop(ControlComm control, String file) throws IOException {
        this.control = control;
        boolean oneHost = Set.copyOf(control.allGather(MPI.getProcessorName())).size() == 1;
        boolean seen = control.min(Files.isRegularFile(Path.of(file)) ? 1 : 0) == 1;
        this.word = control.size() == 2 && oneHost && seen ? map(Path.of(file)) : null;
    }

    void warmUp() {
        long start = System.nanoTime();
        while (word != null && control.max((double) (System.nanoTime() - start)) < WARM_UP_NANOS) {
            nanos();
        }
    }

    /** Collective. The time of one way on rank 0, or zero if it cannot be measured. */
    double nanos() {
        control.comm().barrier();
        if (word == null) {
            return 0;
        }
        if (control.rank() == 1) {
            int value;
            do {
                value = answer(word);
            } while (value != STOP);
            return 0;
        }
        call(word, PING);
        long start = System.nanoTime();
        long elapsed = 0;
        int trips = 0;
        for (; trips < TRIPS && elapsed < LONGEST_NANOS; trips += TRIPS_PER_CLOCK_READ) {
            for (int i = 0; i < TRIPS_PER_CLOCK_READ; i++) {
                call(word, PING);
            }
            elapsed = System.nanoTime() - start;
        }
        call(word, STOP);
        return elapsed / (2.0 * trips);
    }

    /** It spins without {@code onSpinWait}, whose pause can take longer than a hop. */
    private static void call(ByteBuffer word, int value) {
        INT.setRelease(word, 0, value);
        int seen;
        do {
            seen = (int) INT.getAcquire(word, 0);
        } while (seen != ANSWERED);
    }

    private static int answer(ByteBuffer word) {
        int value = (int) INT.getAcquire(word, 0);
        if (value != ANSWERED) {
            INT.setRelease(word, 0, ANSWERED);
        }
        return value;
    }

    private static ByteBuffer map(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            return channel.map(FileChannel.MapMode.READ_WRITE, 0, Integer.BYTES);
        }
    }
}
