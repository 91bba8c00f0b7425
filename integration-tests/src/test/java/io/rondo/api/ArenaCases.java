package io.rondo.api;

import static io.rondo.api.Foreign.arena;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.IntBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import mpi.MPI;
import mpi.Request;

/** Buffers of an {@code Arena}, which needs Java 22. They are so large that closing the arena unmaps them. */
final class ArenaCases extends Cases {
    private static final int HUGE = 10_000_000;

    public void anOpenArenasBufferServesEveryCall() throws Exception {
        for (String kind : List.of("ofConfined", "ofShared", "ofAuto", "global")) {
            Object arena = arena(kind);
            IntBuffer out = allocate(arena, LARGE).put(0, dataOf(me, LARGE));
            IntBuffer in = allocate(arena, LARGE);
            pass(out, LARGE, MPI.INT, in, LARGE, MPI.INT);
            assertThat(in).isEqualTo(direct(dataOf(left, LARGE)));
            world.iAllReduce(out, in, LARGE, MPI.INT, MPI.MAX).waitFor();
            assertThat(in).isEqualTo(direct(dataOf(size - 1, LARGE)));
            world.bcast(out, 1, MPI.INT, 0);
            assertThat(out.get(0)).isEqualTo(dataOf(0, 1)[0]);
        }
    }

    public void aClosedArenasBufferIsRefused() throws Exception {
        for (String kind : List.of("ofConfined", "ofShared")) {
            AutoCloseable arena = arena(kind);
            IntBuffer gone = allocate(arena, HUGE);
            world.bcast(gone, 1, MPI.INT, 0);
            arena.close();
            List<Runnable> calls = List.of(
                    () -> world.send(gone, 1, MPI.INT, right, 0),
                    () -> world.iSend(gone.slice(1, 1), 1, MPI.INT, right, 0),
                    () -> world.recv(gone, HUGE, MPI.INT, left, 0),
                    () -> world.iRecv(gone, HUGE, MPI.INT, left, 0),
                    () -> world.allReduce(gone, 1, MPI.INT, MPI.SUM),
                    () -> world.bcast(gone, 1, MPI.INT, 0));
            for (Runnable call : calls) {
                assertThat(assertRaises(MPI.ERR_BUFFER, call)).hasMessageContaining("Arena");
            }
        }
    }

    public void aPendingSendOutlivesItsArena() throws Exception {
        Request send;
        try (AutoCloseable arena = arena("ofConfined")) {
            send = world.iSend(allocate(arena, HUGE).put(0, dataOf(me, HUGE)), HUGE, MPI.INT, right, 0);
        }
        world.barrier();
        int[] got = new int[HUGE];
        world.recv(got, HUGE, MPI.INT, left, 0);
        send.waitFor();
        assertThat(IntBuffer.wrap(got).mismatch(IntBuffer.wrap(dataOf(left, HUGE))))
                .isEqualTo(-1);
    }

    public void aPendingReceiveFailsIfItsArenaIsClosed() throws Exception {
        Request receive;
        try (AutoCloseable arena = arena("ofConfined")) {
            receive = world.iRecv(allocate(arena, HUGE), HUGE, MPI.INT, left, 0);
        }
        world.barrier();
        world.send(new int[HUGE], HUGE, MPI.INT, right, 0);
        assertRaises(MPI.ERR_BUFFER, receive::waitFor);
    }

    public void aBlockingReceiveFailsIfAnotherThreadClosesItsArena() throws Exception {
        AutoCloseable arena = arena("ofShared");
        IntBuffer in = allocate(arena, HUGE);
        CompletableFuture<?> receiver = CompletableFuture.runAsync(() -> assertRaises(
                MPI.ERR_BUFFER, () -> world.sendRecv(new int[1], 1, MPI.INT, me, 1, in, HUGE, MPI.INT, me, 2)));
        // The send shows that the other thread is in its call.
        world.recv(new int[1], 1, MPI.INT, me, 1);
        arena.close();
        world.send(new int[HUGE], HUGE, MPI.INT, me, 2);
        receiver.join();
    }

    private static IntBuffer allocate(Object arena, int ints) {
        return Foreign.asInts(Foreign.allocate(arena, ints));
    }
}
