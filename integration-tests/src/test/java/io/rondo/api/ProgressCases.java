package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import mpi.MPI;
import mpi.Request;

/**
 * What two ranks get done while one of them stays out of the library. That one waits for a file, which the other creates
 * when it is through, so a case that needs a call from the absent rank never ends.
 */
final class ProgressCases extends Cases {
    /** One frame, several, and a rendezvous. */
    private static final int[] COUNTS = {1, 5_000, 4 * LARGE};

    private final Path folder = Path.of(System.getProperty("folder"));
    private int signals;

    public void aNonblockingSendArrives() {
        forEachBuffer(kind -> {
            away(() -> world.iSend(kind.of(dataOf(0, kind.count)), kind.count, MPI.INT, 1, 0), () -> receive(kind));
            away(() -> world.isSend(kind.of(dataOf(0, kind.count)), kind.count, MPI.INT, 1, 0), () -> receive(kind));
        });
    }

    public void aBufferedSendArrives() {
        MPI.attachBuffer(new byte[32 * LARGE]);
        forEachBuffer(kind -> away(
                () -> {
                    world.bSend(kind.of(dataOf(0, kind.count)), kind.count, MPI.INT, 1, 0);
                    return MPI.REQUEST_NULL;
                },
                () -> receive(kind)));
        MPI.detachBuffer();
    }

    public void aReceiveLetsASynchronousSendEnd() {
        forEachBuffer(kind -> {
            IntBuffer got = kind.zeros();
            away(
                    () -> world.iRecv(kind.direct ? got : got.array(), kind.count, MPI.INT, 1, 0),
                    () -> world.sSend(kind.of(dataOf(1, kind.count)), kind.count, MPI.INT, 0, 0));
            assertThat(me == 1 || got.equals(IntBuffer.wrap(dataOf(1, kind.count))))
                    .isTrue();
        });
    }

    public void nonblockingCollectivesEnd() {
        together(world::iBarrier);
        forEachBuffer(kind -> {
            IntBuffer sums = kind.zeros().put(0, dataOf(me, kind.count));
            together(() -> world.iAllReduce(sums, kind.count, MPI.INT, MPI.SUM));
            assertThat(sums).isEqualTo(IntBuffer.wrap(ints(kind.count, i -> 3_000_000 + 2 * i)));

            IntBuffer copy = kind.zeros().put(0, dataOf(me, kind.count));
            together(() -> world.iBcast(copy, kind.count, MPI.INT, 0));
            assertThat(copy).isEqualTo(IntBuffer.wrap(dataOf(0, kind.count)));
        });
    }

    /** Bursts around the size at which a small TCP socket fills up, where UCX keeps the rest of the last message. */
    public void sendsThatHaveReturnedLeave() {
        int count = 225;
        for (int burst = 40; burst <= 400; burst += 12) {
            world.barrier();
            if (me == 0) {
                for (int i = 0; i < burst; i++) {
                    world.send(dataOf(i, count), count, MPI.INT, 1, 0);
                }
                awaitSignal();
            } else {
                LockSupport.parkNanos(20_000_000);
                int[] got = new int[count];
                for (int i = 0; i < burst; i++) {
                    world.recv(got, count, MPI.INT, 0, 0);
                    assertThat(got).isEqualTo(dataOf(i, count));
                }
                signal();
            }
        }
    }

    public void aWaitAfterCancelIsLocal() {
        forEachBuffer(kind -> {
            int[] cancelled = {0};
            if (me == 0) {
                Request receive = world.iRecv(kind.zeros(), kind.count, MPI.INT, 1, 1);
                receive.cancel();
                assertThat(receive.waitStatus().isCancelled()).isTrue();
                Request send = world.isSend(kind.of(dataOf(0, kind.count)), kind.count, MPI.INT, 1, 0);
                send.cancel();
                cancelled[0] = send.waitStatus().isCancelled() ? 1 : 0;
                signal();
            } else {
                awaitSignal();
            }
            world.bcast(cancelled, 1, MPI.INT, 0);
            if (me == 1 && cancelled[0] == 0) {
                receive(kind);
            }
            assertThat(world.iProbe(left, 0)).isNull();
            world.barrier();
        });
    }

    public void aClosedSendHasLetGoOfItsBuffer() {
        forEachBuffer(kind -> {
            if (me == 0) {
                IntBuffer data = kind.zeros().put(0, dataOf(0, kind.count));
                world.iSend(data, kind.count, MPI.INT, 1, 0).close();
                data.put(0, new int[kind.count]);
                signal();
                awaitSignal();
            } else {
                awaitSignal();
                receive(kind);
                signal();
            }
        });
    }

    public void aClosedReceiveWritesNothing() {
        forEachBuffer(kind -> {
            IntBuffer abandoned = kind.zeros();
            world.iRecv(abandoned, kind.count, MPI.INT, left, 0).close();
            world.barrier();
            pass(dataOf(me, kind.count), kind.count, MPI.INT, new int[kind.count], kind.count, MPI.INT);
            assertThat(abandoned).isEqualTo(kind.zeros());
        });
    }

    public void aReceiveThatIsClosedUnderWayIsFinishedFirst() {
        forEachBuffer(kind -> {
            Request send = world.iSend(kind.of(dataOf(me, kind.count)), kind.count, MPI.INT, right, 0);
            world.probe(left, 0);
            IntBuffer got = kind.zeros();
            world.iRecv(got, kind.count, MPI.INT, left, 0).close();
            assertThat(got).isEqualTo(IntBuffer.wrap(dataOf(left, kind.count)));
            send.waitFor();
        });
    }

    /** The standard allows this to hang, but it works on other libraries, so programs do it. */
    public void bothRanksMaySendAMediumMessageFirst() {
        int count = Integer.getInteger("headToHeadBytes") / Integer.BYTES;
        for (Kind kind : List.of(new Kind(count, false), new Kind(count, true))) {
            world.send(kind.of(dataOf(me, count)), count, MPI.INT, right, 0);
            receive(kind);
        }
    }

    private record Kind(int count, boolean direct) {
        Object of(int[] values) {
            return direct ? Cases.direct(values) : values;
        }

        IntBuffer zeros() {
            return direct ? MPI.newIntBuffer(count) : IntBuffer.allocate(count);
        }
    }

    private static void forEachBuffer(Consumer<Kind> body) {
        for (int count : COUNTS) {
            body.accept(new Kind(count, false));
            body.accept(new Kind(count, true));
        }
    }

    private void receive(Kind kind) {
        IntBuffer got = kind.zeros();
        world.recv(got, kind.count, MPI.INT, left, 0);
        assertThat(got).isEqualTo(IntBuffer.wrap(dataOf(left, kind.count)));
    }

    /** Rank 0 starts something and leaves. Only then does rank 1 do its part. */
    private void away(Supplier<Request> start, Runnable otherPart) {
        if (me == 0) {
            Request request = start.get();
            signal();
            awaitSignal();
            request.waitFor();
        } else {
            awaitSignal();
            otherPart.run();
            signal();
        }
    }

    private void together(Supplier<Request> collective) {
        away(collective, () -> collective.get().waitFor());
    }

    private void signal() {
        try {
            Files.createFile(nextSignal());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void awaitSignal() {
        for (Path file = nextSignal(); !Files.exists(file); ) {
            LockSupport.parkNanos(200_000);
        }
    }

    private Path nextSignal() {
        return folder.resolve(Integer.toString(signals++));
    }
}
