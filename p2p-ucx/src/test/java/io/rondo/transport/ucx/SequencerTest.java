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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SequencerTest {
    private static final long SEED = 22;
    private static final int FRAMES = 500;
    private static final int TINY = 16;
    private static final int LONG = 100;
    private static final List<Integer> IN_ORDER =
            IntStream.range(0, FRAMES).boxed().toList();

    private final Memory wire = Memory.of(ByteBuffer.allocateDirect(300_000));
    private final Sequencer receiver = new Sequencer(1, Memory.of(ByteBuffer.allocateDirect(Sequencer.STATE_BYTES)));
    private final List<Integer> delivered = new ArrayList<>();

    private record Sent(int content, int bytes, long trailer) {}

    @AfterEach
    void close() {
        receiver.close();
    }

    @Test
    void shuffledFramesAreDeliveredInOrder() {
        List<Sent> all =
                new ArrayList<>(IN_ORDER.stream().map(i -> send(i, LONG)).toList());
        Collections.shuffle(all, new Random(SEED));

        all.forEach(this::arrive);

        assertThat(delivered).isEqualTo(IN_ORDER);
    }

    @Test
    void briefMessagesThatOvertakeALongOneByMoreThanTheirBitsCountWaitForIt() {
        Sent overtaken = send(0, LONG);
        IntStream.range(1, FRAMES).forEach(i -> arrive(send(i, TINY)));
        assertThat(delivered).isEmpty();

        arrive(overtaken);

        assertThat(delivered).isEqualTo(IN_ORDER);
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 7, 300_000})
    void aMessageOfAnImpossibleSizeIsAnError(int bytes) {
        assertThatThrownBy(() -> Sequencer.labelOf(wire.slice(0, bytes)))
                .hasMessageContaining("of " + bytes + " bytes");
    }

    @ParameterizedTest
    @CsvSource({"0", "5", "2000000000"})
    void aNumberThatCameBeforeOrIsFarAheadIsAnError(int number) {
        arrive(new Sent(0, LONG, 0));
        arrive(new Sent(5, LONG, 5));

        assertThatThrownBy(() -> arrive(new Sent(0, LONG, number)))
                .isInstanceOf(RondoException.class)
                .hasMessageContaining("message " + number + " of rank 1");
    }

    private Sent send(int content, int bytes) {
        long label = 1 << 9 | (content & 0xFF) << 1 | (bytes == TINY && content > 1 ? 1 : 0);
        return new Sent(content, bytes, label << Integer.SIZE | content);
    }

    /** The memory is used again at once, as UCX's is. */
    private void arrive(Sent sent) {
        boolean brief = (sent.trailer >> Integer.SIZE & 1) != 0;
        wire.putInt(0, sent.content);
        wire.putLong(sent.bytes, brief ? sent.trailer >> Integer.SIZE : sent.trailer);
        Memory message = wire.slice(0, sent.bytes + (brief ? Integer.BYTES : Long.BYTES));
        receiver.accept(message, Sequencer.labelOf(message), (peer, frame) -> delivered.add(frame.getInt(0)));
    }
}
