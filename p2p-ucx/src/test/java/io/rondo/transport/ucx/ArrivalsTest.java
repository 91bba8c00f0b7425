package io.rondo.transport.ucx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(30)
class ArrivalsTest {
    private static final long SEED = 22;
    private static final int FRAMES = 500;
    private static final int MESSAGE_BYTES = 16;

    private final Memory messages = Memory.of(ByteBuffer.allocateDirect(300_000));
    private final Arrivals arrivals = new Arrivals(2, peer -> {});
    private final List<List<Integer>> delivered = List.of(new ArrayList<>(), new ArrayList<>());

    @AfterEach
    void close() {
        arrivals.close();
    }

    @Test
    void shuffledFramesAreDeliveredInOrder() {
        List<Integer> order =
                new ArrayList<>(IntStream.range(0, 2 * FRAMES).boxed().toList());
        Collections.shuffle(order.subList(0, 60), new Random(SEED));
        Collections.shuffle(order.subList(70, order.size()), new Random(SEED));

        order.forEach(number -> arrive(number % 2, number / 2, MESSAGE_BYTES));

        List<Integer> inOrder = IntStream.range(0, FRAMES).boxed().toList();
        assertThat(delivered).as("seed %d", SEED).containsExactly(inOrder, inOrder);
    }

    @Test
    void briefMessagesThatOvertakeALongOneByMoreThanTheirBitsCountWaitForIt() {
        for (int number = 1; number < FRAMES; number++) {
            messages.putInt(0, number);
            int form = number == 1 ? Envelope.WHOLE : Envelope.BRIEF;
            accept(messages.slice(0, Envelope.write(messages, Integer.BYTES, form, 1, number)));
        }
        assertThat(delivered.get(1)).isEmpty();

        arrive(1, 0, 100);

        assertThat(delivered.get(1))
                .isEqualTo(IntStream.range(0, FRAMES).boxed().toList());
    }

    @ParameterizedTest
    @CsvSource({"4, 0", "16, 9", "16, -1"})
    void aParcelWhoseFrameDoesNotFitIsAnError(int parcelBytes, long frameBytes) {
        messages.putLong(0, frameBytes);
        int bytes = Envelope.write(messages, parcelBytes, Envelope.PARCEL, 1, 0);

        assertThatThrownBy(() -> accept(messages.slice(0, bytes)))
                .isInstanceOf(RondoException.class)
                .hasMessageContaining("rank 1 that exceeds");
    }

    @ParameterizedTest
    @CsvSource({
        "2, 1, 16, from rank 2",
        "0, 1, 7, of 7 bytes",
        "0, 1, 3, of 3 bytes",
        "0, 1, 300000, of 300000 bytes",
        "0, 0, 16, message 0 of rank 0",
        "0, 5, 16, message 5 of rank 0",
        "0, 2000000000, 16, message 2000000000 of rank 0"
    })
    void aMessageThatNoRankCouldHaveSentIsAnError(int sender, int sequence, int bytes, String complaint) {
        arrive(0, 0, MESSAGE_BYTES);
        arrive(0, 5, MESSAGE_BYTES);

        assertThatThrownBy(() -> arrive(sender, sequence, bytes))
                .isInstanceOf(RondoException.class)
                .hasMessageContaining(complaint);
    }

    /** The memory is used again at once, as UCX's is. A message too short for an envelope has only the end of one. */
    private void arrive(int sender, int number, int bytes) {
        messages.putInt(0, number);
        int end = Envelope.write(messages, Math.max(0, bytes - Envelope.MOST_BYTES), Envelope.WHOLE, sender, number);
        accept(messages.slice(end - bytes, bytes));
    }

    private void accept(Memory message) {
        arrivals.accept(message, (peer, frame) -> delivered.get(peer).add(frame.getInt(0)));
    }
}
