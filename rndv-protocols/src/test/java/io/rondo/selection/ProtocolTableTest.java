package io.rondo.selection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.config.ByteSize;
import io.rondo.config.Origin;
import io.rondo.config.Settings;
import io.rondo.memory.MemoryKind;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProtocolTableTest {
    private static Route route(PeerClass peers, MemoryPair pair, String... namesAndValues) {
        Map<String, String> environment = new HashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            environment.put(namesAndValues[i], namesAndValues[i + 1]);
        }
        return new ProtocolTable(Settings.of(environment)).route(peers, pair);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"RONDO_RNDV_THRESH", "UCX_RNDV_THRESH", "RONDO_RNDV_THRESH_SHM", "RONDO_RNDV_THRESH_SHM_HH"})
    void eachVariableMovesTheSwitch(String variable) {
        Route route = route(PeerClass.SHM, MemoryPair.HH, variable, "1k");
        assertThat(route.protocolAt(1023)).isEqualTo(Protocol.EAGER);
        assertThat(route.protocolAt(1024)).isNotEqualTo(Protocol.EAGER);
        assertThat(route.thresholdOrigin().place()).isEqualTo(variable);
    }

    @Test
    void theNarrowestFormOfOnePlaceWinsAndLeavesTheRestAlone() {
        String[] given = {"RONDO_RNDV_THRESH", "1", "RONDO_RNDV_THRESH_SHM", "2", "RONDO_RNDV_THRESH_SHM_DH", "3"};
        assertThat(route(PeerClass.UCX_OTHER_NODE, MemoryPair.DH, given).threshold())
                .isEqualTo(1);
        assertThat(route(PeerClass.SHM, MemoryPair.HD, given).threshold()).isEqualTo(2);
        assertThat(route(PeerClass.SHM, MemoryPair.DH, given).threshold()).isEqualTo(3);
    }

    @Test
    void arraysHaveARowOfTheirOwnThatGeneralSettingsStillReach() {
        assertThat(MemoryPair.of(MemoryKind.HEAP, false)).isEqualTo(MemoryPair.AH);
        assertThat(MemoryPair.of(MemoryKind.HEAP, true)).isEqualTo(MemoryPair.HD);
        String[] given = {"RONDO_RNDV_THRESH", "1", "RONDO_RNDV_THRESH_SHM_HH", "2"};
        assertThat(route(PeerClass.SHM, MemoryPair.AH, given).threshold()).isEqualTo(1);
    }

    @Test
    void aGeneralVariableOverridesANarrowEntryOfATuningFile() {
        Settings.Value entry = new Settings.Value("2", new Origin(Origin.Source.TUNING_FILE, "file:1"));
        Settings settings = new Settings(Map.of(), Map.of("UCX_RNDV_THRESH", "1"), Map.of("rndv.thresh.shm.hh", entry));
        assertThat(new ProtocolTable(settings)
                        .route(PeerClass.SHM, MemoryPair.HH)
                        .threshold())
                .isEqualTo(1);
    }

    @Test
    void intraAndInterFollowTheNodeAndNotTheTransport() {
        String[] given = {"RONDO_RNDV_THRESH", "intra:8k, inter:inf"};
        assertThat(route(PeerClass.UCX_SAME_NODE, MemoryPair.HH, given).threshold())
                .isEqualTo(8192);
        assertThat(route(PeerClass.UCX_OTHER_NODE, MemoryPair.HH, given).threshold())
                .isEqualTo(Long.MAX_VALUE);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"-1 | inf | inf", "8k,inter:-1 | 8k | inf", "intra:+8,2k | 8 | 2k"})
    void thresholdsAreReadAsUcxReadsThem(String text, String intra, String inter) {
        assertThat(route(PeerClass.SHM, MemoryPair.HH, "UCX_RNDV_THRESH", text).threshold())
                .isEqualTo(ByteSize.parse(intra));
        assertThat(route(PeerClass.UCX_OTHER_NODE, MemoryPair.HH, "UCX_RNDV_THRESH", text)
                        .threshold())
                .isEqualTo(ByteSize.parse(inter));
    }

    @ParameterizedTest
    @CsvSource({
        "RONDO_RNDV_THRESH_UCX, 8k, auto, 1",
        "RONDO_RNDV_THRESH_SHM, 8k, auto, 0",
        "RONDO_RNDV_SCHEME_SHM_AH, get, auto, 1",
        "RONDO_RNDV_SCHEME, get, inf, 1",
        "RONDO_RNDV_SCHEME, get, 1k, 0"
    })
    void aSettingThatGovernsNoMessageOfTheJobGetsANotice(String variable, String value, String threshold, int notices) {
        Settings settings = Settings.of(Map.of(variable, value, "UCX_RNDV_THRESH", threshold));

        assertThat(new ProtocolTable(settings).unusedSettings(settings, Set.of(PeerClass.SELF, PeerClass.SHM)))
                .hasSize(notices)
                .allMatch(notice -> notice.startsWith(variable + " applies to no message"));
    }

    @Test
    void schemesChangeAtTheirSizes() {
        Schemes schemes = route(PeerClass.SHM, MemoryPair.HH, "RONDO_RNDV_SCHEME", "pipeline,1m:GET")
                .schemes();
        assertThat(schemes.at((1 << 20) - 1)).isEqualTo(Protocol.PIPELINE);
        assertThat(schemes.at(1 << 20)).isEqualTo(Protocol.GET);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '=',
            value = {
                "RONDO_RNDV_THRESH=1.5m",
                "RONDO_RNDV_THRESH=-5",
                "RONDO_RNDV_THRESH=intra:1,intra:2",
                "RONDO_RNDV_THRESH=near:1",
                "RONDO_RNDV_THRESH=65,536",
                "RONDO_RNDV_SCHEME=eager",
                "RONDO_RNDV_SCHEME=1k:get",
                "RONDO_RNDV_SCHEME=get,2k:put,1k:get"
            })
    void malformedValuesAreNamed(String variable, String value) {
        assertThatThrownBy(() -> route(PeerClass.SHM, MemoryPair.HH, variable, value))
                .hasMessageContainingAll(variable, value, "expected");
    }
}
