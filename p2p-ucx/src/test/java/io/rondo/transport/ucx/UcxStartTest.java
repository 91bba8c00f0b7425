package io.rondo.transport.ucx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.config.Settings;
import io.rondo.diagnostics.RondoException;
import io.rondo.transport.ucx.UcxJob.Wire;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class UcxStartTest {
    @ParameterizedTest
    @ValueSource(strings = {"/nowhere/libucp.so.0", "libm.so.6"})
    void aLibraryThatIsMissingOrIsNotUcxIsNamedWithTheRemedy(String library) {
        Settings settings = Settings.of(Map.of("RONDO_UCX_LIBRARY", library));

        assertThatThrownBy(() -> UcxContext.open(settings, 2, 1))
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
