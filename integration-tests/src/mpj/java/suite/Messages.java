package suite;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import mpi.Datatype;
import mpi.MPI;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;

/** Point to point, and the environment. */
final class Messages extends Suite {
    public void theEnvironmentIsAsProgramsExpect() {
        assertThat(List.of(MPI.ANY_SOURCE, MPI.ANY_TAG, MPI.PROC_NULL, MPI.UNDEFINED))
                .containsExactly(-2, -2, -3, -1);
        assertRaises("called already", () -> MPI.Init(new String[0]));
        double start = MPI.Wtime();
        world.Barrier();
        assertThat(MPI.Wtime()).isNotEqualTo(start);
        assertThat(MPI.Wtick()).isPositive().isLessThan(1e-3);
        assertThat((Integer) world.Attr_get(MPI.TAG_UB)).isGreaterThan(1 << 30);
        assertThat(List.of(world.Attr_get(MPI.HOST), world.Attr_get(MPI.IO)))
                .containsExactly(MPI.PROC_NULL, MPI.ANY_SOURCE);
        assertThat(MPI.Errorhandler_get()).isNotNull().isSameAs(MPI.ERRORS_RETURN);
        assertThat(MPI.isMainThread() && MPI.Initialized()).isTrue();
        MPI.Finalize();
        assertThat(MPI.Initialized()).isFalse();
        assertThat(MPI.initThread(MPI.THREAD_MULTIPLE, 4, new String[] {"0", "4", "niodev", "own"}))
                .containsExactly("own");
    }

    public void whatWasLeftBehindBeforeFinalizeMeetsNothingAfterIt() {
        world.Isend(new int[LARGE], 0, LARGE, MPI.INT, right, 1);
        world.Isend(new int[1], 0, 1, MPI.INT, right, 1);
        world.Irecv(new int[1], 0, 1, MPI.INT, left, 2);
        MPI.Finalize();
        MPI.Init(null);
        int[] value = {me};
        world.Sendrecv_replace(value, 0, 1, MPI.INT, right, 2, left, MPI.ANY_TAG);
        assertThat(value).containsExactly(left);
    }

    public void everyPrimitiveTravelsFromAnOffsetToAnOffset() {
        Datatype[] types = {MPI.BYTE, MPI.CHAR, MPI.SHORT, MPI.BOOLEAN, MPI.INT, MPI.LONG, MPI.FLOAT, MPI.DOUBLE};
        Object[] values = {(byte) -3, 'x', (short) -5, true, 7, 1L << 40, 1.5f, 2.5};
        for (int t = 0; t < types.length; t++) {
            Class<?> primitive = List.of(
                            byte.class,
                            char.class,
                            short.class,
                            boolean.class,
                            int.class,
                            long.class,
                            float.class,
                            double.class)
                    .get(t);
            for (int offset : new int[] {0, 3}) {
                Object out = Array.newInstance(primitive, 6);
                Object in = Array.newInstance(primitive, 6);
                Array.set(out, offset + 1, values[t]);
                world.Send(out, offset, 2, types[t], right, t);
                Status status = world.Recv(in, 3 - offset, 1000, types[t], MPI.ANY_SOURCE, MPI.ANY_TAG);
                assertThat(Array.get(in, 4 - offset)).isEqualTo(values[t]);
                assertThat(List.of(status.source, status.tag, status.count, status.numEls, status.Get_count(types[t])))
                        .containsExactly(left, t, 2, 2, 2);
            }
        }
    }

    public void mistakesAreExceptionsAndTheJobGoesOn() {
        assertRaises("travels as MPI.OBJECT", () -> world.Send(new int[2][2], 0, 4, MPI.INT, right, 0));
        assertRaises("must be of class byte[]", () -> world.Send(ByteBuffer.allocate(4), 0, 4, MPI.BYTE, right, 0));
        assertRaises("must be of class int[]", () -> world.Send(new long[4], 0, 4, MPI.INT, right, 0));
        assertRaises("reach outside", () -> world.Send(new int[4], 1, 4, MPI.INT, right, 0));
        assertRaises("reach outside", () -> world.Isend(new int[4], -1, 1, MPI.INT, right, 0));
        assertRaises("no rank 4", () -> world.Send(new int[1], 0, 1, MPI.INT, SIZE, 0));
        assertRaises("ANY_SOURCE", () -> world.Send(new int[1], 0, 1, MPI.INT, MPI.ANY_SOURCE, 0));
        assertRaises("negative", () -> world.Recv(new int[1], 0, -1, MPI.INT, left, 0));
        assertRaises("MPI_ERR_TAG", () -> world.Send(new int[1], 0, 1, MPI.INT, right, Integer.MIN_VALUE));
        for (int count : new int[] {2, LARGE}) {
            for (int i = 0; i < 5; i++) {
                world.Isend(new int[count], 0, count, MPI.INT, right, 0);
            }
            assertRaises("TRUNCATE", () -> world.Recv(new int[count], 0, count - 1, MPI.INT, left, 0));
            assertRaises(
                    "TRUNCATE",
                    () -> world.Irecv(new int[count], 0, count - 1, MPI.INT, left, 0)
                            .Wait());
            assertRaises("sent MPI.INT", () -> world.Recv(new float[count], 0, count, MPI.FLOAT, left, 0));
            assertRaises(
                    "sent MPI.INT",
                    () -> world.Irecv(new long[count], 0, count, MPI.LONG, left, 0)
                            .Wait());
            assertRaises("sent MPI.INT", () -> world.Recv(new Object[count], 0, count, MPI.OBJECT, left, 0));
        }
    }

    public void theTypeIsCheckedWhenTheReceiveIsWaiting() {
        world.Barrier();
        for (int round = 0; round < 50 && me < 2; round++) {
            if (round % 2 == me) {
                world.Send(new int[1], 0, 1, MPI.INT, 1 - me, 0);
            } else {
                assertRaises("sent MPI.INT", () -> world.Recv(new float[1], 0, 1, MPI.FLOAT, 1 - me, 0));
            }
        }
    }

    public void tagsMayBeNegative() {
        for (int tag : new int[] {-7, -1, MPI.ANY_TAG, Integer.MAX_VALUE}) {
            world.Send(null, 0, 0, MPI.INT, right, tag);
            assertThat(world.Probe(left, MPI.ANY_TAG).tag).isEqualTo(tag);
            assertThat(world.Recv(null, 0, 0, MPI.INT, left, tag).tag).isEqualTo(tag);
        }
    }

    public void nobodyIsAValidPeer() {
        for (int nobody : new int[] {MPI.PROC_NULL, -1}) {
            int[] kept = {5};
            world.Send(kept, -1, 9, MPI.INT, nobody, 0);
            Status status = world.Recv(kept, 0, 1, MPI.INT, nobody, 0);
            assertThat(List.of(status.source, status.tag, status.count)).containsExactly(MPI.PROC_NULL, MPI.ANY_TAG, 0);
            assertThat(world.Irecv(null, 0, 1, MPI.OBJECT, nobody, 0).Wait().source)
                    .isEqualTo(MPI.PROC_NULL);
            assertThat(kept).containsExactly(5);
        }
    }

    public void allRanksMaySend128KiBBeforeTheyReceive() {
        byte[] data = new byte[128 << 10];
        world.Send(data, 0, data.length, MPI.BYTE, right, 0);
        assertThat(world.Recv(data, 0, data.length, MPI.BYTE, left, 0).count).isEqualTo(data.length);
    }

    public void isendCopiesAtOnceAndIrecvFillsAtTheWait() {
        for (int count : new int[] {3, LARGE}) {
            int[] data = range(me, count);
            Request receive = world.Irecv(data, 0, count, MPI.INT, left, 0);
            world.Ssend(data, 0, count, MPI.INT, right, 0);
            world.Isend(data, 0, count, MPI.INT, right, 1);
            world.Barrier();
            assertThat(data).isEqualTo(range(me, count));
            assertThat(pollFor(receive::Test).count).isEqualTo(count);
            assertThat(data).isEqualTo(range(left, count));
            assertThat(receive.Is_null()).isTrue();
            assertThat(receive.Wait().source).isEqualTo(MPI.ANY_SOURCE);
            Arrays.fill(data, -1);
            world.Barrier();
            world.Recv(data, 0, count, MPI.INT, left, 1);
            assertThat(data).isEqualTo(range(left, count));
        }
    }

    public void arraysOfRequestsSayNotYetAndThenWhich() {
        int[] in = new int[4];
        Request[] requests = {null, MPI.REQUEST_NULL, null, null, null, null};
        for (int i = 0; i < 4; i++) {
            requests[2 + i] = world.Irecv(in, i, 1, MPI.INT, me, i);
        }
        assertThat(new Object[] {
                    requests[2].Test(), Request.Testany(requests), Request.Testall(requests), world.Iprobe(me, 0)
                })
                .containsOnlyNulls();
        assertThat(Request.Testsome(requests)).isEmpty();
        world.Send(new int[] {11}, 0, 1, MPI.INT, me, 1);
        assertThat(Request.Waitany(requests).index).isEqualTo(3);
        world.Rsend(new int[] {13}, 0, 1, MPI.INT, me, 3);
        assertThat(Request.Waitsome(requests))
                .extracting(status -> status.index)
                .containsExactly(5);
        requests[4].Cancel();
        world.Issend(new int[] {10}, 0, 1, MPI.INT, me, 0).Wait();
        assertThat(world.Isend(in, 0, 1, MPI.INT, me, 7).Wait().tag).isEqualTo(7);
        assertThat(pollFor(() -> Request.Testall(requests)))
                .extracting(Status::Test_cancelled)
                .containsExactly(false, false, false, false, true, false);
        assertThat(in).containsExactly(10, 11, 0, 13);
        assertThat(Request.Waitany(requests).index).isEqualTo(MPI.UNDEFINED);
        assertThat(Request.Waitsome(requests)).isNull();
        assertThat(Request.Testany(requests)).isNull();
    }

    public void oneFailureInWaitallLosesNoOtherMessage() {
        int[] in = new int[2];
        Request[] requests = {world.Irecv(in, 0, 1, MPI.INT, left, 0), world.Irecv(in, 1, 1, MPI.INT, left, 1)};
        world.Send(new int[2], 0, 2, MPI.INT, right, 0);
        world.Send(new int[] {9}, 0, 1, MPI.INT, right, 1);
        assertRaises("TRUNCATE", () -> Request.Waitall(requests));
        assertThat(in).containsExactly(0, 9);
    }

    public void persistentAndBufferedSendsReadTheBufferAtEachStart() {
        MPI.Buffer_attach(ByteBuffer.allocate(world.Pack_size(LARGE, MPI.INT) + MPI.BSEND_OVERHEAD));
        int[] out = new int[LARGE];
        int[] in = new int[LARGE];
        for (Prequest send : List.of(
                world.Bsend_init(out, 0, LARGE, MPI.INT, right, 0),
                world.Send_init(out, 0, LARGE, MPI.INT, right, 0),
                world.Ssend_init(out, 0, LARGE, MPI.INT, right, 0))) {
            Prequest[] both = {send, world.Recv_init(in, 0, LARGE, MPI.INT, left, 0)};
            for (int round = 0; round < 2; round++) {
                out[7]++;
                Prequest.Startall(both);
                assertThat(Request.Waitall(both)[1].source).isEqualTo(left);
                assertThat(in[7]).isEqualTo(out[7]);
                assertThat(send.Is_null()).isFalse();
            }
        }
        MPI.Buffer_attach(new byte[1]);
        world.Bsend(out, 0, LARGE, MPI.INT, right, 0);
        MPI.Buffer_detach();
        assertThat(world.Recv(in, 0, LARGE, MPI.INT, left, 0).count).isEqualTo(LARGE);
    }

    public void aProbeCountsInAnyType() {
        world.Send(new int[6], 0, 3, MPI.INT2, right, 0);
        Status probed = pollFor(() -> world.Iprobe(left, 0));
        assertThat(List.of(
                        probed.count,
                        probed.numEls,
                        probed.countInBytes,
                        probed.Get_count(MPI.INT2),
                        probed.Get_count(MPI.BYTE),
                        probed.Get_count(Datatype.Contiguous(4, MPI.INT))))
                .containsExactly(6, 6, 24, 3, 24, MPI.UNDEFINED);
        assertRaises("not MPI.OBJECT", () -> probed.Get_count(MPI.OBJECT));
        Status received = world.Recv(new int[6], 0, 3, MPI.INT2, left, 0);
        assertThat(List.of(received.count, received.numEls)).containsExactly(3, 6);
    }

    public void objectsTravelTogetherAndReplaceSlots() {
        List<Integer> shared = new ArrayList<>(List.of(me));
        world.Isend(new Object[] {"skipped", shared, null, shared}, 1, 3, MPI.OBJECT, right, 0);
        shared.clear();
        assertThat(world.Probe(left, 0).Get_count(MPI.OBJECT)).isEqualTo(3);
        Object[] slots = {1, 2, 3, 4, 5};
        assertThat(world.Recv(slots, 1, 4, MPI.OBJECT, left, 0).count).isEqualTo(3);
        assertThat(slots).containsExactly(1, List.of(left), null, List.of(left), 5);
        assertThat(slots[1]).isSameAs(slots[3]);

        int[] oldRow = {0};
        int[][] rows = {oldRow, null};
        world.Sendrecv(
                new int[][] {{me}, range(0, LARGE)}, 0, 2, MPI.OBJECT, right, 0, rows, 0, 2, MPI.OBJECT, left, 0);
        assertThat(rows).isDeepEqualTo(new int[][] {{left}, range(0, LARGE)});
        assertThat(oldRow).containsExactly(0);

        assertRaises("NotSerializable", () -> world.Send(new Object[] {new Object()}, 0, 1, MPI.OBJECT, right, 0));
        world.Send(new String[] {"a", "b"}, 0, 2, MPI.OBJECT, right, 0);
        world.Send(new String[] {"a"}, 0, 1, MPI.OBJECT, right, 0);
        assertRaises("TRUNCATE", () -> world.Recv(slots, 0, 1, MPI.OBJECT, left, 0));
        assertRaises("int[][] cannot hold", () -> world.Recv(rows, 0, 1, MPI.OBJECT, left, 0));
    }

    public void objectsKeepTheirOrderAmongOtherMessages() {
        String[] words = new String[3];
        int[] number = new int[1];
        Request[] requests = {
            world.Irecv(words, 0, 1, MPI.OBJECT, left, MPI.ANY_TAG),
            world.Irecv(number, 0, 1, MPI.INT, left, MPI.ANY_TAG),
            world.Irecv(words, 1, 1, MPI.OBJECT, MPI.ANY_SOURCE, MPI.ANY_TAG)
        };
        world.Isend(new String[] {"x".repeat(4 * LARGE)}, 0, 1, MPI.OBJECT, right, 0);
        world.Send(new int[] {8}, 0, 1, MPI.INT, right, 1);
        world.Send(new String[] {"second"}, 0, 1, MPI.OBJECT, right, 2);
        world.Send(new String[] {"third"}, 0, 1, MPI.OBJECT, right, 3);
        assertThat(world.Recv(words, 2, 1, MPI.OBJECT, left, MPI.ANY_TAG).tag).isEqualTo(3);
        Request.Waitall(requests);
        assertThat(words).containsExactly("x".repeat(4 * LARGE), "second", "third");
        assertThat(number).containsExactly(8);
    }

    /** The job is started with a filter that refuses this class. */
    public void theSerialFilterApplies() {
        world.Send(new Object[] {new java.util.BitSet()}, 0, 1, MPI.OBJECT, right, 0);
        assertRaises("REJECTED", () -> world.Recv(new Object[1], 0, 1, MPI.OBJECT, left, 0));
    }

    public void otherThreadsMayCommunicate() {
        String[] heard = new String[1];
        CompletableFuture<Status> listener = CompletableFuture.supplyAsync(
                () -> world.Recv(heard, 0, 1, MPI.OBJECT, MPI.ANY_SOURCE, 0), task -> new Thread(task).start());
        world.Barrier();
        world.Send(new String[] {"from " + me}, 0, 1, MPI.OBJECT, right, 0);
        assertThat(listener.join().source).isEqualTo(left);
        assertThat(heard).containsExactly("from " + left);
    }
}
