package io.rondo.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.protocol.ImmediatePath.Preposted;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** The corners that {@link RandomTrafficTest} does not reach. */
class ImmediatePathTest {
    private static final long ONE_INT = ImmediatePath.INTS | Integer.BYTES;

    /** With the processes of other jobs, a communicator can be larger than the world. */
    @Test
    void aReceiveFromAnySourceNeverReportsAWrongOne() {
        int size = 300;
        Talk.run(TestCluster.of(2), talk -> {
            Context world = talk.p2p().contexts.world;
            int[] peers = new int[size];
            int[] ids = new int[size];
            peers[size - 1] = 1;
            Arrays.fill(ids, world.id());
            Context large = world.another(world.id(), talk.rank() * (size - 1), peers, ids);
            int[] data = new int[1];
            talk.meet();
            if (talk.rank() == 1) {
                talk.receive(0, 1, data);
                talk.await(talk.p2p().send(large, 0, 0, Talk.payload(data), SendMode.STANDARD));
                return;
            }
            talk.send(1, 1, data);
            long[] found = {ImmediatePath.DECLINED};
            talk.away(() -> found[0] = ImmediatePath.receive(large, PointToPoint.ANY, 0, data, ONE_INT));
            int source = found[0] != ImmediatePath.DECLINED
                    ? (int) found[0] >>> 24
                    : talk.await(talk.p2p().receive(large, PointToPoint.ANY, 0, Talk.payload(data)))
                            .source();
            assertThat(source).isEqualTo(size - 1);
        });
    }

    /** Rank 0 never has to wait, so only its progress thread can notice the request. */
    @Test
    void aRankThatIsBusyWithImmediateCallsStillServesOthers() {
        CountDownLatch busy = new CountDownLatch(1);
        CountDownLatch served = new CountDownLatch(1);
        Talk.run(TestCluster.of(2), talk -> {
            PointToPoint p2p = talk.p2p();
            if (talk.rank() == 1) {
                talk.away(busy::await);
                p2p.sendActive(0, ActiveMessageId.FREED, new byte[1]);
                return;
            }
            p2p.register(ActiveMessageId.FREED, (peer, request) -> served.countDown());
            p2p.progress.beginService();
            talk.send(0, 0, new int[1]);
            talk.receive(0, 0, new int[1]);
            talk.away(() -> {
                for (int round = 0; served.getCount() > 0 && !Thread.interrupted(); round++) {
                    exchangeWithSelf(talk);
                    if (round == 100) {
                        busy.countDown();
                    }
                }
            });
            p2p.progress.endService();
        });
        assertThat(served.getCount()).isZero();
    }

    /** As package {@code mpi} would: each step on the immediate path, unless that declines. */
    private static void exchangeWithSelf(Talk talk) {
        Context world = talk.p2p().contexts.world;
        int[] data = new int[1];
        boolean sent = ImmediatePath.send(world, 0, 0, data, ONE_INT);
        Preposted receive = ImmediatePath.post(world, 0, 0, data, ONE_INT);
        if (sent && receive != null && ImmediatePath.finish(receive) != ImmediatePath.DECLINED) {
            return;
        }
        talk.p2p().progress.enter();
        try {
            if (!sent) {
                talk.send(0, 0, data);
            }
            talk.await(receive == null ? talk.post(0, 0, data) : receive.posted).release();
        } finally {
            talk.p2p().progress.exit();
        }
    }
}
