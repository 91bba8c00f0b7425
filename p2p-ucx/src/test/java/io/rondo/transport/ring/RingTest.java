package io.rondo.transport.ring;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RingTest {
    private static final RingShape SHAPE = new RingShape(32 << 10);

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void framesComeOutAsTheyWentInHoweverTheSidesInterleave(int seed) {
        Random random = new Random(seed);
        Memory memory = Memory.of(ByteBuffer.allocateDirect(SHAPE.bytes() + 64).alignedSlice(64));
        RingWriter writer = new RingWriter(memory, SHAPE);
        RingReader reader = new RingReader(memory, SHAPE);
        Queue<byte[]> model = new ArrayDeque<>();
        int refusals = 0;
        for (int step = 0; step < 40_000; step++) {
            boolean filling = step / 500 % 2 == 0;
            if (random.nextInt(10) < (filling ? 8 : 2)) {
                byte[] bytes = new byte[random.nextInt(random.nextInt(2 * seed) == 0 ? SHAPE.maxFrameBytes() + 1 : 70)];
                random.nextBytes(bytes);
                Memory frame = writer.claim(bytes.length);
                if (frame == null) {
                    assertThat(model).as("an empty ring has room").isNotEmpty();
                    refusals++;
                } else {
                    HostCopy.copy(Memory.of(bytes), 0, frame, 0, bytes.length);
                    writer.publish();
                    model.add(bytes);
                }
            } else {
                assertThat(read(reader)).isEqualTo(model.poll());
            }
        }
        assertThat(refusals).isPositive();
    }

    @Test
    void aRefusedWriterIsToldOfRoomOnce() {
        Memory memory = Memory.of(ByteBuffer.allocateDirect(SHAPE.bytes() + 64).alignedSlice(64));
        RingWriter writer = new RingWriter(memory, SHAPE);
        RingReader reader = new RingReader(memory, SHAPE);
        while (writer.claim(8) != null) {
            writer.publish();
        }
        writer.askForRoom();
        assertThat(writer.gainedRoom()).isFalse();
        read(reader);
        assertThat(reader.takeRoomRequest()).isTrue();
        assertThat(reader.takeRoomRequest()).isFalse();
        assertThat(writer.gainedRoom()).isTrue();
    }

    private static byte @Nullable [] read(RingReader reader) {
        Memory frame = reader.next();
        if (frame == null) {
            return null;
        }
        byte[] bytes = new byte[(int) frame.size()];
        HostCopy.copy(frame, 0, Memory.of(bytes), 0, bytes.length);
        reader.consume();
        return bytes;
    }
}
