package io.rondo.spawn;

import java.io.File;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import mpi.Comm;
import mpi.Info;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/** What the programs of these tests share. It uses no AssertJ, which would double the start of each child. */
final class Spawning {
    private Spawning() {}

    /** The arguments of a java that starts soon. */
    static String[] java(Class<?> main, String... arguments) {
        List<String> words = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", main.getName()));
        words.addAll(List.of(arguments));
        return words.toArray(new String[0]);
    }

    static Intercomm spawn(Intracomm parents, int count, Class<?> main, String... arguments) {
        return parents.spawn("java", java(main, arguments), count, MPI.INFO_NULL, 0, null);
    }

    static Info info(String... keysAndValues) {
        Info info = new Info();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            info.set(keysAndValues[i], keysAndValues[i + 1]);
        }
        return info;
    }

    static void expect(Object actual, Object expected) {
        if (!Objects.deepEquals(actual, expected)) {
            throw new AssertionError(Arrays.deepToString(new Object[] {actual, "is not", expected}));
        }
    }

    static void expectError(int errorClass, String fragment, Runnable call) {
        try {
            call.run();
        } catch (MPIException e) {
            if (e.getErrorClass() != errorClass || !e.getMessage().contains(fragment)) {
                throw new AssertionError("expected class " + errorClass + " and \"" + fragment + "\"", e);
            }
            return;
        }
        throw new AssertionError("expected an error with \"" + fragment + "\"");
    }

    /** Every rank sends each that it can address a message of one frame and one that needs a rendezvous. */
    static void talk(Comm comm) {
        int peers = comm instanceof Intercomm inter ? inter.getRemoteSize() : comm.getSize();
        for (int count : new int[] {1, 100_000}) {
            IntBuffer out = MPI.newIntBuffer(count).put(count - 1, count + comm.getRank());
            List<Request> sends = new ArrayList<>();
            for (int peer = 0; peer < peers; peer++) {
                sends.add(comm.iSend(out, count, MPI.INT, peer, count));
            }
            int sum = 0;
            for (int left = peers; left > 0; left--) {
                IntBuffer in = MPI.newIntBuffer(count);
                int source =
                        comm.recv(in, count, MPI.INT, MPI.ANY_SOURCE, count).getSource();
                expect(in.get(count - 1), count + source);
                sum += source;
            }
            expect(sum, peers * (peers - 1) / 2);
            sends.forEach(Request::waitFor);
            comm.barrier();
        }
    }

    static String bcast(Intracomm comm, String text, int root) {
        char[] letters = Arrays.copyOf(text.toCharArray(), MPI.MAX_PORT_NAME);
        comm.bcast(letters, letters.length, MPI.CHAR, root);
        return new String(letters).trim();
    }

    static int entries(String folder) {
        return Objects.requireNonNull(new File(folder).list()).length;
    }
}
