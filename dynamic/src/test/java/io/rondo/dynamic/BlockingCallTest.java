package io.rondo.dynamic;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.config.Settings;
import io.rondo.progress.ProgressEngine;
import io.rondo.progress.Supervisor;
import io.rondo.transport.Doorbell;
import org.junit.jupiter.api.Test;

class BlockingCallTest {
    /** A rank with several threads stops spinning, and can no longer tell that a wait is hopeless. */
    @Test
    void itsThreadDoesNotCountAsOneOfTheProgram() {
        try (Doorbell doorbell = Doorbell.create()) {
            ProgressEngine progress = new ProgressEngine(Settings.ofProcess(), doorbell, new Unconcerned(), false);
            progress.enter();
            try {
                assertThat(BlockingCall.run(progress, "a test", "a sum", () -> 1 + 2))
                        .isEqualTo(3);
                assertThat(progress.hasOneUser()).isTrue();
            } finally {
                progress.exit();
            }
        }
    }

    private static final class Unconcerned implements Supervisor {
        @Override
        public int rank() {
            return 0;
        }

        @Override
        public void fail(Throwable cause) {}

        @Override
        public long activity() {
            return 0;
        }

        @Override
        public void stall(String wait, boolean abort) {}
    }
}
