package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import mpi.Comm;
import mpi.Count;
import mpi.Datatype;
import mpi.MPI;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;

/** The send modes, probes and packing. */
final class SendCases extends Cases {
    private static final int[] COUNTS = {0, 1, 300, LARGE};
    private static final List<Form> OVERLOADS = List.of(Form.NONBLOCKING, Form.NONBLOCKING_BUFFER);

    private interface Send {
        void send(Object buf, int count, Datatype type, int dest, int tag);
    }

    public void everyBlockingModeDelivers() {
        withRoom(() -> {
            for (Send mode : List.<Send>of(world::send, world::sSend, world::bSend, world::rSend)) {
                for (int count : COUNTS) {
                    int[] got = new int[count];
                    Request receive = world.iRecv(got, count, MPI.INT, left, 7);
                    world.barrier();
                    mode.send(dataOf(me, count), count, MPI.INT, right, 7);
                    assertStatus(receive.waitStatus(), left, 7, count);
                    assertThat(got).isEqualTo(dataOf(left, count));
                }
            }
        });
    }

    public void everyNonblockingModeDelivers() {
        withRoom(() -> {
            for (Form form : OVERLOADS) {
                for (String mode : List.of("iSend", "isSend", "ibSend", "irSend")) {
                    int[] got = new int[LARGE];
                    Request receive = form.start(world, "iRecv", got, LARGE, MPI.INT, left, 1);
                    world.barrier();
                    form.start(world, mode, dataOf(me, LARGE), LARGE, MPI.INT, right, 1)
                            .waitFor();
                    receive.waitFor();
                    assertThat(got).as(mode).isEqualTo(dataOf(left, LARGE));
                }
            }
        });
    }

    public void everyPersistentModeSendsTheBufferAsItIsAtEachStart() {
        withRoom(() -> {
            for (Form form : OVERLOADS) {
                for (String mode : List.of("sendInit", "sSendInit", "bSendInit", "rSendInit")) {
                    int[] out = new int[1];
                    int[] in = new int[1];
                    try (Prequest send = (Prequest) form.start(world, mode, out, 1, MPI.INT, right, 2);
                            Prequest receive = (Prequest) form.start(world, "recvInit", in, 1, MPI.INT, left, 2)) {
                        for (int round = 1; round <= 2; round++) {
                            out[0] = 100 * round + me;
                            receive.start();
                            world.barrier();
                            Prequest.startAll(new Prequest[] {send});
                            Request.waitAll(new Request[] {send, receive});
                            assertThat(in).as(mode).containsExactly(100 * round + left);
                        }
                    }
                }
            }
        });
    }

    public void aSynchronousSendWaitsForItsReceive() {
        Request send = world.isSend(null, 0, MPI.INT, right, 0);
        world.probe(left, 0);
        world.barrier();
        assertThat(send.test()).isFalse();
        world.barrier();
        world.recv(null, 0, MPI.INT, left, 0);
        send.waitFor();
    }

    public void aBufferedSendHasItsOwnCopy() {
        withRoom(() -> {
            int[] data = dataOf(me, LARGE);
            world.bSend(data, LARGE, MPI.INT, right, 0);
            Arrays.fill(data, 0);
            world.barrier();
            world.recv(data, LARGE, MPI.INT, left, 0);
            assertThat(data).isEqualTo(dataOf(left, LARGE));
        });
    }

    public void messagesOfMixedSizesDoNotOvertake() {
        int[] counts = {LARGE, 0, 1, LARGE / 2, 2, 5000, 3};
        Request[] sends = new Request[counts.length];
        Arrays.setAll(sends, tag -> world.iSend(dataOf(me, counts[tag]), counts[tag], MPI.INT, right, tag));
        for (int tag = 0; tag < counts.length; tag++) {
            Status status = world.recv(new int[LARGE], LARGE, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
            assertStatus(status, left, tag, counts[tag]);
        }
        Request.waitAll(sends);
    }

    public void aRankCanSendToItself() {
        for (Comm comm : List.of(world, MPI.COMM_SELF)) {
            int self = comm.getRank();
            int[] got = new int[LARGE];
            int tag = Integer.MAX_VALUE;
            Status status = comm.sendRecv(dataOf(me, LARGE), LARGE, MPI.INT, self, tag, got, LARGE, MPI.INT, self, tag);
            assertStatus(status, self, tag, LARGE);
            assertThat(got).isEqualTo(dataOf(me, LARGE));
        }
    }

    public void sendRecvReplaceKeepsTheGaps() {
        Datatype evens = committed(Datatype.createVector(LARGE / 2, 1, 2, MPI.INT));
        int[] data = dataOf(me, LARGE);
        world.sendRecvReplace(data, 1, evens, right, 3, left, 3);
        int[] theirs = dataOf(left, LARGE);
        int[] ours = dataOf(me, LARGE);
        assertThat(data).isEqualTo(ints(LARGE, i -> i % 2 == 0 ? theirs[i] : ours[i]));
    }

    public void procNullDoesNothing() {
        int[] data = {5};
        world.sSend(data, 1, MPI.INT, MPI.PROC_NULL, 0);
        world.bSend(data, 1, MPI.INT, MPI.PROC_NULL, 0);
        Prequest persistent = world.recvInit(data, 1, MPI.INT, MPI.PROC_NULL, 4);
        persistent.start();
        Message message = new Message();
        Status probed = message.mProbe(MPI.PROC_NULL, 4, world);
        assertThat(message.isNoProc()).isTrue();
        for (Status status : Arrays.asList(
                world.recv(data, 1, MPI.INT, MPI.PROC_NULL, 4),
                world.sendRecvReplace(data, 1, MPI.INT, MPI.PROC_NULL, 4, MPI.PROC_NULL, 4),
                world.probe(MPI.PROC_NULL, 4),
                world.iProbe(MPI.PROC_NULL, 4),
                persistent.waitStatus(),
                probed,
                message.mRecv(data, 1, MPI.INT))) {
            assertStatus(status, MPI.PROC_NULL, MPI.ANY_TAG, 0);
        }
        assertThat(message.isNull()).isTrue();
        assertThat(data).containsExactly(5);
    }

    public void aProbeLeavesTheMessage() {
        assertThat(world.iProbe(MPI.ANY_SOURCE, MPI.ANY_TAG)).isNull();
        world.barrier();
        Request send = world.iSend(dataOf(me, LARGE), LARGE, MPI.INT, right, 9);
        assertStatus(pollFor(() -> world.iProbe(left, MPI.ANY_TAG)), left, 9, LARGE);
        assertStatus(world.probe(MPI.ANY_SOURCE, 9), left, 9, LARGE);
        assertStatus(world.recv(new int[LARGE], LARGE, MPI.INT, left, 9), left, 9, LARGE);
        send.waitFor();
    }

    public void aMatchedProbeHidesTheMessageFromOthers() {
        Message first = new Message();
        Message second = new Message();
        assertThat(first.imProbe(left, 0, world)).isNull();
        world.barrier();
        Request[] sends = new Request[3];
        Arrays.setAll(sends, i -> world.iSend(dataOf(me, i + 1), i + 1, MPI.INT, right, 0));
        assertStatus(first.mProbe(left, 0, world), left, 0, 1);
        assertStatus(pollFor(() -> second.imProbe(left, 0, world)), left, 0, 2);
        assertStatus(world.recv(new int[3], 3, MPI.INT, left, 0), left, 0, 3);
        assertStatus(second.imRecv(MPI.newIntBuffer(3), 3, MPI.INT).waitStatus(), left, 0, 2);
        assertStatus(first.mRecv(new int[3], 3, MPI.INT), left, 0, 1);
        assertRaises(MPI.ERR_REQUEST, () -> first.mRecv(new int[3], 3, MPI.INT));
        Request.waitAll(sends);
    }

    public void aStatusCountsWholeAndPartialElements() {
        Datatype pair = committed(Datatype.createContiguous(2, MPI.INT));
        Status status = pass(dataOf(me, 3), 3, MPI.INT, new int[4], 2, pair);
        assertThat(status.getCount(pair)).isEqualTo(MPI.UNDEFINED);
        assertThat(status.getElements(pair)).isEqualTo(3);
        status.setElementsX(MPI.INT, new Count(1L << 32));
        assertThat(status.getElementsX(pair).getCount()).isEqualTo(1L << 32);
        assertThat(status.getElements(pair)).isEqualTo(MPI.UNDEFINED);
        status.setElements(pair, 6);
        status.setCancelled(true);
        assertThat(status.getCount(pair)).isEqualTo(3);
        assertThat(status.isCancelled()).isTrue();
    }

    public void packedDataCanBeReceivedAsItsOwnType() {
        Datatype evens = committed(Datatype.createVector(2, 1, 2, MPI.INT));
        byte[] packed = new byte[world.packSize(1, evens) + world.packSize(1, MPI.INT)];
        int middle = world.pack(new int[] {1, 0, 2}, 1, evens, packed, 0);
        int end = world.pack(direct(me), 1, MPI.INT, packed, middle);
        int[] got = new int[3];
        pass(packed, end, MPI.PACKED, got, 3, MPI.INT);
        assertThat(got).containsExactly(1, 2, left);
        assertThat(world.unpack(packed, 4, got, 1, evens)).isEqualTo(12);
        assertThat(got).containsExactly(2, 2, me);
        assertRaises(MPI.ERR_TRUNCATE, () -> world.pack(got, 1, MPI.INT, packed, end));
    }

    private static void withRoom(Runnable body) {
        byte[] room = new byte[3 * (Integer.BYTES * LARGE + MPI.BSEND_OVERHEAD)];
        MPI.attachBuffer(room);
        body.run();
        assertThat(MPI.detachBuffer()).isSameAs(room);
    }
}
