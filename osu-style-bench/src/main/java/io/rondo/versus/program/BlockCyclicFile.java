package io.rondo.versus.program;

import java.util.Arrays;
import java.util.Locale;
import mpi.Comm;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;

/**
 * {@code BlockCyclicFile FILE ROUNDS BLOCK_BYTES...}: writes a block-cyclic array of 256 MiB to a new file and reads it back,
 * each by one collective call. The times run from before the open to after the close, on the slowest rank. For each size of
 * block it prints those of the first round and the medians. {@code block_cyclic_file.c} is the same in C.
 */
public final class BlockCyclicFile {
    private static final int TOTAL_BYTES = 256 << 20;

    private BlockCyclicFile() {}

    public static void main(String[] args) {
        MPI.Init(args);
        Comm world = MPI.COMM_WORLD;
        int rounds = Integer.parseInt(args[1]);
        long[] data = new long[TOTAL_BYTES / Long.BYTES / world.getSize()];
        if (world.getRank() == 0) {
            System.out.println("   block  first write ms   first read ms median write ms  median read ms");
        }
        for (String size : Arrays.copyOfRange(args, 2, args.length)) {
            int block = Integer.parseInt(size);
            double[] writes = new double[rounds];
            double[] reads = new double[rounds];
            for (int round = 0; round < rounds; round++) {
                long first = (long) world.getRank() << 32 | round;
                fill(data, first);
                writes[round] = time(world, args[0], block, data, true);
                Arrays.fill(data, 0);
                reads[round] = time(world, args[0], block, data, false);
                check(data, first);
                if (world.getRank() == 0) {
                    File.delete(args[0]);
                }
            }
            if (world.getRank() == 0) {
                System.out.printf(
                        Locale.ROOT,
                        "%8d%16.1f%16.1f%16.1f%16.1f%n",
                        block,
                        writes[0],
                        reads[0],
                        median(writes),
                        median(reads));
            }
        }
        MPI.Finalize();
    }

    private static double time(Comm world, String name, int blockBytes, long[] data, boolean writing) {
        world.barrier();
        double start = MPI.wtime();
        int mode = writing ? MPI.MODE_CREATE | MPI.MODE_EXCL | MPI.MODE_WRONLY : MPI.MODE_RDONLY;
        int length = blockBytes / Long.BYTES;
        try (Datatype cyclic = Datatype.createVector(
                        (data.length + length - 1) / length, length, length * world.getSize(), MPI.LONG);
                File file = new File(world, name, mode)) {
            cyclic.commit();
            file.setView((long) world.getRank() * blockBytes, MPI.LONG, cyclic, "native");
            if (writing) {
                file.writeAll(data, data.length, MPI.LONG);
            } else {
                file.readAll(data, data.length, MPI.LONG);
            }
        }
        double[] millis = {(MPI.wtime() - start) * 1000};
        world.allReduce(millis, 1, MPI.DOUBLE, MPI.MAX);
        return millis[0];
    }

    // With these loops in main, the compiler would work on all of that while the next call is timed.
    private static void fill(long[] data, long first) {
        for (int i = 0; i < data.length; i++) {
            data[i] = first + i;
        }
    }

    private static void check(long[] data, long first) {
        for (int i = 0; i < data.length; i++) {
            if (data[i] != first + i) {
                throw new AssertionError("element " + i + " is wrong");
            }
        }
    }

    private static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }
}
