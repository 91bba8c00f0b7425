package io.rondo.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** One rank stays outside the library until the other has finished, so a transfer that needed it would hang. */
class BackgroundProgressTest {
    private static final int LARGE = 3_000_000;
    private static final byte[] DATA = Talk.pattern(1, LARGE);

    private final CountDownLatch finished = new CountDownLatch(1);

    enum Absent {
        SENDER,
        BUFFERING_SENDER,
        RECEIVER
    }

    static Stream<Arguments> transfers() {
        return Stream.of("get", "put", "split", "pipeline", "eager", "other node")
                .flatMap(way -> Stream.of(Absent.values())
                        .flatMap(absent ->
                                Stream.of(Arguments.of(way, absent, true), Arguments.of(way, absent, false))));
    }

    @ParameterizedTest
    @MethodSource("transfers")
    void aTransferEndsWhileOneOfItsRanksIsAway(String way, Absent absent, boolean direct) {
        Talk.run(cluster(way), talk -> {
            Object buffer = buffer(direct, talk.rank() == 0 ? DATA : new byte[LARGE]);
            talk.p2p().buffered.attach(LARGE);
            Operation transfer = talk.rank() == 1
                    ? talk.post(0, 0, buffer)
                    : talk.start(
                            1, 0, buffer, absent == Absent.BUFFERING_SENDER ? SendMode.BUFFERED : SendMode.STANDARD);
            if ((talk.rank() == 1) == (absent == Absent.RECEIVER)) {
                talk.away(finished::await);
            }
            talk.await(transfer);
            finished.countDown();
            assertThat(Arrays.mismatch(Talk.contents(Talk.payload(buffer), LARGE), DATA))
                    .isEqualTo(-1);
        });
    }

    /** Where the sender cannot undo a send by itself, the message is delivered from a copy. */
    @ParameterizedTest
    @CsvSource({"get,true", "split,true", "pipeline,true", "eager,false", "other node,false"})
    void aWaitAfterACancelNeedsNoOtherRank(String way, boolean cancels) {
        Talk.run(cluster(way), talk -> {
            Object buffer = buffer(true, talk.rank() == 0 ? DATA : new byte[LARGE]);
            if (talk.rank() == 0) {
                Operation send = talk.start(1, 1, buffer);
                send.cancel();
                assertThat(talk.await(send).isCancelled()).isEqualTo(cancels);
                send.release();
                overwrite(buffer);
                finished.countDown();
                talk.send(1, 2, new byte[0]);
                return;
            }
            finished.await(); // With the lock held, so that not even its progress thread answers.
            if (!cancels) {
                talk.receive(0, 1, buffer);
                assertThat(buffer).isEqualTo(ByteBuffer.wrap(DATA));
            }
            assertThat(talk.await(talk.post(0, PointToPoint.ANY, buffer)).tag()).isEqualTo(2);
        });
    }

    @ParameterizedTest
    @CsvSource({"get", "put", "split", "pipeline", "other node"})
    void aWaitAfterACancelNeedsNoReceiveOfAMessageThatAProbeHasClaimed(String way) {
        Talk.run(cluster(way), talk -> {
            Object buffer = buffer(true, talk.rank() == 0 ? DATA : new byte[LARGE]);
            if (talk.rank() == 0) {
                Operation send = talk.start(1, 1, buffer);
                talk.receive(1, 2, new byte[0]);
                send.cancel();
                assertThat(talk.await(send).isCancelled()).isFalse();
                send.release();
                overwrite(buffer);
                talk.send(1, 3, new byte[0]);
                return;
            }
            ProbeRequest claim = talk.await(talk.p2p().probe(talk.p2p().contexts.world, 0, 1, true));
            talk.send(0, 2, new byte[0]);
            talk.receive(0, 3, new byte[0]);
            talk.await(claim.receive(Payload.of(Memory.of(buffer)))).release();
            assertThat(buffer).isEqualTo(ByteBuffer.wrap(DATA));
        });
    }

    @ParameterizedTest
    @CsvSource({"get", "put", "split", "pipeline", "eager", "other node"})
    void aSendThatGivesItsBufferBackStillArrives(String way) {
        Talk.run(cluster(way), talk -> {
            Object buffer = buffer(true, talk.rank() == 0 ? DATA : new byte[LARGE]);
            if (talk.rank() == 0) {
                Operation send = talk.start(1, 1, buffer);
                send.giveBackBuffers();
                talk.await(send).release();
                overwrite(buffer);
                finished.countDown();
            } else {
                finished.await();
                talk.receive(0, 1, buffer);
                assertThat(buffer).isEqualTo(ByteBuffer.wrap(DATA));
            }
        });
    }

    @Test
    void theProgressThreadParksForGoodOnceNothingIsPending() {
        Talk.run(TestCluster.of(1), talk -> {
            Operation receive = talk.post(0, 0, new byte[1]);
            talk.away(() -> {});
            Thread thread = Thread.getAllStackTraces().keySet().stream()
                    .filter(each -> each.getName().equals("rondo-progress"))
                    .max((one, other) -> Long.compare(one.getId(), other.getId()))
                    .orElseThrow();
            talk.send(0, 0, new byte[1]);
            talk.await(receive);

            talk.away(() -> {
                while (thread.getState() != Thread.State.WAITING) {
                    Thread.sleep(1);
                }
            });

            assertThat(thread.getState()).isEqualTo(Thread.State.WAITING);
        });
    }

    @Test
    void aThresholdSetToItsDefaultBehavesAsTheDefault() {
        Talk.run(TestCluster.of(2).setting("RONDO_RNDV_THRESH", "128k"), talk -> {
            ByteBuffer received = ByteBuffer.allocateDirect(200_000);
            talk.send(1 - talk.rank(), 0, buffer(true, Arrays.copyOf(DATA, 200_000)));
            talk.receive(1 - talk.rank(), 0, received);
            assertThat(received).isEqualTo(ByteBuffer.wrap(DATA, 0, 200_000));
        });
    }

    private static TestCluster cluster(String way) {
        return switch (way) {
            case "eager" -> TestCluster.of(2).setting("RONDO_RNDV_THRESH", "inf");
            case "other node" -> TestCluster.of(2).nodes(0, 1);
            default -> TestCluster.of(2).setting("RONDO_RNDV_SCHEME", way);
        };
    }

    private static Object buffer(boolean direct, byte[] contents) {
        return direct ? ByteBuffer.allocateDirect(contents.length).put(0, contents) : contents.clone();
    }

    private static void overwrite(Object buffer) {
        Talk.payload(buffer).unpack(0, Memory.of(new byte[LARGE]), 0, LARGE);
    }
}
