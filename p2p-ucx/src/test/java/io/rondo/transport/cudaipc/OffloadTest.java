package io.rondo.transport.cudaipc;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.cuda.Download;
import io.rondo.cuda.FakeGpus;
import io.rondo.cuda.Upload;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.transport.cudaipc.Node.Get;
import io.rondo.transport.cudaipc.Node.Rank;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OffloadTest {
    @Test
    void theLowestRankRunsEverybodysCopiesInOneLaunch() {
        try (Node node = Node.ofOneGpu(4, Map.of())) {
            List<Message> messages = new ArrayList<>();
            for (int i = 0; i < 40; i++) {
                messages.add(Message.start(node, i % 4, (i + 1) % 4));
            }
            node.run(3, 2, 1, 0);

            messages.forEach(Message::assertDelivered);
            assertThat(launches(node, 4)).containsExactly(1, 0, 0, 0);
        }
    }

    @Test
    void aBurstThatArrivesOverSeveralPollsIsOneLaunchAndALoneCopyGoesWithTheNextPoll() {
        try (Node node = Node.ofOneGpu(2, Map.of())) {
            List<Message> messages = new ArrayList<>(List.of(Message.start(node, 1, 0)));
            node.rank(0).poll();
            node.rank(0).poll();
            assertThat(launches(node, 2)).containsExactly(1, 0);

            for (int i = 1; i <= 48; i++) {
                messages.add(Message.start(node, 1, 0));
                if (i % 16 == 0) {
                    node.rank(0).poll();
                }
            }
            node.run(0);
            messages.forEach(Message::assertDelivered);
            assertThat(launches(node, 2)).containsExactly(2, 0);
        }
    }

    @Test
    void aCopyEndsThoughItsServerLeftTheLibraryAfterLaunchingIt() {
        try (Node node = Node.ofOneGpu(2, Map.of())) {
            Message message = Message.start(node, 0, 1);
            node.run(1);
            node.rank(0).poll();
            node.nanos += 10 * OffloadClient.PATIENCE_NANOS;
            node.rank(1).poll();
            assertThat(message.get.completions).isZero();
            assertThat(node.rank(1).ipc.isPending()).isTrue();

            node.run(1);
            message.assertDelivered();
            assertThat(launches(node, 2)).containsExactly(1, 0);
            assertThat(node.rank(1).ipc.isPending()).isFalse();
        }
    }

    @Test
    void aRankOutsideTheLibraryIsWaitedForOnceAndThenPassedOver() {
        try (Node node = Node.ofOneGpu(3, Map.of())) {
            Message.start(node, 1, 0);
            node.run(0);
            Message first = Message.start(node, 1, 2);
            node.run(1, 2);
            assertThat(first.get.completions).isZero();

            node.nanos += OffloadClient.PATIENCE_NANOS;
            node.run(1, 2);
            first.assertDelivered();
            Message second = Message.start(node, 2, 1);
            node.run(1, 2);
            second.assertDelivered();
            assertThat(launches(node, 3)).containsExactly(1, 2, 0);

            node.run(0);
            Message third = Message.start(node, 1, 2);
            node.run(0, 1, 2);
            third.assertDelivered();
            assertThat(launches(node, 3)).containsExactly(2, 2, 0);
        }
    }

    @Test
    void moreCopiesThanTheQueueHoldsAllArriveAlsoAfterTheServerMissedALap() {
        try (Node node = Node.ofOneGpu(2, Map.of())) {
            for (int[] polling : new int[][] {{1}, {0, 1}}) {
                node.rank(0).poll();
                List<Message> messages = new ArrayList<>();
                for (int i = 0; i < OffloadQueue.SLOTS * OffloadQueue.BATCH_COPIES + 70; i++) {
                    messages.add(Message.start(node, 0, 1));
                }
                node.run(polling);
                node.nanos += OffloadClient.PATIENCE_NANOS;
                node.run(polling);
                messages.forEach(Message::assertDelivered);
            }
            assertThat(launches(node, 2)).allMatch(count -> count >= 14 && count <= 17);
        }
    }

    @Test
    void ranksDriveTheGpuThemselvesUnderMpsWhenToldToAndOnSeparateGpus() {
        FakeGpus separate = new FakeGpus(2, 1 << 20, 1);
        separate.process(1, 1, 0);
        for (Node node : List.of(
                new Node(new FakeGpus(1, 1 << 20, 1).underMps(), 2, Map.of()),
                Node.ofOneGpu(2, Map.of("RONDO_GPU_DELEGATE", "0")),
                new Node(separate, 2, Map.of()))) {
            try (node) {
                Message message = Message.start(node, 0, 1);
                node.run(0, 1);
                message.assertDelivered();
                assertThat(launches(node, 2)).containsExactly(0, 1);
            }
        }
    }

    @Test
    void aBatchThatTheServerCannotMapGoesBackToItsClient() {
        FakeGpus gpus = new FakeGpus(2, 1 << 20, 1);
        gpus.process(0, 0);
        gpus.process(2, 1, 0);
        try (Node node = new Node(gpus, 3, Map.of())) {
            Message.start(node, 1, 0);
            node.run(0);
            Message message = Message.start(node, 2, 1);
            node.run(0, 1);
            message.assertDelivered();
            assertThat(launches(node, 3)).containsExactly(1, 1, 0);
        }
    }

    @Test
    void stagedCopiesOfBothDirectionsAreGatheredOnTheServerToo() {
        try (Node node = Node.ofOneGpu(2, Map.of())) {
            Message.start(node, 1, 0);
            node.run(0);
            Rank client = node.rank(1);
            Payload from = Payload.of(client.buffer(100));
            List<Download> downloads = IntStream.range(0, 10)
                    .mapToObj(i -> new Download(client.ipc.stagingOf(from), from, 100))
                    .toList();
            node.run(1, 0);
            Memory host = Memory.of(new byte[100]);
            List<Memory> filled = new ArrayList<>();
            for (Download download : downloads) {
                download.take(host, 0, (int) download.available());
                Payload into = Payload.of(client.buffer(100));
                Upload upload = new Upload(client.ipc.stagingOf(into), into, 100);
                upload.put(host, 0, 100);
                upload.finish(() -> filled.add(into.memory));
            }
            node.run(1, 0);
            assertThat(filled)
                    .hasSize(10)
                    .allSatisfy(into -> assertThat(client.read(into)).isEqualTo(client.read(from.memory)));
            assertThat(launches(node, 2)).containsExactly(3, 0);
        }
    }

    private static List<Integer> launches(Node node, int ranks) {
        return IntStream.range(0, ranks)
                .mapToObj(rank -> node.rank(rank).process.launches())
                .toList();
    }

    private record Message(byte[] sent, Rank receiver, Memory into, Get get) {
        static Message start(Node node, int sender, int receiver) {
            Memory from = node.rank(sender).buffer(100);
            Memory into = node.rank(receiver).buffer(100);
            byte[] sent = node.rank(sender).read(from);
            return new Message(
                    sent, node.rank(receiver), into, node.rank(receiver).get(node.rank(sender), from, into));
        }

        void assertDelivered() {
            assertThat(get.completions).isOne();
            assertThat(receiver.read(into)).isEqualTo(sent);
        }
    }
}
