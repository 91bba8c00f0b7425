package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteOrder;
import mpi.Comm;
import mpi.MPI;

/** Programs that start and end in different ways, chosen by the first argument. */
final class Lifecycle {
    private Lifecycle() {}

    public static void main(String[] args) {
        if (args[0].equals("orderly")) {
            orderly();
            return;
        }
        MPI.Init(args);
        Comm world = MPI.COMM_WORLD;
        if (world.getRank() == world.getSize() - 1) {
            switch (args[0]) {
                case "abort" -> world.abort(42);
                case "badRank" -> world.send(new int[1], 1, MPI.INT, 7, 3);
                case "beyondArray" -> world.send(new int[2], 3, MPI.INT, 0, 0);
                case "beyondBuffer" -> world.send(MPI.newIntBuffer(2), 3, MPI.INT, 0, 0);
                case "callErrhandler" -> world.callErrhandler(MPI.ERR_OTHER);
                default -> {}
            }
        }
        world.barrier();
        MPI.Finalize();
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
        Cases.assertRaises(0, () -> MPI.Init(null));

        MPI.Finalize();
        assertThat(MPI.isInitialized() && MPI.isFinalized()).isTrue();
        Cases.assertRaises(0, MPI.COMM_WORLD::barrier);
        Cases.assertRaises(0, MPI::Finalize);
    }
}
