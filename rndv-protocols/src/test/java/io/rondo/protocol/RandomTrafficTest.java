package io.rondo.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.datatype.TypeMap;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.ImmediatePath.Preposted;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Ranks that disagree on every setting send each other a seeded plan of messages, in all kinds of buffer. Each of a rank's
 * threads has a context and a plan of its own, and now and then stays away from the library.
 */
class RandomTrafficTest {
    private static final int RANKS = 4;
    private static final int MESSAGES_PER_PAIR = 25;
    private static final int LARGEST = 150_000;
    private static final int TAGS = 3;
    private static final Layout SPACED = TypeMap.basic(4, 4).resized(0, 8).layout;

    private record Message(int source, int tag, byte[] bytes) {}

    private record Posted(Supplier<Operation> status, Payload buffer, int source, int tag) {}

    /** Which messages try the immediate path. */
    enum Immediate {
        ALL,
        NONE,
        SOME
    }

    static Stream<Arguments> runs() {
        return IntStream.range(0, 18)
                .mapToObj(seed -> Arguments.of(seed, Immediate.values()[seed % 3], seed < 9 ? 1 : 3));
    }

    @ParameterizedTest
    @MethodSource("runs")
    void everyMessageArrivesWholeAndNoneOvertakes(int seed, Immediate immediate, int threads) {
        Random random = new Random(seed);
        TestCluster cluster =
                seed % 2 == 0 ? TestCluster.of(RANKS) : TestCluster.of(RANKS).seed(seed);
        cluster.nodes(0, 0, 0, seed % 4 / 2);
        for (int rank = 0; rank < RANKS; rank++) {
            cluster.setting(rank, "RONDO_RNDV_THRESH", pick(random, "0", "1", "3000", "auto", "auto", "inf"))
                    .setting(rank, "RONDO_RNDV_SCHEME", pick(random, "auto", "get", "put", "split", "pipeline"))
                    .setting(rank, "RONDO_SHM_RING_SIZE", pick(random, "auto", "32k"))
                    .setting(rank, "RONDO_SHM_SINGLE_COPY", pick(random, "1", "1", "0"))
                    .setting(rank, "RONDO_PROGRESS_THREAD", pick(random, "1", "1", "0"))
                    .setting(rank, "RONDO_EAGER_LIMIT", pick(random, "auto", "0", "100k"));
        }
        Talk.run(cluster, talk -> {
            List<FutureTask<?>> workers = new ArrayList<>();
            for (int thread = 0; thread < threads; thread++) {
                workers.add(new FutureTask<>(new Worker(talk.p2p(), seed, thread, immediate)::exchange, true));
                new Thread(workers.get(thread)).start();
            }
            talk.away(() -> {
                for (FutureTask<?> worker : workers) {
                    worker.get();
                }
            });
        });
    }

    /** One thread of a rank. It holds the lock only for each call. */
    private static final class Worker {
        private final PointToPoint p2p;
        private final Context context;
        private final int planSeed;
        private final int largest;
        private final Immediate immediate;
        private final Random random;
        private final List<Message> expected = new ArrayList<>();

        Worker(PointToPoint p2p, int seed, int thread, Immediate immediate) {
            this.p2p = p2p;
            this.context = p2p.contexts.world.withOffset(100 + 4 * thread);
            this.planSeed = 10 * seed + thread;
            this.immediate = immediate;
            // With only small messages the queues are often empty, which the immediate path needs.
            this.largest = immediate != Immediate.NONE && seed % 4 != 3 ? 2000 : LARGEST;
            this.random = new Random(planSeed * 31L + context.rank);
        }

        void exchange() {
            List<Operation> sends = new ArrayList<>();
            for (int peer = 0; peer < RANKS; peer++) {
                expected.addAll(plan(planSeed, peer, context.rank, largest));
                for (Message message : plan(planSeed, context.rank, peer, largest)) {
                    sends.add(send(peer, message));
                }
            }
            while (!expected.isEmpty()) {
                postSome().forEach(this::check);
            }
            sends.forEach(send -> call(() -> {
                p2p.progress.await(send, "a test");
                send.releaseOrThrow();
                return send;
            }));
        }

        private Operation send(int peer, Message message) {
            int size = message.bytes().length;
            Payload data = buffer(random, size);
            data.unpack(0, Memory.of(message.bytes()), 0, size);
            SendMode mode = random.nextInt(5) == 0 ? SendMode.SYNCHRONOUS : SendMode.STANDARD;
            if (mode == SendMode.STANDARD
                    && triesImmediate(data)
                    && ImmediatePath.send(context, peer, message.tag(), plain(data), describe(data))) {
                return Operation.DONE;
            }
            boolean givesBack = random.nextInt(8) == 0;
            return call(() -> {
                Operation send = p2p.send(context, peer, message.tag(), data, mode);
                if (givesBack) {
                    send.giveBackBuffers();
                }
                if (send.isDone()) {
                    data.unpack(0, Memory.of(new byte[size]), 0, size);
                }
                return send;
            });
        }

        /** Posts as many receives of one form as are sure to find a message. */
        private List<Posted> postSome() {
            Message some = expected.get(random.nextInt(expected.size()));
            int source = random.nextInt(3) == 0 ? PointToPoint.ANY : some.source();
            int tag = random.nextBoolean() ? PointToPoint.ANY : some.tag();
            long available = expected.stream()
                    .filter(message -> accepts(source, tag, message))
                    .count();
            List<Posted> posted = new ArrayList<>();
            for (long i = Math.min(available, 1 + random.nextInt(4)); i > 0; i--) {
                Payload buffer = buffer(random, largest);
                posted.add(new Posted(receive(source, tag, buffer), buffer, source, tag));
            }
            return posted;
        }

        /** Starts a receive, and returns what waits for it. */
        private Supplier<Operation> receive(int source, int tag, Payload buffer) {
            boolean tries = triesImmediate(buffer);
            if (tries && random.nextBoolean()) {
                long found = ImmediatePath.receive(context, source, tag, plain(buffer), describe(buffer));
                if (found >= 0) {
                    return () -> new Received((int) found >>> 24, found);
                }
            }
            Preposted preposted =
                    tries ? ImmediatePath.post(context, source, tag, plain(buffer), describe(buffer)) : null;
            if (preposted == null) {
                Operation receive = call(() -> p2p.receive(context, source, tag, buffer));
                return () -> await(() -> receive);
            }
            return () -> {
                long found = ImmediatePath.finish(preposted);
                return found >= 0
                        ? new Received((int) found >>> 24, found)
                        : await(() -> Objects.requireNonNull(preposted.posted));
            };
        }

        private Operation await(Supplier<Operation> receive) {
            return call(() -> {
                Operation pending = receive.get();
                p2p.progress.await(pending, "a test");
                Operation status = new Received(pending.source(), (long) pending.tag() << 32 | pending.bytes());
                pending.releaseOrThrow();
                return status;
            });
        }

        /** The model: a receive gets the first message of its sender that it accepts and that no earlier receive got. */
        private void check(Posted posted) {
            Operation receive = posted.status().get();
            Message first = expected.stream()
                    .filter(message ->
                            message.source() == receive.source() && accepts(posted.source(), posted.tag(), message))
                    .findFirst()
                    .orElseThrow();
            expected.remove(first);

            assertThat(receive.tag()).isEqualTo(first.tag());
            assertThat(receive.bytes()).isEqualTo(first.bytes().length);
            assertThat(Arrays.mismatch(Talk.contents(posted.buffer(), largest), Arrays.copyOf(first.bytes(), largest)))
                    .as("the first wrong byte")
                    .isEqualTo(-1);
        }

        private Operation call(Supplier<Operation> body) {
            if (random.nextInt(60) == 0) {
                LockSupport.parkNanos(random.nextInt(8_000_000));
            }
            p2p.progress.enter();
            try {
                return body.get();
            } finally {
                p2p.progress.exit();
            }
        }

        private boolean triesImmediate(Payload data) {
            return data.layout() != SPACED
                    && (immediate == Immediate.ALL || (immediate == Immediate.SOME && random.nextBoolean()));
        }

        private static long describe(Payload data) {
            return (plain(data) instanceof int[] ? ImmediatePath.INTS : ImmediatePath.DIRECT) | data.bytes();
        }

        private static Object plain(Payload data) {
            return Objects.requireNonNull(data.memory.owner());
        }
    }

    private static final class Received extends Operation {
        Received(int from, long found) {
            source = from;
            tag = (int) (found >>> 32);
            bytes = found & ImmediatePath.BYTE_COUNT;
            complete();
        }

        @Override
        public String describe() {
            return "a message that was received";
        }
    }

    private static List<Message> plan(int seed, int source, int target, int largest) {
        Random random = new Random((seed * 100L + source) * 100 + target);
        List<Message> messages = new ArrayList<>();
        for (int i = 0; i < MESSAGES_PER_PAIR; i++) {
            int length = 4 * random.nextInt(pick(random, 3, 20, 500, largest / 4));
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
