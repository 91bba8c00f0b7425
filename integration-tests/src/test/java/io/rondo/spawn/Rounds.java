package io.rondo.spawn;

import static io.rondo.spawn.Spawning.entries;
import static io.rondo.spawn.Spawning.spawn;
import static io.rondo.spawn.Spawning.talk;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;

/** Spawns and disconnects as often as the argument says, and fails if it then holds more than after the first time. */
final class Rounds {
    private static final long PATIENCE_NANOS = 20_000_000_000L;

    private Rounds() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        MPI.Init(args);
        if (args.length == 0) {
            round(Intercomm.getParent(), true);
        } else {
            round(spawn(MPI.COMM_WORLD, 1, Rounds.class), false);
            List<Long> first = holdingsOnceSettled(List.of(0L, Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE));
            for (int left = Integer.parseInt(args[0]) - 1; left > 0; left--) {
                round(spawn(MPI.COMM_WORLD, 1, Rounds.class), false);
            }
            System.out.println(
                    "processes, descriptors, threads, mappings: " + first + ", then " + holdingsOnceSettled(first));
        }
        MPI.Finalize();
    }

    private static void round(Intercomm inter, boolean high) {
        Intracomm merged = inter.merge(high);
        talk(merged);
        merged.free();
        inter.disconnect();
    }

    /** A child takes a moment to exit. */
    private static List<Long> holdingsOnceSettled(List<Long> most) throws IOException, InterruptedException {
        for (long start = System.nanoTime(); ; Thread.sleep(20)) {
            List<Long> now = holdings();
            boolean settled = threads("rondo-launcher") == 0;
            for (int i = 0; i < now.size(); i++) {
                settled &= now.get(i) <= most.get(i);
            }
            if (settled) {
                return now;
            } else if (System.nanoTime() - start > PATIENCE_NANOS) {
                throw new AssertionError("holds " + now + ", and held " + most);
            }
        }
    }

    /** The JDK keeps a few threads for a minute to reap processes, and the progress thread starts when first needed. */
    private static List<Long> holdings() throws IOException {
        return List.of(
                ProcessHandle.current().descendants().count(),
                (long) entries("/proc/self/fd"),
                threads("") - threads("process reaper") - threads("rondo-progress"),
                Files.readAllLines(Path.of("/proc/self/maps")).stream()
                        .filter(line -> line.contains("memfd:") || line.contains("SYSV") || line.contains("/dev/shm"))
                        .count());
    }

    private static long threads(String prefix) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith(prefix))
                .count();
    }
}
