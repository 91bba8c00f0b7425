package io.rondo.progress;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.protocol.TestCluster;
import io.rondo.transport.Pollable;
import org.junit.jupiter.api.Test;

class ProgressEngineTest {
    @Test
    void aPollerDoesNotSleepAfterAnotherThreadHasEndedItsOperation() {
        TestCluster.of(1)
                .setting("RONDO_WAIT_SPIN", "0")
                .setting("RONDO_WAIT_YIELD", "0")
                .run((job, p2p) -> {
                    ProgressEngine progress = p2p.progress;
                    BusyUntilDone operation = new BusyUntilDone();
                    Thread other = new Thread(() -> {
                        progress.enter();
                        operation.complete();
                        progress.exit();
                    });
                    progress.add(operation);
                    other.start();
                    progress.await(operation, "a test");
                    progress.remove(operation);

                    assertThat(operation.slept).isFalse();
                });
    }

    /** Keeps the poller awake, so that the other thread gets the lock only by being let in. */
    private static final class BusyUntilDone extends Operation implements Pollable {
        boolean slept;

        @Override
        public boolean poll() {
            return !isDone();
        }

        @Override
        public int prepareToSleep() {
            slept = true;
            return STAY_AWAKE;
        }

        @Override
        public String describe() {
            return "another thread";
        }
    }
}
