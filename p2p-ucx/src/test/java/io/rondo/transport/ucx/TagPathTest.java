package io.rondo.transport.ucx;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Completion;
import io.rondo.memory.Memory;
import io.rondo.transport.ZeroCopyPath;
import io.rondo.transport.ZeroCopyPath.Registration;
import io.rondo.transport.ucx.UcxJob.Wire;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TagPathTest {
    private static final long SEED = 21;
    private static final int[] SIZES = {1, 1000, 1025, 70_000, 3 << 20};

    private final Random random = new Random(SEED);
    private final AtomicInteger completions = new AtomicInteger();
    private final Completion count = completions::incrementAndGet;

    private record Copy(int from, int to, boolean put, Memory source, Memory target, Registration exposure) {}

    @ParameterizedTest
    @EnumSource
    void getsAndPutsAmongAllRanksReachTheirOwnBuffersInAnyOrder(Wire wire) {
        try (UcxJob job = new UcxJob(wire, 3)) {
            List<Copy> copies = new ArrayList<>();
            for (int size : SIZES) {
                for (int[] pair : new int[][] {{0, 1}, {1, 0}, {2, 1}}) {
                    copies.add(expose(job, pair[0], pair[1], size, false));
                    copies.add(expose(job, pair[0], pair[1], size, true));
                }
            }
            Collections.shuffle(copies, random);
            for (Copy copy : copies) {
                byte[] key = copy.exposure().key();
                boolean started = copy.put()
                        ? path(job, copy.from(), copy.to()).copy(key, copy.source(), true, count)
                        : path(job, copy.to(), copy.from()).copy(key, copy.target(), false, count);
                assertThat(started).isTrue();
            }
            job.pollUntil(() -> completions.get() == copies.size());
            copies.forEach(copy -> copy.exposure().close(true, count));
            job.pollUntil(() -> completions.get() == 2 * copies.size());

            for (Copy copy : copies) {
                assertThat(Arrays.mismatch(UcxJob.contents(copy.target()), UcxJob.contents(copy.source())))
                        .as("seed %d", SEED)
                        .isEqualTo(-1);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aDeclinedSpanIsGivenBackUntouched(Wire wire) {
        try (UcxJob job = new UcxJob(wire, 2)) {
            for (int size : SIZES) {
                for (boolean writable : new boolean[] {false, true}) {
                    Memory span = randomSpan(size);
                    byte[] before = UcxJob.contents(span);
                    Registration exposure = requireNonNull(path(job, 0, 1).expose(span, writable));
                    completions.set(0);
                    // A frame behind it makes sure that the send has arrived, so declining it ends at once.
                    job.trySend(0, 1, new byte[1]);
                    job.pollUntil(() -> !job.received(1).isEmpty());
                    job.received(1).clear();

                    path(job, 1, 0).decline(exposure.key());
                    exposure.close(false, count);

                    job.pollUntil(() -> completions.get() == 1);
                    assertThat(Arrays.mismatch(UcxJob.contents(span), before)).isEqualTo(-1);
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void exposedBytesStayWithTheSenderUntilTheyAreAskedFor(Wire wire) {
        try (UcxJob job = new UcxJob(wire, 2)) {
            Copy copy = expose(job, 0, 1, 4096, false);
            job.trySend(0, 1, new byte[1]);
            job.pollUntil(() -> job.received(1).size() == 1);
            copy.source().putLong(8, 42);

            path(job, 1, 0).copy(copy.exposure().key(), copy.target(), false, count);
            copy.exposure().close(true, count);
            job.pollUntil(() -> completions.get() == 2);

            assertThat(copy.target().getLong(8)).isEqualTo(42);
        }
    }

    @Test
    void arraysPartsAndMalformedKeysAreRefused() {
        try (UcxJob job = new UcxJob(Wire.SHARED_MEMORY, 2)) {
            ZeroCopyPath path = path(job, 1, 0);
            Memory array = Memory.of(new byte[64]);
            byte[] key = expose(job, 0, 1, 64, false).exposure().key();

            assertThat(path.expose(array, true)).isNull();
            assertThat(path.copy(key, array, false, count)).isFalse();
            assertThat(path.copy(key, randomSpan(32), false, count)).isFalse();
            assertThatThrownBy(() -> path.copy(key, randomSpan(64), true, count))
                    .isInstanceOf(RondoException.class)
                    .hasMessageContaining("wrong direction");
            assertThatThrownBy(() -> path.decline(new byte[3]))
                    .isInstanceOf(RondoException.class)
                    .hasMessageContaining("3 bytes");

            assertThat(path.copy(key, randomSpan(64), false, count)).isTrue();
            job.pollUntil(() -> completions.get() == 1);
        }
    }

    private Copy expose(UcxJob job, int from, int to, int size, boolean put) {
        Memory source = randomSpan(size);
        Memory target = randomSpan(size);
        Registration exposure = put
                ? path(job, to, from).expose(target, true)
                : path(job, from, to).expose(source, false);
        return new Copy(from, to, put, source, target, requireNonNull(exposure));
    }

    private static ZeroCopyPath path(UcxJob job, int rank, int peer) {
        return requireNonNull(job.link(rank, peer).zeroCopyPath());
    }

    private Memory randomSpan(int size) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        return Memory.of(ByteBuffer.allocateDirect(size).put(bytes));
    }
}
