package io.rondo.transport.ucx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.rondo.os.Linux;
import io.rondo.transport.Pollable;
import io.rondo.transport.ucx.UcxJob.Frame;
import io.rondo.transport.ucx.UcxJob.Wire;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class UcxFramesTest {
    private static final long SEED = 20;

    @ParameterizedTest
    @EnumSource
    void framesOfEverySizeArriveWholeAlignedAndInEachSendersOrder(Wire wire) {
        Random random = new Random(SEED);
        try (UcxJob job = new UcxJob(wire, 3)) {
            int largest = job.link(0, 2).maxFrameBytes();
            List<List<byte[]>> sent = List.of(new ArrayList<>(), new ArrayList<>());
            for (int i = 0; i < 600; i++) {
                int sender = random.nextInt(2);
                byte[] bytes = new byte[i < 2 ? i * largest : random.nextInt(1 + (largest >> random.nextInt(16)))];
                random.nextBytes(bytes);
                job.pollUntil(() -> job.trySend(sender, 2, bytes));
                sent.get(sender).add(bytes);
            }
            job.pollUntil(() -> job.received(2).size() == 600);

            int[] next = new int[2];
            for (Frame frame : job.received(2)) {
                byte[] expected = sent.get(frame.sender()).get(next[frame.sender()]++);
                assertThat(Arrays.mismatch(frame.bytes(), expected))
                        .as("seed %d", SEED)
                        .isEqualTo(-1);
                assertThat(frame.address() % Long.BYTES).isZero();
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aPeerThatDoesNotReceiveHoldsUpOnlyItsOwnLink(Wire wire) {
        try (UcxJob job = new UcxJob(wire, 3)) {
            byte[] large = new byte[job.link(0, 1).maxFrameBytes()];
            int accepted = fill(job, large);
            assertThat(job.transport(0).isFlushed()).isFalse();

            for (int i = 0; i < 100; i++) {
                job.pollUntil(() -> job.trySend(0, 2, large), 0, 2);
            }
            job.pollUntil(() -> job.received(2).size() == 100, 0, 2);

            job.pollUntil(
                    () -> job.received(1).size() == accepted && job.transport(0).isFlushed());
            assertThat(job.trySend(0, 1, large)).isTrue();
        }
    }

    @ParameterizedTest
    @EnumSource
    void framesArriveWithoutFurtherPollsOnceTheSenderIsFlushed(Wire wire) {
        try (UcxJob job = new UcxJob(wire, 2)) {
            int accepted = fill(job, new byte[job.link(0, 1).maxFrameBytes()]);
            job.pollUntil(job.transport(0)::isFlushed);

            job.pollUntil(() -> job.received(1).size() >= accepted, 1);

            assertThat(job.received(1)).hasSize(accepted);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFrameEndsTheReceiversSleep(Wire wire) {
        try (UcxJob job = new UcxJob(wire, 2)) {
            job.trySend(0, 1, new byte[1]);
            job.pollUntil(() -> job.received(1).size() == 1);
            int[] descriptor = new int[1];
            job.pollUntil(() -> {
                descriptor[0] = job.transport(1).prepareToSleep();
                return descriptor[0] != Pollable.STAY_AWAKE && Linux.awaitReadable(descriptor, 1, 20_000_000) == 0;
            });

            job.trySend(0, 1, new byte[1]);

            assertThat(Linux.awaitReadable(descriptor, 1, TimeUnit.SECONDS.toNanos(30)))
                    .isEqualTo(1);
        }
    }

    @Test
    void aSenderThatWasRefusedMaySleepUntilThereIsRoom() {
        try (UcxJob job = new UcxJob(Wire.TCP, 2)) {
            job.trySend(0, 1, new byte[1]);
            job.pollUntil(() -> job.received(1).size() == 1);
            byte[] large = new byte[job.link(0, 1).maxFrameBytes()];
            int[] descriptor = new int[1];
            do {
                fill(job, large);
                descriptor[0] = job.transport(0).prepareToSleep();
            } while (descriptor[0] == Pollable.STAY_AWAKE || Linux.awaitReadable(descriptor, 1, 50_000_000) > 0);

            job.pollUntil(() -> Linux.awaitReadable(descriptor, 1, 0) == 1, 1);

            job.pollUntil(() -> job.transport(0).isFlushed());
            assertThat(job.trySend(0, 1, large)).isTrue();
        }
    }

    @Test
    void anOversizedFrameIsRefused() {
        try (UcxJob job = new UcxJob(Wire.SHARED_MEMORY, 2)) {
            int tooMany = job.link(0, 1).maxFrameBytes() + 1;
            assertThatIllegalArgumentException().isThrownBy(() -> job.link(0, 1).claim(tooMany));
        }
    }

    /** Sends from rank 0 to rank 1, which is not polled, until the link refuses. */
    private static int fill(UcxJob job, byte[] frame) {
        int accepted = 0;
        while (job.trySend(0, 1, frame)) {
            accepted++;
            job.poll(0);
        }
        job.poll(0);
        return accepted;
    }
}
