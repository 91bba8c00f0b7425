package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.ByteOrder;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.MPI;
import mpi.Win;

/** Programs that start and end in different ways, chosen by the first argument. */
final class Lifecycle {
    private Lifecycle() {}

    public static void main(String[] args) throws Exception {
        if (args[0].equals("orderly")) {
            orderly();
            return;
        }
        MPI.Init(args);
        Comm world = MPI.COMM_WORLD;
        if (args[0].equals("later")) {
            finalizeLater(world.getRank());
            return;
        }
        if (args[0].equals("noFinalize")) {
            endAfterSending(world);
            return;
        }
        if (world.getRank() == world.getSize() - 1) {
            switch (args[0]) {
                case "abort" -> world.abort(42);
                case "badRank" -> world.send(new int[1], 1, MPI.INT, 7, 3);
                case "beyondArray" -> world.send(new int[2], 3, MPI.INT, 0, 0);
                case "beyondBuffer" -> world.send(MPI.newIntBuffer(2), 3, MPI.INT, 0, 0);
                case "swallowedErr" -> {
                    System.setErr(new PrintStream(OutputStream.nullOutputStream()));
                    world.send(new int[1], 1, MPI.INT, 7, 3);
                }
                case "callErrhandler" -> world.callErrhandler(MPI.ERR_OTHER);
                case "closedWindow" -> {
                    try (AutoCloseable arena = Foreign.arena("ofConfined")) {
                        new Win(Foreign.allocate(arena, 1), 4, 1, MPI.INFO_NULL, MPI.COMM_SELF).fence(0);
                    }
                }
                default -> {}
            }
        }
        world.barrier();
        MPI.Finalize();
    }

    /** Main returns, and for longer than an idle process is given, no thread runs. */
    private static void finalizeLater(int rank) {
        ScheduledExecutorService pool = Executors.newSingleThreadScheduledExecutor();
        Runnable finish = () -> {
            MPI.COMM_WORLD.barrier();
            MPI.Finalize();
        };
        pool.schedule(finish, rank == 0 ? 4 : 0, TimeUnit.SECONDS);
        pool.shutdown();
    }

    private static void endAfterSending(Comm world) {
        int[] data = new int[Cases.LARGE];
        if (world.getRank() == 0) {
            MPI.attachBuffer(new byte[8 * data.length]);
            data[data.length - 1] = 42;
            world.bSend(data, data.length, MPI.INT, 1, 0);
            System.exit(0);
        }
        LockSupport.parkNanos(200_000_000);
        world.recv(data, data.length, MPI.INT, 0, 0);
        System.out.println(data[data.length - 1]);
    }

    private static void orderly() {
        assertThat(MPI.isInitialized()).isFalse();
        assertThat(MPI.getVersion().getVersion() + "." + MPI.getVersion().getSubVersion())
                .isEqualTo("3.1");
        assertThat(MPI.getLibVersion()).startsWith("Rondo ");
        assertThat(MPI.newDoubleBuffer(3).order()).isEqualTo(ByteOrder.nativeOrder());
        Cases.assertRaises(0, MPI::wtime);
        Cases.assertRaises(0, MPI.COMM_WORLD::getRank);

        assertThat(MPI.Init(null)).isEmpty();
        assertThat(MPI.queryThread()).isEqualTo(MPI.THREAD_SINGLE);
        assertThat(MPI.COMM_WORLD.getSize()).isOne();
        assertThat(MPI.getProcessorName()).isNotEmpty();
        assertThat(MPI.wtime()).isLessThanOrEqualTo(MPI.wtime());
        assertThat(MPI.INFO_ENV.get("command")).isEqualTo(Lifecycle.class.getName());
        assertThat(IntStream.range(0, MPI.INFO_ENV.size()).mapToObj(MPI.INFO_ENV::getKey))
                .containsExactlyInAnyOrder(
                        "command", "argv", "maxprocs", "soft", "host", "arch", "wdir", "thread_level");
        Cases.assertRaises(0, () -> MPI.Init(null));

        MPI.Finalize();
        assertThat(MPI.isInitialized() && MPI.isFinalized()).isTrue();
        Cases.assertRaises(0, MPI.COMM_WORLD::barrier);
        Cases.assertRaises(0, MPI::Finalize);
    }
}
