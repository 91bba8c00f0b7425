package suite;

import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.util.List;
import java.util.concurrent.Executors;
import mpi.MPI;
import mpi.MPIException;
import runtime.starter.MPJRun;

/** Starts and ends in the way that the property "ending" names. Rank 1 is the odd one, and rank 0 may be waiting for it. */
final class Ending {
    private static int entries;

    private Ending() {}

    public static void main(String[] args) throws Exception {
        if (List.of(args).equals(List.of("launch"))) {
            new MPJRun(new String[] {"-np", "1", "suite.Ending", "launched"});
        }
        String[] own = MPI.Init(args);
        int me = MPI.COMM_WORLD.Rank();
        String ending = System.getProperty("ending", "show");
        int[] data = new int[100_000];
        if (ending.equals("second finalize")) {
            MPI.Finalize();
            MPI.Init(args);
        }
        if (ending.equals("show")) {
            if (List.of(own).contains("-v")) {
                // Without -psl, each of these sends would wait for the other rank.
                MPI.COMM_WORLD.Send(data, 0, data.length, MPI.INT, 1 - me, 0);
                MPI.COMM_WORLD.Recv(data, 0, data.length, MPI.INT, 1 - me, 0);
            }
            String line = new BufferedReader(new InputStreamReader(System.in)).readLine();
            System.out.println(List.of(args) + " " + List.of(own) + " " + ++entries + " " + line + " "
                    + new File("").getAbsoluteFile().getName());
            MPI.Finalize();
        } else if (me == 1) {
            end(ending, data);
        } else if (ending.startsWith("exit while busy")) {
            Thread.sleep(600_000);
        } else if (ending.equals("late")) {
            new Thread(() -> {
                        try {
                            MPI.COMM_WORLD.Recv(data, 0, 1, MPI.INT, 1, 0);
                        } catch (MPIException e) {
                            // Rank 1 has ended, and this listener must not keep the job alive.
                        }
                    })
                    .start();
            MPI.Finalize();
            System.out.println("found " + new File("late").exists());
        } else {
            System.out.println("received " + MPI.COMM_WORLD.Recv(data, 0, data.length, MPI.INT, 1, 0).count);
        }
    }

    private static void end(String ending, int[] data) throws Exception {
        switch (ending) {
            case "no finalize" -> MPI.COMM_WORLD.Isend(data, 0, data.length, MPI.INT, 0, 0);
            case "idle pool" ->
                Executors.newFixedThreadPool(1).submit(() -> MPI.COMM_WORLD.Send(data, 0, 1, MPI.INT, 0, 0));
            case "exit after finalize" -> {
                MPI.COMM_WORLD.Isend(data, 0, data.length, MPI.INT, 0, 0);
                MPI.Finalize();
                System.exit(0);
            }
            case "late" -> {
                Thread listener = new Thread(() -> MPI.COMM_WORLD.Probe(MPI.ANY_SOURCE, 0));
                listener.setDaemon(true);
                listener.start();
                Thread.sleep(700);
                new File("late").createNewFile();
                MPI.Finalize();
            }
            case "exit" -> {
                System.out.println();
                System.exit(3);
            }
            case "exit while busy" -> System.exit(0);
            case "abort" -> MPI.COMM_WORLD.Abort(7);
            case "second finalize" -> MPI.Finalize();
            default -> {
                try {
                    throw new IllegalStateException("the program's own failure");
                } finally {
                    MPI.Finalize();
                }
            }
        }
    }
}
