package io.rondo.spawn;

import static io.rondo.spawn.Spawning.expectError;
import static io.rondo.spawn.Spawning.spawn;
import static io.rondo.spawn.Spawning.talk;

import java.nio.IntBuffer;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpi.Win;

/** Jobs that end while another is connected. The argument names a process's part. */
final class Losses {
    private static final int LARGE = 4 << 20;
    private static final String CAUSE = "a connected job has failed";

    private Losses() {}

    public static void main(String[] args) throws InterruptedException {
        MPI.Init(args);
        Intracomm world = MPI.COMM_WORLD;
        switch (args[0]) {
            case "survives" -> survives(spawn(world, 1, Losses.class, "diesInTransfers"));
            case "diesInTransfers" -> diesInTransfers(Intercomm.getParent());
            case "waits" -> spawn(world, 1, Losses.class, args[1]).recv(new int[1], 1, MPI.INT, 0, 0);
            case "accepts" -> {
                spawn(world, 1, Losses.class, args[1]);
                world.accept(Intracomm.openPort(), 0);
            }
            case "finalizes" -> spawn(world, 1, Losses.class, args[1]);
            case "disconnects" -> spawn(world, 1, Losses.class, "abortsAlone").disconnect();
            case "aborts" -> world.abort(42);
            case "abortsAlone" -> {
                Intercomm.getParent().disconnect();
                world.abort(42);
            }
            case "sleeps" -> {
                System.out.println("the child sleeps");
                Thread.sleep(Long.MAX_VALUE);
            }
            default -> {}
        }
        MPI.Finalize();
    }

    private static void survives(Intercomm child) {
        child.setErrhandler(MPI.ERRORS_RETURN);
        Intracomm merged = child.merge(false);
        IntBuffer large = MPI.newIntBuffer(LARGE);
        Win win = Win.allocate(4L * LARGE, 4, MPI.INFO_NULL, merged);
        win.setErrhandler(MPI.ERRORS_RETURN);
        win.lockAll(0);
        Request unmatchedSend = child.isSend(large, LARGE, MPI.INT, 0, 1);
        Request unmatchedReceive = child.iRecv(large, 1, MPI.INT, 0, 1);
        Request[] some = {MPI.COMM_SELF.iRecv(large, 1, MPI.INT, 0, 1), child.iRecv(large, 1, MPI.INT, 0, 1)};
        merged.barrier();
        int last = merged.getSize() - 1;
        win.accumulate(large, LARGE, MPI.INT, last, 0, LARGE, MPI.INT, MPI.SUM);

        expectError(MPI.ERR_PROC_ABORTED, CAUSE, () -> child.recv(new int[LARGE], LARGE, MPI.INT, 0, 3));
        expectError(MPI.ERR_PROC_ABORTED, CAUSE, unmatchedSend::waitFor);
        expectError(MPI.ERR_PROC_ABORTED, CAUSE, () -> child.send(new int[1], 1, MPI.INT, 0, 0));
        expectError(MPI.ERR_PROC_ABORTED, CAUSE, merged::barrier);
        expectError(MPI.ERR_PROC_ABORTED, CAUSE, () -> Request.waitAny(some));
        expectError(MPI.ERR_PROC_ABORTED, CAUSE, () -> {
            while (!unmatchedReceive.test()) {
                Thread.yield();
            }
        });
        expectError(
                MPI.ERR_PROC_ABORTED,
                CAUSE,
                () -> win.rGet(large, 1, MPI.INT, last, 0, 1, MPI.INT).waitFor());
        expectError(MPI.ERR_PROC_ABORTED, CAUSE, win::flushAll);
        expectError(MPI.ERR_PROC_ABORTED, CAUSE, win::close);
        child.recv(new int[1], 1, MPI.INT, 0, 2); // It had arrived.
        some[0].cancel();
        some[0].waitFor();
        merged.free();
        child.disconnect();
        talk(MPI.COMM_WORLD);
    }

    /** Without a progress thread, its large message never leaves. */
    private static void diesInTransfers(Intercomm parent) throws InterruptedException {
        Intracomm merged = parent.merge(true);
        Win.allocate(4L * LARGE, 4, MPI.INFO_NULL, merged);
        merged.barrier();
        for (int rank = 0; rank < parent.getRemoteSize(); rank++) {
            parent.send(new int[1], 1, MPI.INT, rank, 2);
            parent.iSend(new int[LARGE], LARGE, MPI.INT, rank, 3);
        }
        Thread.sleep(50);
        Runtime.getRuntime().halt(9);
    }
}
