package io.rondo.transport.shm;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PaceTest {
    private static final long BYTES = 1_000_000;
    private static final long SLOW_NANOS = 330_000;
    private static final long FAST_NANOS = 80_000;

    private final Pace pace = new Pace(2);

    @Test
    void aFastCopyNowAndThenMeansThatSomethingElseSlowedTheOthers() {
        for (int i = 0; i < 100; i++) {
            pace.record(BYTES, i % 10 == 0 ? FAST_NANOS : SLOW_NANOS);
            assertThat(pace.rests()).isFalse();
        }
    }

    @Test
    void slowCopiesGiveWayToFramesUntilATrialIsFast() {
        for (int i = 0; i < 16; i++) {
            pace.record(BYTES, SLOW_NANOS);
        }
        assertThat(messagesOfRest()).isEqualTo(64);
        pace.record(BYTES, SLOW_NANOS);
        assertThat(messagesOfRest()).isEqualTo(64);
        pace.record(BYTES, FAST_NANOS);
        assertThat(messagesOfRest()).isZero();
    }

    @Test
    void amongManyRanksSlowCopiesAreNoReasonForFrames() {
        Pace amongMany = new Pace(16);
        for (int i = 0; i < 100; i++) {
            amongMany.record(BYTES, SLOW_NANOS);
            assertThat(amongMany.rests()).isFalse();
        }
    }

    private int messagesOfRest() {
        int messages = 0;
        while (pace.rests()) {
            messages++;
        }
        return messages;
    }
}
