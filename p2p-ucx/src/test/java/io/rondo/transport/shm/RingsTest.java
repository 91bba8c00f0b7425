package io.rondo.transport.shm;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.config.Settings;
import io.rondo.diagnostics.Notices;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.os.Linux;
import io.rondo.transport.Doorbell;
import io.rondo.transport.Doorbells;
import io.rondo.transport.Endpoint;
import io.rondo.transport.JobContext;
import io.rondo.transport.Pollable;
import io.rondo.transport.ProcessTable;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A rank's ring to itself, which is like any other. */
class RingsTest {
    private static final long HEAD = 0x1234_0000_0004L;

    private final Doorbells doorbells = new Doorbells(0, Doorbell.create(), List.of(new byte[0]));
    private final ShmTransport transport = new ShmTransport(
            new JobContext(
                    new ProcessTable(0, new int[1], new int[1], List.of("here")),
                    Settings.of(Map.of("RONDO_SHM_RING_SIZE", "32k")),
                    new Notices(0, text -> {}),
                    doorbells,
                    List.of(),
                    List::of),
            false);
    private final Endpoint endpoint = transport.connect(0);

    @AfterEach
    void close() {
        transport.close();
        doorbells.close();
    }

    @Test
    void oneUnfitBufferDoesNotEndSingleCopies() {
        CmaPath path = new CmaPath(transport, Linux.pid());
        Memory unmapped = new Memory().wrapAddress(MemoryKind.NATIVE, 8, 3, null);
        Memory fit = Memory.of(ByteBuffer.allocateDirect(3).put(new byte[] {1, 2, 3}));
        byte[] into = new byte[3];

        assertThat(path.copy(path.expose(unmapped, false).key(), Memory.of(into), false, () -> {}))
                .isFalse();
        assertThat(path.copy(path.expose(fit, false).key(), Memory.of(into), false, () -> {}))
                .isTrue();
        assertThat(into).containsExactly(1, 2, 3);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void framesComeOutAsTheyWentInHoweverTheyAreWritten(int seed) {
        Random random = new Random(seed);
        int most = endpoint.maxFrameBytes() - Endpoint.HEADER_BYTES;
        Queue<byte[]> model = new ArrayDeque<>();
        byte[] into = new byte[most];
        int refusals = 0;
        for (int step = 0; step < 20_000; step++) {
            boolean filling = step / 500 % 2 == 0;
            if (random.nextInt(20) < (filling ? 19 : 4)) {
                byte[] bytes = new byte[random.nextInt(random.nextInt(2 * seed) == 0 ? most + 1 : 60)];
                random.nextBytes(bytes);
                if (random.nextBoolean() ? endpoint.send(HEAD, 0, bytes, 0, bytes.length) : writeInPlace(bytes)) {
                    model.add(bytes);
                } else {
                    assertThat(model).as("an empty ring has room").isNotEmpty();
                    refusals++;
                }
            } else if (random.nextInt(8) == 0) {
                boolean expected = !model.isEmpty();
                boolean found = transport.poll((peer, frame) -> {
                    int bytes = (int) frame.size() - Endpoint.HEADER_BYTES;
                    HostCopy.copy(frame, Endpoint.HEADER_BYTES, Memory.of(into), 0, bytes);
                    assertThat(Arrays.copyOf(into, bytes)).isEqualTo(model.remove());
                });
                assertThat(found).isEqualTo(expected);
            }
        }
        assertThat(refusals).isPositive();
    }

    @Test
    void aWriterThatSleepsForWantOfRoomIsWokenByTheReader() {
        while (endpoint.send(HEAD, 0, null, 0, 0)) {}
        int[] pipe = {doorbells.own.announceSleep()};
        assertThat(transport.prepareToSleep()).as("its own frames are news").isEqualTo(Pollable.STAY_AWAKE);
        assertThat(Linux.awaitReadable(pipe, 1, 0)).isZero();

        while (transport.poll((peer, frame) -> {})) {}

        assertThat(Linux.awaitReadable(pipe, 1, 0)).isOne();
    }

    private boolean writeInPlace(byte[] bytes) {
        Memory frame = endpoint.claim(Endpoint.HEADER_BYTES + bytes.length);
        if (frame != null) {
            frame.putLongs(0, new long[] {HEAD, 0}, 2);
            frame.putBytes(Endpoint.HEADER_BYTES, bytes);
            endpoint.publish();
        }
        return frame != null;
    }
}
