package io.rondo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class VisibleGpusTest {
    @Test
    void aRanksGpuComesFirstAndTheOthersStayVisible() {
        assertThat(VisibleGpus.startingWith(2, 4, null)).isEqualTo("2,3,0,1");
    }

    @Test
    void aListThatTheSchedulerGaveIsOnlyReorderedAndEndsWhereCudaStoppedReadingIt() {
        assertThat(VisibleGpus.startingWith(1, 2, "GPU-b7,5,-1,6")).isEqualTo("5,GPU-b7");
    }
}
