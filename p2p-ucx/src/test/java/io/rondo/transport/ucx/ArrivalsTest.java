package io.rondo.transport.ucx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(30)
class ArrivalsTest {
    private static final long SEED = 22;
    private static final int FRAMES = 500;
    private static final int MESSAGE_BYTES = 16;

    private final Memory messages = Memory.of(ByteBuffer.allocateDirect(2 * FRAMES * MESSAGE_BYTES));
    private final Set<Long> kept = new HashSet<>();
    private final Arrivals arrivals = new Arrivals(
            2, peer -> {}, address -> assertThat(kept.remove(address)).isTrue());
    private final List<List<Integer>> delivered = List.of(new ArrayList<>(), new ArrayList<>());
    private int used;

    @Test
    void shuffledFramesAreDeliveredInOrderAndEachKeptOneIsReleased() {
        List<Integer> order =
                new ArrayList<>(IntStream.range(0, 2 * FRAMES).boxed().toList());
        Collections.shuffle(order.subList(0, 60), new Random(SEED));
        Collections.shuffle(order.subList(70, order.size()), new Random(SEED));

        order.forEach(number -> arrive(number % 2, number / 2, MESSAGE_BYTES));

        List<Integer> inOrder = IntStream.range(0, FRAMES).boxed().toList();
        assertThat(delivered).as("seed %d", SEED).containsExactly(inOrder, inOrder);
        assertThat(kept).isEmpty();
    }

    @Test
    void closingReleasesFramesThatNeverHadTheirTurn() {
        arrive(1, 3, MESSAGE_BYTES);
        assertThat(kept).hasSize(1);

        arrivals.close();

        assertThat(kept).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "2, 1, 16, from rank 2",
        "-1, 1, 16, from rank -1",
        "0, 1, 7, of 7 bytes",
        "0, 1, 100000000, of 100000000 bytes",
        "0, 0, 16, frame 0 of rank 0",
        "0, 5, 16, frame 5 of rank 0",
        "0, 2000000000, 16, frame 2000000000 of rank 0"
    })
    void aMessageThatNoRankCouldHaveSentIsAnError(int sender, int sequence, long bytes, String complaint) {
        arrive(0, 0, MESSAGE_BYTES);
        arrive(0, 5, MESSAGE_BYTES);

        assertThatThrownBy(() -> arrive(sender, sequence, bytes))
                .isInstanceOf(RondoException.class)
                .hasMessageContaining(complaint);
    }

    private void arrive(int sender, int sequence, long bytes) {
        Memory message = messages.slice((long) used++ * MESSAGE_BYTES, MESSAGE_BYTES);
        message.putInt(Envelope.SENDER, sender);
        message.putInt(Envelope.SEQUENCE, sequence);
        message.putInt(Envelope.BYTES, sequence);
        if (arrivals.accept(
                message.address(), bytes, (peer, frame) -> delivered.get(peer).add(frame.getInt(0)))) {
            kept.add(message.address());
        }
    }
}
