package io.rondo.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.os.FileHandle;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class MemoryTest {
    private static final int BYTES = 6000;

    private static List<Supplier<Object>> buffers() {
        return List.of(
                () -> new byte[BYTES],
                () -> new char[BYTES / 2],
                () -> new short[BYTES / 2],
                () -> new int[BYTES / 4],
                () -> new long[BYTES / 8],
                () -> new float[BYTES / 4],
                () -> new double[BYTES / 8],
                () -> IntBuffer.wrap(new int[BYTES / 4 + 3], 3, BYTES / 4).slice(),
                () -> ByteBuffer.allocateDirect(BYTES).limit(1),
                () -> ByteBuffer.allocateDirect(BYTES + 1).position(1).slice().asDoubleBuffer());
    }

    @Test
    void copiesMatchArraycopyBetweenAllKindsAtAllOffsets() {
        Random random = new Random(1);
        for (Supplier<Object> fromKind : buffers()) {
            for (Supplier<Object> toKind : buffers()) {
                byte[] source = new byte[BYTES];
                random.nextBytes(source);
                Memory from = Memory.of(fromKind.get());
                HostCopy.copy(Memory.of(source), 0, from, 0, BYTES);
                Memory to = Memory.of(toKind.get());
                byte[] expected = new byte[BYTES];
                for (int round = 0; round < 40; round++) {
                    int unit = 1 << random.nextInt(4);
                    int length = unit * random.nextInt((random.nextBoolean() ? 64 : BYTES) / unit);
                    int fromOffset = unit * random.nextInt((BYTES - length) / unit);
                    int toOffset = unit * random.nextInt((BYTES - length) / unit);
                    HostCopy.copy(from, fromOffset, to, toOffset, length);
                    System.arraycopy(source, fromOffset, expected, toOffset, length);
                }
                byte[] actual = new byte[BYTES];
                HostCopy.copy(to, 0, Memory.of(actual), 0, BYTES);
                assertThat(actual).isEqualTo(expected);
            }
        }
    }

    @Test
    void aSignallingNanKeepsItsBitsInAnArrayOfDoubles() {
        long[] bits = {0x7FF0_0000_0000_0001L};
        Memory doubles = Memory.of(new double[1]);
        long[] back = new long[1];
        HostCopy.copy(Memory.of(bits), 0, doubles, 0, Double.BYTES);
        HostCopy.copy(doubles, 0, Memory.of(back), 0, Double.BYTES);
        assertThat(back).isEqualTo(bits);
    }

    @Test
    void streamingCopiesExactlyItsRangeAtAnyAlignment() {
        Random random = new Random(1);
        byte[] source = new byte[BYTES];
        random.nextBytes(source);
        for (int round = 0; round < 300; round++) {
            int length = random.nextInt(400);
            int fromOffset = random.nextInt(70);
            int toOffset = random.nextInt(70);
            ByteBuffer target = round % 2 == 0 ? ByteBuffer.allocateDirect(512) : ByteBuffer.allocate(512);
            HostCopy.stream(Memory.of(source), fromOffset, Memory.of(target), toOffset, length);
            assertThat(target).isEqualTo(ByteBuffer.allocate(512).put(toOffset, source, fromOffset, length));
        }
    }

    @Test
    void bytesLieInNativeOrder() {
        ByteBuffer direct = ByteBuffer.allocateDirect(8).order(ByteOrder.nativeOrder());
        HostCopy.copy(Memory.of(new double[] {0, 2.5}), 8, Memory.of(direct), 0, 8);
        assertThat(direct.getDouble(0)).isEqualTo(2.5);
    }

    @Test
    void nothingReachesBeyondASpan() {
        Memory span = Memory.of(ByteBuffer.allocateDirect(64)).slice(8, 16);
        Memory other = Memory.of(new byte[64]);
        List<Runnable> attempts = List.of(
                () -> span.getLong(9),
                () -> span.putInt(-1, 0),
                () -> span.slice(8, Long.MAX_VALUE),
                () -> HostCopy.copy(other, 0, span, 0, 17),
                () -> HostCopy.copy(span, 0, other, 60, 8),
                () -> HostCopy.copyStrided(other, 0, 4, span, 0, 8, 4, 3),
                () -> HostCopy.copyStrided(span, 4, -8, other, 0, 4, 4, 2));
        attempts.forEach(attempt -> assertThatThrownBy(attempt::run).isInstanceOf(IndexOutOfBoundsException.class));
    }

    @Test
    void onlyPrimitiveArraysAndBuffersAreMemory() {
        assertThat(new Memory().tryWrap(new int[2][2])).isFalse();
        assertThat(new Memory().tryWrap("text")).isFalse();
    }

    @Test
    void aSharedSegmentIsTheSameMemoryForAllWhoOpenIt() {
        try (SharedSegment created = SharedSegment.create(8192);
                SharedSegment opened = SharedSegment.open(created.handle, 8192)) {
            created.memory.putLong(4096, 42);
            assertThat(opened.memory.getLong(4096)).isEqualTo(42);
        }
    }

    @Test
    void onlyItsOwnerMayOpenASharedSegment() throws IOException {
        try (SharedSegment segment = SharedSegment.create(4096)) {
            assertThat(Files.getPosixFilePermissions(Path.of("/proc/self/fd/" + segment.handle.fd())))
                    .allMatch(permission -> permission.name().startsWith("OWNER"));
        }
    }

    @Test
    void aHandleDoesNotOpenALaterFileWithTheSameDescriptor() {
        try (SharedSegment segment = SharedSegment.create(4096)) {
            FileHandle real = segment.handle;
            FileHandle stale = new FileHandle(real.pid(), real.fd(), real.inode() - 1);
            assertThatThrownBy(() -> SharedSegment.open(stale, 4096)).hasMessageContaining("no longer holds");
        }
    }
}
