package io.rondo.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class UnwindingTest {
    private final List<Boolean> answers = new ArrayList<>();

    /** Notes what its caller looks like. */
    private final class Resource implements AutoCloseable {
        @Override
        public void close() {
            answers.add(Unwinding.willRethrow(StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                    .walk(frames -> frames.skip(1).findFirst().orElseThrow())));
        }

        void failIf(boolean fails) {
            if (fails) {
                throw new IllegalStateException();
            }
        }
    }

    @Test
    void aCloseIsUnwindingOnlyIfItsBlockHasThrown() {
        for (Consumer<Boolean> form :
                List.<Consumer<Boolean>>of(this::twoResources, this::longFinally, this::rethrows)) {
            form.accept(false);
            assertThat(answers).containsOnly(false);
            answers.clear();
            assertThatThrownBy(() -> form.accept(true)).isInstanceOf(IllegalStateException.class);
            assertThat(answers).containsOnly(true);
            answers.clear();
        }
    }

    @Test
    void aHandlerThatHasEndedDoesNotCountThoughItsVariableIsThrownLater() {
        try {
            new Resource().failIf(true);
        } catch (IllegalStateException e) {
            new Resource().close();
        }
        RuntimeException later = answers.isEmpty() ? new IllegalStateException() : null;
        new Resource().close();
        if (later != null) {
            throw later;
        }
        assertThat(answers).containsExactly(false, false);
    }

    @Test
    void aGarbledClassFileGetsAnAnswer() throws IOException {
        byte[] valid;
        try (InputStream in = getClass().getResourceAsStream("UnwindingTest.class")) {
            valid = in.readAllBytes();
        }
        Random random = new Random(1);
        for (int trial = 0; trial < 3000; trial++) {
            byte[] garbled = valid.clone();
            for (int flips = trial % 8; flips >= 0; flips--) {
                garbled[random.nextInt(garbled.length)] = (byte) random.nextInt(256);
            }
            answers.add(Unwinding.willRethrow(garbled, "longFinally(Z)V", random.nextInt(400)));
        }
        assertThat(answers).contains(true, false);
    }

    private void twoResources(boolean fails) {
        try (Resource first = new Resource()) {
            first.failIf(false);
        } finally {
            answers.clear();
        }
        try (Resource outer = new Resource();
                Resource inner = new Resource()) {
            outer.failIf(false);
            inner.failIf(fails);
        }
    }

    /** It has each instruction whose length varies. */
    private void longFinally(boolean fails) {
        Resource resource = new Resource();
        int number = answers.size();
        try {
            resource.failIf(fails);
        } finally {
            number += switch (number) {
                case 1, 2, 3 -> 0x4e;
                default -> 0x3a03;
            };
            number += 1000;
            resource.close();
            number += switch (number) {
                case 10, 1_000_000 -> (int) (number * 1e10);
                default -> 0;
            };
            resource.failIf(number < 0);
        }
    }

    private void rethrows(boolean fails) {
        Resource resource = new Resource();
        try {
            resource.failIf(fails);
        } catch (IllegalStateException e) {
            resource.close();
            throw e;
        }
        resource.close();
    }
}
