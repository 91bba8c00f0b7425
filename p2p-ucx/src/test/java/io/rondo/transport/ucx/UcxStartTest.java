package io.rondo.transport.ucx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.config.Settings;
import io.rondo.diagnostics.RondoException;
import io.rondo.transport.ucx.UcxJob.Wire;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class UcxStartTest {
    @ParameterizedTest
    @ValueSource(strings = {"/nowhere/libucp.so.0", "libm.so.6"})
    void aLibraryThatIsMissingOrIsNotUcxIsNamedWithTheRemedy(String library) {
        Settings settings = Settings.of(Map.of("RONDO_UCX_LIBRARY", library));

        assertThatThrownBy(() -> UcxContext.open(settings, 2, 1, false))
                .isInstanceOf(RondoException.class)
                .hasMessageContainingAll("cannot load UCX", library, "RONDO_UCX_LIBRARY");
        assertThat(UcxTransport.describe(settings)).singleElement().asString().startsWith("not available");
    }

    @Test
    void theDescriptionListsWhatUcxWasAllowed() {
        Wire.TCP.select();

        assertThat(UcxTransport.describe(Settings.of(Map.of())))
                .contains("transports and devices: tcp/lo", "CUDA support: no")
                .anyMatch(line -> line.matches("version: \\d+\\.\\d+.*"));
    }

    @Test
    void wakeUpIsGivenUpOnlyForAnAdapterWithoutEvents() {
        assertThat(UcxContext.lacksEvents(List.of("tcp/eth0", "ud_verbs/rdmap0s6:1", "srd/rdmap0s6:1")))
                .isTrue();
        assertThat(UcxContext.lacksEvents(List.of("tcp/srd0", "rc_mlx5/mlx5_0:1", "sysv/memory")))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "all | ^cma,posix",
                "^ib | ^ib,cma,posix",
                "rc,sm,self | rc,sysv,self",
                "posix,cma,sysv,tcp | sysv,tcp",
                "dc,\\cma,cuda | dc,cuda"
            })
    void containersKeepTheUsersTransportsButForThoseThatCannotCrossThem(String given, String used) {
        assertThat(UcxContext.betweenContainers(given)).isEqualTo(used);
    }

    @Test
    void tcpIsNoSecondRailBesideAnAdapterOrSharedMemory() {
        assertThat(UcxContext.withinAdapters("2", List.of("tcp/eth0", "rc_mlx5/mlx5_0:1", "dc_mlx5/mlx5_0:1"), false))
                .isEqualTo("1");
        assertThat(UcxContext.withinAdapters("2", List.of("tcp/eth0", "tcp/lo", "sysv/memory"), true))
                .isEqualTo("1");
        assertThat(UcxContext.withinAdapters("2", List.of("tcp/eth0", "tcp/eth1"), true))
                .isEqualTo("2");
    }

    @Test
    void theRegistrationCacheLeavesHalfOfLockableMemory() {
        assertThat(UcxRegistrar.limitUnder("Max locked memory         8388608       unlimited      bytes"))
                .isEqualTo(4 << 20);
        assertThat(UcxRegistrar.limitUnder("Max locked memory         unlimited     unlimited      bytes"))
                .isEqualTo(16L << 30);
    }

    @Test
    void aThresholdInOurSpellingNeverReachesUcx() {
        assertThat(UcxContext.environmentChanges(Map.of("UCX_RNDV_THRESH", "8KiB")))
                .containsEntry("UCX_RNDV_THRESH", "1k");
    }

    @Test
    void theMemoryHooksAndTheirCacheAreOffUnlessTheUserTurnsThemOn() {
        assertThat(UcxContext.environmentChanges(Map.of()))
                .containsEntry("UCX_MEM_EVENTS", "n")
                .containsEntry("UCX_MEMTYPE_CACHE", "n");
        assertThat(UcxContext.environmentChanges(Map.of("UCX_MEM_EVENTS", "y")))
                .doesNotContainKeys("UCX_MEM_EVENTS", "UCX_MEMTYPE_CACHE");
    }

    @Test
    void framesGetAsManyRailsAsRendezvousUnlessTheUserSaysOtherwise() {
        assertThat(UcxContext.environmentChanges(Map.of())).containsEntry("UCX_MAX_EAGER_RAILS", "2");
        assertThat(UcxContext.environmentChanges(Map.of("UCX_MAX_RNDV_RAILS", "1")))
                .containsEntry("UCX_MAX_EAGER_RAILS", "1");
        assertThat(UcxContext.environmentChanges(Map.of("UCX_MAX_RNDV_LANES", "4")))
                .containsEntry("UCX_MAX_EAGER_RAILS", "4");
        assertThat(UcxContext.environmentChanges(Map.of("UCX_MAX_EAGER_RAILS", "1")))
                .doesNotContainKey("UCX_MAX_EAGER_RAILS");
        assertThat(UcxContext.environmentChanges(Map.of("UCX_MAX_EAGER_LANES", "1")))
                .doesNotContainKey("UCX_MAX_EAGER_RAILS");
    }
}
