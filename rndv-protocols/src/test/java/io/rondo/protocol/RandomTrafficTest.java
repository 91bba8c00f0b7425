package io.rondo.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.datatype.TypeMap;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Ranks that disagree on every setting send each other a seeded plan of messages, in all kinds of buffer. */
class RandomTrafficTest {
    private static final int RANKS = 4;
    private static final int MESSAGES_PER_PAIR = 25;
    private static final int LARGEST = 150_000;
    private static final int TAGS = 3;
    private static final Layout SPACED = TypeMap.basic(4, 4).resized(0, 8).layout();

    private record Message(int source, int tag, byte[] bytes) {}

    private record Posted(ReceiveRequest receive, Payload buffer, int source, int tag) {}

    static IntStream seeds() {
        return IntStream.range(0, 16);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyMessageArrivesWholeAndNoneOvertakes(int seed) {
        Random random = new Random(seed);
        TestCluster cluster =
                seed % 2 == 0 ? TestCluster.of(RANKS) : TestCluster.of(RANKS).seed(seed);
        cluster.nodes(0, 0, 0, seed % 4 / 2);
        for (int rank = 0; rank < RANKS; rank++) {
            cluster.setting(rank, "RONDO_RNDV_THRESH", pick(random, "0", "1", "3000", "auto", "inf"))
                    .setting(rank, "RONDO_RNDV_SCHEME", pick(random, "auto", "get", "put", "split", "pipeline"))
                    .setting(rank, "RONDO_SHM_RING_SIZE", pick(random, "auto", "32k"))
                    .setting(rank, "RONDO_SHM_SINGLE_COPY", pick(random, "1", "1", "0"))
                    .setting(rank, "RONDO_EAGER_LIMIT", pick(random, "auto", "0", "100k"));
        }
        Talk.run(cluster, talk -> exchange(talk, seed));
    }

    private static void exchange(Talk talk, int seed) {
        PointToPoint p2p = talk.p2p();
        Random random = new Random(seed * 31L + talk.rank());
        List<Message> expected = new ArrayList<>();
        List<Operation> sends = new ArrayList<>();
        for (int peer = 0; peer < RANKS; peer++) {
            expected.addAll(plan(seed, peer, talk.rank()));
            for (Message message : plan(seed, talk.rank(), peer)) {
                Payload data = buffer(random, message.bytes().length);
                data.unpack(0, Memory.of(message.bytes()), 0, data.bytes());
                SendMode mode = random.nextInt(5) == 0 ? SendMode.SYNCHRONOUS : SendMode.STANDARD;
                sends.add(p2p.send(p2p.world(), peer, message.tag(), data, mode));
            }
        }
        while (!expected.isEmpty()) {
            for (Posted posted : postSome(p2p, random, expected)) {
                check(talk.await(posted.receive()), posted, expected);
            }
        }
        sends.forEach(send -> talk.await(send).release());
    }

    /** Posts as many receives of one form as are sure to find a message. */
    private static List<Posted> postSome(PointToPoint p2p, Random random, List<Message> expected) {
        Message some = expected.get(random.nextInt(expected.size()));
        int source = random.nextBoolean() ? PointToPoint.ANY : some.source();
        int tag = random.nextBoolean() ? PointToPoint.ANY : some.tag();
        long available = expected.stream()
                .filter(message -> accepts(source, tag, message))
                .count();
        List<Posted> posted = new ArrayList<>();
        for (long i = Math.min(available, 1 + random.nextInt(4)); i > 0; i--) {
            Payload buffer = buffer(random, LARGEST);
            posted.add(new Posted(p2p.receive(p2p.world(), source, tag, buffer), buffer, source, tag));
        }
        return posted;
    }

    /** The model: a receive gets the first message of its sender that it accepts and that no earlier receive got. */
    private static void check(ReceiveRequest receive, Posted posted, List<Message> expected) {
        Message first = expected.stream()
                .filter(message ->
                        message.source() == receive.source() && accepts(posted.source(), posted.tag(), message))
                .findFirst()
                .orElseThrow();
        expected.remove(first);
        assertThat(receive.error()).isNull();
        assertThat(receive.tag()).isEqualTo(first.tag());
        assertThat(receive.bytes()).isEqualTo(first.bytes().length);
        assertThat(Arrays.mismatch(Talk.contents(posted.buffer(), LARGEST), Arrays.copyOf(first.bytes(), LARGEST)))
                .as("the first wrong byte")
                .isEqualTo(-1);
        receive.release();
    }

    private static List<Message> plan(int seed, int source, int target) {
        Random random = new Random((seed * 100L + source) * 100 + target);
        List<Message> messages = new ArrayList<>();
        for (int i = 0; i < MESSAGES_PER_PAIR; i++) {
            int length = 4 * random.nextInt(pick(random, 3, 20, 2000, LARGEST / 4));
            messages.add(new Message(source, random.nextInt(TAGS), Talk.pattern(random.nextLong(), length)));
        }
        return messages;
    }

    private static Payload buffer(Random random, int bytes) {
        return switch (random.nextInt(4)) {
            case 0 -> Talk.payload(new int[bytes / 4]);
            case 1 -> new Payload().set(Memory.of(new int[bytes / 2]), 0, SPACED, bytes / 4);
            default -> Talk.payload(ByteBuffer.allocateDirect(bytes));
        };
    }

    private static boolean accepts(int source, int tag, Message message) {
        return (source == PointToPoint.ANY || source == message.source())
                && (tag == PointToPoint.ANY || tag == message.tag());
    }

    @SafeVarargs
    private static <T> T pick(Random random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
