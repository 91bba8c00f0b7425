package io.rondo.versus.program;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import mpi.Comm;
import mpi.MPI;

/** Prints the shared memory that the ranks of a node hold once all have talked to all, and used the collectives. */
public final class SharedMemoryUse {
    /** More than a ring's size, since memory counts only when it has been touched. */
    private static final int BYTES = 1 << 20;

    /** Short enough to pass through the ring. */
    private static final int PIECE = 8 << 10;

    private SharedMemoryUse() {}

    public static void main(String[] args) throws IOException {
        MPI.Init(args);
        Comm world = MPI.COMM_WORLD;
        talk(world, world.getRank(), world.getSize());
        long[] kibibytes = {ownShare()};
        world.allReduce(kibibytes, 1, MPI.LONG, MPI.SUM);
        if (world.getRank() == 0) {
            System.out.printf(Locale.ROOT, "%.1f MB of shared memory when all talk%n", kibibytes[0] * 1024 / 1e6);
        }
        MPI.Finalize();
    }

    private static void talk(Comm world, int rank, int ranks) {
        byte[] out = new byte[BYTES];
        byte[] in = new byte[BYTES];
        for (int distance = 1; distance < ranks; distance++) {
            int previous = (rank + ranks - distance) % ranks;
            for (int sent = 0; sent < BYTES; sent += PIECE) {
                world.sendRecv(out, PIECE, MPI.BYTE, (rank + distance) % ranks, 0, in, PIECE, MPI.BYTE, previous, 0);
            }
        }
        for (int count = 4; count <= BYTES; count *= 8) {
            world.bcast(out, count, MPI.BYTE, 0);
            world.allReduce(out, in, count, MPI.BYTE, MPI.BOR);
            world.allToAll(out, count / ranks, MPI.BYTE, in, count / ranks, MPI.BYTE);
        }
        world.barrier();
    }

    /** In KiB. The kernel divides each page among the processes that use it, so the shares add up to the whole. */
    private static long ownShare() throws IOException {
        long total = 0;
        boolean ours = false;
        for (String line : Files.readAllLines(Path.of("/proc/self/smaps"))) {
            if (line.matches("\\p{XDigit}+-.*")) {
                ours = line.contains("memfd:rondo");
            } else if (ours && line.startsWith("Pss:")) {
                total += Long.parseLong(line.replaceAll("\\D", ""));
            }
        }
        return total;
    }
}
