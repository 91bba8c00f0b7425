package io.rondo.datatype;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.memory.BlockCopier;
import io.rondo.memory.HostCopy;
import io.rondo.memory.Memory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class PackingTest {
    private static final int SEEDS = 1200;
    private static final int MARGIN = 16;

    /** Stands for a device: it is not the host's mover, so it gets nothing but equally spaced blocks. */
    private static final BlockCopier OTHER = HostCopy::copyStrided;

    @Test
    void aMessageTravelsInRandomPiecesBetweenDifferentLayouts() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            Side sender = new Side(random, NaiveType.random(random, 1 + seed % 4));
            Side receiver = new Side(random, NaiveType.random(random, 1 + seed / 4 % 4));
            String description = "seed " + seed + ": " + sender.type.recipe() + " to " + receiver.type.recipe();
            byte[] packed = new byte[sender.places.length];
            byte[] expected = new byte[packed.length];
            for (int i = 0; i < packed.length; i++) {
                expected[i] = sender.contents[sender.places[i]];
            }
            inPieces(
                    random,
                    packed.length,
                    (at, bytes, mover) -> sender.payload.pack(at, Memory.of(packed), at, bytes, mover));
            assertThat(Arrays.mismatch(packed, expected)).as(description).isEqualTo(-1);

            int arriving = Math.min(packed.length, receiver.placesWithoutOverlap());
            for (int i = 0; i < arriving; i++) {
                receiver.contents[receiver.places[i]] = packed[i];
            }
            inPieces(
                    random,
                    arriving,
                    (at, bytes, mover) -> receiver.payload.unpack(at, Memory.of(packed), at, bytes, mover));
            assertThat(Arrays.mismatch(receiver.read(), receiver.contents))
                    .as(description)
                    .isEqualTo(-1);
        }
    }

    @Test
    void listedBlocksOutsideTheMemoryAreRefused() {
        TypeMap number = TypeMap.basic(4, 4);
        Layout layout = TypeMap.struct(new int[] {1, 2}, new long[] {16, 0}, block -> number).layout;
        Memory packed = Memory.of(new byte[24]);
        Payload tooShort = new Payload().set(Memory.of(new byte[39]), 0, layout, 2);
        Payload tooEarly = new Payload().set(Memory.of(new byte[40]), -1, layout, 2);
        assertThatThrownBy(() -> tooShort.unpack(0, packed, 0, 24)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> tooEarly.unpack(0, packed, 0, 24)).isInstanceOf(IndexOutOfBoundsException.class);
    }

    private interface Piece {
        void move(long position, long bytes, BlockCopier mover);
    }

    private static void inPieces(Random random, int total, Piece piece) {
        int longest = 1 + random.nextInt(2 * total + 1);
        for (int done = 0; done < total; ) {
            int bytes = Math.min(total - done, 1 + random.nextInt(random.nextBoolean() ? longest : 20));
            piece.move(done, bytes, random.nextInt(3) == 0 ? OTHER : BlockCopier.HOST);
            done += bytes;
        }
    }

    /** Some elements of a type in memory of a random kind, filled with noise. */
    private static final class Side {
        private static final int LARGEST = 1 << 18;

        final NaiveType type;
        final int[] places;
        final byte[] contents;
        final Payload payload;

        Side(Random random, NaiveType wanted) {
            type = wanted.trueExtent() + Math.abs(wanted.extent()) > LARGEST ? NaiveType.random(random, 0) : wanted;
            long most = LARGEST / Math.max(1, Math.max(16 * type.size(), Math.abs(type.extent())));
            int count = 1 + random.nextInt((int) Math.max(1, Math.min(most, random.nextBoolean() ? 2 : 40)));
            long[] offsets = type.bytes(count);
            long origin = random.nextInt(MARGIN) - Arrays.stream(offsets).min().orElse(0);
            places = Arrays.stream(offsets)
                    .mapToInt(offset -> (int) (origin + offset))
                    .toArray();
            contents = new byte[(Arrays.stream(places).max().orElse(0) + MARGIN) & -Long.BYTES];
            random.nextBytes(contents);
            Memory memory = Memory.of(
                    random.nextBoolean()
                            ? new long[contents.length / Long.BYTES]
                            : ByteBuffer.allocateDirect(contents.length));
            HostCopy.copy(Memory.of(contents), 0, memory, 0, contents.length);
            payload = new Payload().set(memory, origin, type.actual().layout, count);
        }

        /** How many bytes can be received before one would be written twice, which the standard forbids. */
        int placesWithoutOverlap() {
            boolean[] taken = new boolean[contents.length];
            int count = 0;
            while (count < places.length && !taken[places[count]]) {
                taken[places[count++]] = true;
            }
            return count;
        }

        byte[] read() {
            byte[] bytes = new byte[contents.length];
            HostCopy.copy(payload.memory, 0, Memory.of(bytes), 0, bytes.length);
            return bytes;
        }
    }
}
