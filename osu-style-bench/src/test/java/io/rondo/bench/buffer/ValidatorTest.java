package io.rondo.bench.buffer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.rondo.bench.buffer.ReductionPattern.Operator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValidatorTest {
    private static final TestPattern EXPECTED = TestPattern.of(7, 1, 3);
    private static final int SIZE = 4096;

    private final Validator validator = new Validator();

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3, 4, 1021, (1 << 20) + 5})
    void aFaithfulCopyPassesAndAMissingOneFailsInEveryByte(int size) {
        assertThat(wrongAfter(EXPECTED, size, 0, size)).isZero();
        assertThat(wrongAfter(EXPECTED, size, 0, 0)).isEqualTo(size);
    }

    @Test
    void aMissingLastByteIsFound() {
        assertThat(wrongAfter(EXPECTED, SIZE, 0, SIZE - 1)).isOne();
    }

    @Test
    void dataOfAnotherRoundSenderOrMessageIsFound() {
        for (TestPattern other : List.of(
                TestPattern.of(6, 1, 3), TestPattern.of(7, 0, 3), TestPattern.of(7, 1, 2), TestPattern.of(7, 3, 1))) {
            assertThat(wrongAfter(other, SIZE, 0, SIZE)).isGreaterThan(SIZE * 9 / 10);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4, 256, 65536, 1 << 20})
    void shiftedDataIsFound(int shift) {
        assertThat(wrongAfter(EXPECTED, SIZE, shift, SIZE)).isGreaterThan(SIZE * 9 / 10);
    }

    @Test
    void theExpectedSumIsThatOfTheRanksTerms() {
        MessageBuffer total = HostMessageBuffers.array(ElementType.FLOAT, 100);
        float[] sums = (float[]) total.handle();
        List<BufferRange> expected =
                List.of(new BufferRange(total, 0, 400, TestPattern.sum(ElementType.FLOAT, 2, 0, 5)));
        for (int rank = 0; rank < 5; rank++) {
            assertThat(validator.countWrong(expected, ElementType.FLOAT)).isGreaterThan(90);
            MessageBuffer term = HostMessageBuffers.array(ElementType.FLOAT, 100);
            TestPattern own = TestPattern.sum(ElementType.FLOAT, 2, rank, rank + 1);
            validator.prepare(List.of(new BufferRange(term, 0, 400, own)), List.of());
            for (int i = 0; i < sums.length; i++) {
                sums[i] += ((float[]) term.handle())[i];
            }
        }
        assertThat(validator.countWrong(expected, ElementType.FLOAT)).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void theExpectedReductionIsThatOfTheOperandsAndFitsAByte(Operator operator) {
        int ranks = 20;
        double[] reduced = doubles(ReductionPattern.of(ElementType.DOUBLE, operator, 1, ranks, 0, 1));
        for (int rank = 1; rank < ranks; rank++) {
            double[] term = doubles(ReductionPattern.of(ElementType.DOUBLE, operator, 1, ranks, rank, rank + 1));
            Arrays.setAll(reduced, i -> switch (operator) {
                case SUM -> reduced[i] + term[i];
                case PROD -> reduced[i] * term[i];
                case MAX -> Math.max(reduced[i], term[i]);
                case MIN -> Math.min(reduced[i], term[i]);
            });
        }

        assertThat(doubles(ReductionPattern.of(ElementType.DOUBLE, operator, 1, ranks, 0, ranks)))
                .isEqualTo(reduced);
        assertThat(Arrays.stream(reduced).distinct().count()).isGreaterThan(5);
    }

    private double[] doubles(KnownData data) {
        MessageBuffer array = HostMessageBuffers.array(ElementType.DOUBLE, 500);
        validator.prepare(List.of(new BufferRange(array, 0, 4000, data)), List.of());
        return (double[]) array.handle();
    }

    @Test
    void inPlaceWhatIsNotSentIsStillSpoilt() {
        MessageBuffer both = HostMessageBuffers.array(ElementType.BYTE, 2 * SIZE);
        BufferRange own = new BufferRange(both, 0, SIZE, EXPECTED);
        List<BufferRange> received = List.of(own, new BufferRange(both, SIZE, SIZE, TestPattern.of(7, 2, 3)));
        validator.prepare(received, List.of());
        validator.prepare(List.of(own), received);
        assertThat(validator.countWrong(received, ElementType.BYTE)).isEqualTo(SIZE);
    }

    @Test
    void aGpuWritesAndExpectsTheSameWordsAsTheHost() {
        BufferAllocator allocator = new BufferAllocator(0, 1);
        assumeTrue(allocator.hasGpu(), "this host has no GPU");
        int half = 3 << 20;
        MessageBuffer device = allocator.allocate(BufferKind.DEVICE, ElementType.BYTE, 2 * half);
        for (TestPattern pattern : List.of(
                EXPECTED,
                TestPattern.sum(ElementType.INT, 1, 2, 5),
                TestPattern.sum(ElementType.FLOAT, 1, 0, 3).from(77))) {
            // The whole is left to the GPU, and the halves are small enough for the host.
            List<BufferRange> whole = List.of(new BufferRange(device, 0, 2 * half, pattern));
            List<BufferRange> halves = List.of(
                    new BufferRange(device, 0, half, pattern),
                    new BufferRange(device, half, half, pattern.from(half / 4)));
            validator.prepare(whole, List.of());
            assertThat(validator.countWrong(halves, ElementType.BYTE)).isZero();
            assertThat(validator.countWrong(whole, ElementType.BYTE)).isZero();
            validator.prepare(List.of(), halves.subList(1, 2));
            assertThat(validator.countWrong(whole, ElementType.BYTE)).isEqualTo(half);
            assertThat(validator.countWrong(whole, ElementType.INT)).isEqualTo(half / 4);
        }
        allocator.freeAll();
    }

    @Test
    void theCheckedInPtxIsOfTodaysSource() throws IOException, NoSuchAlgorithmException {
        Path module = Path.of(Files.exists(Path.of("src/main/cuda")) ? "" : "osu-style-bench");
        byte[] source = Files.readAllBytes(module.resolve("src/main/cuda/content.cu"));
        assertThat(Files.readString(module.resolve("src/main/resources/io/rondo/bench/buffer/content.ptx")))
                .as("cuda/src/build/compile-kernels regenerates it")
                .contains(HexFormat.of()
                        .formatHex(MessageDigest.getInstance("SHA-256").digest(source)));
    }

    private long wrongAfter(TestPattern sent, int size, int shift, int delivered) {
        MessageBuffer out = HostMessageBuffers.array(ElementType.BYTE, size + shift);
        MessageBuffer in = HostMessageBuffers.array(ElementType.BYTE, size);
        List<BufferRange> received = List.of(new BufferRange(in, 0, size, EXPECTED));
        validator.prepare(List.of(new BufferRange(out, 0, size + shift, sent)), received);
        System.arraycopy(out.handle(), shift, in.handle(), 0, delivered);
        return validator.countWrong(received, ElementType.BYTE);
    }
}
