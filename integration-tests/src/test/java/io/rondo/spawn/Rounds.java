package io.rondo.spawn;

import static io.rondo.spawn.Spawning.entries;
import static io.rondo.spawn.Spawning.expect;
import static io.rondo.spawn.Spawning.spawn;
import static io.rondo.spawn.Spawning.talk;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;
import mpi.Group;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;

/** Spawns and disconnects as often as the argument says, and fails if it then holds more than after the third time. */
final class Rounds {
    private static final long PATIENCE_NANOS = 20_000_000_000L;

    private Rounds() {}

    public static void main(String[] args) throws IOException, JMException, InterruptedException {
        MPI.Init(args);
        if (args.length == 0) {
            round(Intercomm.getParent(), true);
        } else {
            Group kept = parentsRound(MPI.GROUP_EMPTY).incl(new int[] {0});
            parentsRound(kept);
            parentsRound(kept);
            long any = Long.MAX_VALUE;
            List<Long> first = holdingsOnceSettled(List.of(0L, any, any, any, any));
            for (int left = Integer.parseInt(args[0]) - 3; left > 0; left--) {
                parentsRound(kept);
            }
            System.out.println("processes, descriptors, threads, mappings, records of peers: " + first + ", then "
                    + holdingsOnceSettled(first));
            expect(kept.getSize(), 1);
        }
        MPI.Finalize();
    }

    /** Returns the child's group. One that is kept must not come to mean a later child. */
    private static Group parentsRound(Group kept) {
        System.gc(); // Only the collector knows that no group is left of an earlier child.
        Intercomm inter = spawn(MPI.COMM_WORLD, 1, Rounds.class);
        Group child = inter.getRemoteGroup();
        expect(Group.intersection(child, kept).getSize(), 0);
        round(inter, false);
        return child;
    }

    private static void round(Intercomm inter, boolean high) {
        Intracomm merged = inter.merge(high);
        talk(merged);
        merged.free();
        inter.disconnect();
    }

    /** A child takes a moment to exit. */
    private static List<Long> holdingsOnceSettled(List<Long> most)
            throws IOException, JMException, InterruptedException {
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
    private static List<Long> holdings() throws IOException, JMException {
        return List.of(
                ProcessHandle.current().descendants().count(),
                (long) entries("/proc/self/fd"),
                threads("") - threads("process reaper") - threads("rondo-progress"),
                Files.readAllLines(Path.of("/proc/self/maps")).stream()
                        .filter(line -> line.contains("memfd:") || line.contains("SYSV") || line.contains("/dev/shm"))
                        .count(),
                recordsOfPeers());
    }

    private static long recordsOfPeers() throws JMException {
        Object histogram = ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        "gcClassHistogram",
                        new Object[] {null},
                        new String[] {String[].class.getName()});
        return Pattern.compile(
                        "(\\d+) +\\d+ +(io\\.rondo\\.\\S*(Peer|Link|Endpoint|ProcessId|Foreign\\S*)|\\S*\\.FileOutputStream)\\s")
                .matcher(histogram.toString())
                .results()
                .mapToLong(row -> Long.parseLong(row.group(1)))
                .sum();
    }

    private static long threads(String prefix) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith(prefix))
                .count();
    }
}
