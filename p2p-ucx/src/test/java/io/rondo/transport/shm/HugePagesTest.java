package io.rondo.transport.shm;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class HugePagesTest {
    private static final long MIB = 1 << 20;

    private final List<Long> collapsed = new ArrayList<>();
    private final HugePages pages = new HugePages(collapsed::add);

    @Test
    void aRegionIsCollapsedOnceSixteenMibibytesOfItWereCopied() {
        // One mebibyte of the first region, and all of the second.
        copy(7, 101 * MIB, 3 * MIB);
        assertThat(collapsed).isEmpty();
        copy(1, 101 * MIB, 3 * MIB);
        assertThat(collapsed).containsExactly(102 * MIB);
        copy(500, 101 * MIB, 3 * MIB);
        assertThat(collapsed).containsExactly(102 * MIB, 100 * MIB);
    }

    @Test
    void memoryThatIsCopiedOnceIsLeftAlone() {
        copy(1, 100 * MIB, 50_000 * MIB);
        assertThat(collapsed).isEmpty();
    }

    @Test
    void oneMessagePaysForTwoRegionsAtMost() {
        copy(8, 100 * MIB, 1000 * MIB);
        assertThat(collapsed).hasSize(2);
        copy(249, 100 * MIB, 1000 * MIB);
        assertThat(collapsed).hasSize(500).doesNotHaveDuplicates();
    }

    private void copy(int times, long address, long bytes) {
        for (int i = 0; i < times; i++) {
            pages.noteCopy(address, bytes);
        }
    }
}
