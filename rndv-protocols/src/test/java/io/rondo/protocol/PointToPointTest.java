package io.rondo.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.progress.Operation;
import io.rondo.progress.ProgressEngine;
import io.rondo.selection.Protocol;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class PointToPointTest {
    private static final int LARGE = 300_000;
    /** So many that a cost that grows with their square would exceed the deadline. */
    private static final int MANY = 100_000;

    @ParameterizedTest
    @EnumSource(names = {"GET", "PUT", "SPLIT", "PIPELINE"})
    void bothSidesCountTheSchemeThatWasChosen(Protocol scheme) {
        Talk.run(TestCluster.of(2).setting("RONDO_RNDV_SCHEME", scheme.toString()), talk -> {
            ByteBuffer buffer = ByteBuffer.allocateDirect(LARGE);
            if (talk.rank() == 0) {
                talk.send(1, 0, buffer.put(Talk.pattern(1, LARGE)));
            } else {
                talk.receive(0, 0, buffer);
                assertThat(buffer).isEqualTo(ByteBuffer.wrap(Talk.pattern(1, LARGE)));
            }
            assertThat(talk.protocols(talk.rank() == 0)).containsExactly(scheme);
        });
    }

    @ParameterizedTest
    @CsvSource({"0,true", "0,false", "inf,true", "inf,false"})
    void aTruncatedMessageFillsTheBufferAndLeavesThePairUsable(String threshold, boolean postedFirst) {
        Talk.run(TestCluster.of(2).setting("RONDO_RNDV_THRESH", threshold), talk -> {
            if (talk.rank() == 0) {
                talk.meet();
                Operation send = talk.start(1, 5, Talk.pattern(1, LARGE));
                talk.meet();
                talk.await(send);
                talk.send(1, 5, new int[] {7});
                return;
            }
            byte[] part = new byte[100];
            ReceiveRequest early = postedFirst ? talk.post(0, 5, part) : null;
            talk.meet();
            talk.meet();
            ReceiveRequest receive = talk.await(early != null ? early : talk.post(0, 5, part));
            assertThat(receive.error()).hasMessageContainingAll("300000 bytes", "rank 0", "tag 5", "100 bytes");
            assertThat(part).isEqualTo(Arrays.copyOf(Talk.pattern(1, LARGE), 100));
            int[] next = new int[1];
            talk.receive(0, 5, next);
            assertThat(next).containsExactly(7);
        });
    }

    @Test
    void aSynchronousSendWaitsForItsReceive() {
        Talk.run(TestCluster.of(2), talk -> {
            Operation send = talk.start(1 - talk.rank(), 0, new byte[0], SendMode.SYNCHRONOUS);
            talk.meet();
            assertThat(send.isDone()).isFalse();
            talk.meet();
            talk.receive(1 - talk.rank(), 0, new byte[0]);
            talk.await(send);
        });
    }

    @Test
    void cancelledOperationsLeaveNoTrace() {
        Talk.run(TestCluster.of(2), talk -> {
            int other = 1 - talk.rank();
            Operation send = talk.start(other, 1, new byte[LARGE]);
            ReceiveRequest receive = talk.post(other, 2, new int[1]);
            send.cancel();
            receive.cancel();
            assertThat(talk.await(send).isCancelled()).isTrue();
            assertThat(talk.await(receive).isCancelled()).isTrue();
            talk.meet();
            talk.send(other, 2, new int[] {3});
            int[] got = new int[1];
            talk.receive(other, PointToPoint.ANY, got);
            assertThat(got).containsExactly(3);
        });
    }

    /** To self, so that the ring is certainly full: some sends are offered, one is about to be, and the rest are queued. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anyNumberOfSendsCanBeCancelledWhereverTheyStand(boolean allOffered) {
        Talk.run(TestCluster.of(1), talk -> {
            List<Operation> sends = new ArrayList<>();
            for (int tag = 0; tag < (allOffered ? MANY : 200); tag++) {
                sends.add(talk.start(0, tag, new int[1], SendMode.SYNCHRONOUS));
            }
            if (allOffered) {
                talk.await(talk.p2p().probe(talk.p2p().contexts.world, 0, MANY - 1, false));
            }
            sends.forEach(Operation::cancel);
            assertThat(sends).allMatch(send -> talk.await(send).isCancelled());
            sends.forEach(Operation::release);
            talk.send(0, MANY, new int[] {3});
            int[] got = new int[1];
            talk.receive(0, PointToPoint.ANY, got);
            assertThat(got).containsExactly(3);
        });
    }

    @Test
    void aSendThatAProbeHasClaimedIsNotCancelled() {
        Talk.run(TestCluster.of(2), talk -> {
            if (talk.rank() == 0) {
                Operation send = talk.start(1, 1, new int[] {7}, SendMode.SYNCHRONOUS);
                talk.meet();
                talk.meet();
                send.cancel();
                talk.meet();
                assertThat(talk.await(send).isCancelled()).isFalse();
                return;
            }
            talk.meet();
            ProbeRequest claim = talk.await(talk.p2p().probe(talk.p2p().contexts.world, 0, 1, true));
            talk.meet();
            talk.meet();
            int[] got = new int[1];
            talk.await(claim.receive(Talk.payload(got)));
            assertThat(got).containsExactly(7);
        });
    }

    @Test
    void anyNumberOfBufferedSendsCanBeInFlight() {
        Talk.run(TestCluster.of(1).setting("RONDO_RNDV_THRESH", "0"), talk -> {
            talk.p2p().buffered.attach(MANY * (4L + 128));
            for (int i = 0; i < MANY; i++) {
                talk.start(0, 0, new int[] {i}, SendMode.BUFFERED);
            }
            int[] got = new int[1];
            for (int i = 0; i < MANY; i++) {
                talk.receive(0, 0, got);
                assertThat(got[0]).isEqualTo(i);
            }
            talk.await(talk.p2p().buffered.detach());
        });
    }

    @Test
    void aRankThatOnlyTestsStillBuffersWhatItsSendersCountOn() {
        Talk.run(TestCluster.of(1), talk -> {
            Operation send = talk.start(0, 1, new byte[LARGE]);
            while (!send.isDone()) {
                talk.p2p().progress.test(send, "test");
            }
            talk.receive(0, 1, new byte[LARGE]);
            assertThat(talk.protocols(true)).containsExactly(Protocol.GET);
        });
    }

    @Test
    void aSendToSelfThatFoundNoRoomIsBufferedOnceThereIsSome() {
        Talk.run(TestCluster.of(1).setting("RONDO_EAGER_LIMIT", "600k"), talk -> {
            Operation first = talk.start(0, 1, new byte[LARGE]);
            Operation second = talk.start(0, 2, new byte[LARGE]);
            talk.await(first);
            assertThat(second.isDone()).isFalse();
            talk.receive(0, 1, new byte[LARGE]);
            talk.await(second);
            talk.receive(0, 2, new byte[LARGE]);
        });
    }

    @Test
    void aClaimedMessageGoesOnlyToItsOwnReceive() {
        Talk.run(TestCluster.of(2), talk -> {
            PointToPoint p2p = talk.p2p();
            if (talk.rank() == 0) {
                Operation first = talk.start(1, 1, Talk.pattern(1, LARGE));
                talk.send(1, 1, new int[] {2});
                talk.await(first);
                return;
            }
            assertThat(talk.await(p2p.probe(p2p.contexts.world, 0, 1, false)).bytes())
                    .isEqualTo(LARGE);
            ProbeRequest claim = talk.await(p2p.probe(p2p.contexts.world, PointToPoint.ANY, PointToPoint.ANY, true));
            int[] second = new int[1];
            talk.receive(0, 1, second);
            byte[] first = new byte[LARGE];
            talk.await(claim.receive(Talk.payload(first)));
            assertThat(second).containsExactly(2);
            assertThat(first).isEqualTo(Talk.pattern(1, LARGE));
        });
    }

    @Test
    void aBlockingSendToSelfNeedsNoPostedReceive() {
        Talk.run(TestCluster.of(1).setting("RONDO_RNDV_THRESH", "0"), talk -> {
            talk.send(0, 0, Talk.pattern(1, LARGE));
            talk.send(0, 0, new byte[0]);
            byte[] got = new byte[LARGE];
            talk.receive(0, 0, got);
            talk.receive(0, 0, new byte[0]);
            assertThat(got).isEqualTo(Talk.pattern(1, LARGE));
        });
    }

    @Test
    void bufferedSendsCompleteAtOnceWithinTheAttachedSize() {
        Talk.run(TestCluster.of(2), talk -> {
            byte[] bytes = Talk.pattern(1, LARGE);
            if (talk.rank() == 0) {
                talk.p2p().buffered.attach(LARGE + 128);
                assertThat(talk.start(1, 0, bytes, SendMode.BUFFERED).isDone()).isTrue();
                Arrays.fill(bytes, (byte) 0);
                assertThatThrownBy(() -> talk.start(1, 0, bytes, SendMode.BUFFERED))
                        .hasMessageContaining("does not fit");
                talk.meet();
                talk.await(talk.p2p().buffered.detach());
            } else {
                talk.meet();
                byte[] got = new byte[LARGE];
                talk.receive(0, 0, got);
                assertThat(got).isEqualTo(bytes);
            }
        });
    }

    @Test
    void aSenderThatOutrunsItsReceiverIsHeldBackAndLaterFreed() {
        int messages = 20_000;
        Talk.run(TestCluster.of(2).setting("RONDO_EAGER_LIMIT", "64k"), talk -> {
            if (talk.rank() == 1) {
                talk.meet();
                int[] got = new int[1];
                for (int i = messages - 1; i >= 0; i--) {
                    talk.receive(0, i + 1000, got);
                    assertThat(got[0]).isEqualTo(i);
                }
                talk.meet();
                talk.receive(0, 0, got);
                return;
            }
            List<Operation> sends = new ArrayList<>();
            for (int i = 0; i < messages; i++) {
                sends.add(talk.start(1, i + 1000, new int[] {i}));
            }
            assertThat(sends.stream().filter(Operation::isDone).count()).isLessThan(2000);
            talk.meet();
            sends.forEach(talk::await);
            talk.meet();
            assertThat(talk.start(1, 0, new int[1]).isDone()).isTrue();
        });
    }

    @Test
    void aStalledRankSaysWhatItWaitsForAndWaitsOn() {
        TestCluster cluster =
                TestCluster.of(2).setting(0, "RONDO_STALL_TIMEOUT", "50ms").setting(0, "RONDO_STALL_ABORT", "0");
        Talk.run(cluster, talk -> {
            if (talk.rank() == 0) {
                talk.receive(1, 7, new int[2]);
                return;
            }
            while (cluster.notices().isEmpty()) {
                Thread.sleep(10);
            }
            talk.send(0, 7, new int[2]);
        });
        assertThat(cluster.notices().get(0)).contains("a receive of up to 8 bytes from rank 1 with tag 7");
    }

    @Test
    void theReportOfPendingWorkPointsAtTheNearMiss() {
        Talk.run(TestCluster.of(2), talk -> {
            int other = 1 - talk.rank();
            talk.post(other, 7, new int[1]);
            talk.start(other, 8, new int[1], SendMode.SYNCHRONOUS);
            talk.meet();
            assertThat(talk.p2p().describePending())
                    .contains("synchronous send of 4 bytes with tag 8 to rank " + other
                            + " on MPI_COMM_WORLD, which has posted no")
                    .contains("4 bytes from rank " + other + " with tag 8 on MPI_COMM_WORLD; only its tag differs");
        });
    }

    @Test
    void aBlockedThreadDoesNotStopTheOthers() {
        int threads = 6;
        Talk.run(TestCluster.of(2), talk -> {
            ProgressEngine progress = talk.p2p().progress;
            List<FutureTask<Integer>> sums = new ArrayList<>();
            for (int tag = 0; tag < threads; tag++) {
                int own = tag;
                sums.add(new FutureTask<>(() -> pingPong(talk, own)));
                new Thread(sums.get(tag)).start();
            }
            progress.exit();
            for (FutureTask<Integer> sum : sums) {
                assertThat(sum.get()).isEqualTo(400);
            }
            progress.enter();
        });
    }

    @Test
    void ranksThatAllowDifferentTransportsRefuseEachOther() {
        assertThatThrownBy(() -> Talk.run(TestCluster.of(2).setting(1, "RONDO_TRANSPORTS", "ucx"), talk -> {}))
                .hasMessageContaining("RONDO_TRANSPORTS must be the same on all ranks");
    }

    private static int pingPong(Talk talk, int tag) {
        int[] ball = new int[tag % 2 == 0 ? 1 : 20_000];
        for (int hit = 0; hit < 400; hit++) {
            talk.p2p().progress.enter();
            try {
                if (hit % 2 == talk.rank()) {
                    ball[0]++;
                    talk.send(1 - talk.rank(), tag, ball);
                } else {
                    talk.receive(1 - talk.rank(), tag, ball);
                }
            } finally {
                talk.p2p().progress.exit();
            }
        }
        return ball[0];
    }
}
