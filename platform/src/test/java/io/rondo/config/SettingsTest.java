package io.rondo.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.diagnostics.RondoException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    private static final Setting<Long> SIZE =
            new Setting<>("rndv.thresh", Syntax.bytes(0, ByteSize.INFINITE), "1", "A size.", "UCX_RNDV_THRESH");
    private static final Settings.Value IN_FILE =
            new Settings.Value("2", new Origin(Origin.Source.TUNING_FILE, "my.properties:3"));

    @Test
    void theStrongestPlaceWins() {
        Map<String, String> properties = new HashMap<>();
        Map<String, String> environment = new HashMap<>();
        Map<String, Settings.Value> tuning = new HashMap<>();
        Supplier<Long> value = () -> new Settings(properties, environment, tuning).get(SIZE);
        assertThat(value.get()).isEqualTo(1);
        tuning.put("rndv.thresh", IN_FILE);
        assertThat(value.get()).isEqualTo(2);
        environment.put("UCX_RNDV_THRESH", "3");
        assertThat(value.get()).isEqualTo(3);
        environment.put("RONDO_RNDV_THRESH", " 4 ");
        assertThat(value.get()).isEqualTo(4);
        properties.put("rondo.rndv.thresh", "5");
        assertThat(value.get()).isEqualTo(5);
    }

    @Test
    void aBadValueNamesItsPlaceAndWhatIsAccepted() {
        assertThatThrownBy(() -> Settings.of(Map.of("UCX_RNDV_THRESH", "lots")).check(List.of(SIZE)))
                .isInstanceOf(RondoException.class)
                .hasMessageContainingAll("UCX_RNDV_THRESH", "\"lots\"", "64KiB");
    }

    @Test
    void anUnknownNameIsAnsweredWithTheNearest() {
        Setting<Boolean> other = new Setting<>("stats", Syntax.FLAG, "0", "A flag.");
        assertThat(Settings.of(Map.of("RONDO_RNDV_TRESH", "1", "PATH", "/bin")).check(List.of(other, SIZE)))
                .singleElement()
                .asString()
                .contains("RONDO_RNDV_TRESH", "did you mean RONDO_RNDV_THRESH?");
    }

    @Test
    void aNearMissOfAUcxVariableGetsANoticeAndUcxsOwnNamesNone() {
        Map<String, String> environment = Map.of(
                "UCX_RNDV_THRESHOLD",
                "1",
                "UCX_RNDV_SCHEME",
                "1",
                "UCX_TM_THRESH",
                "1",
                "UCX_RNDV_THRESH_FALLBACK",
                "1");
        Map<String, String> properties = Map.of("UCX_RNDV_THRESH", "1", "RONDO_RNDV_THRESH", "1");

        assertThat(new Settings(properties, environment, Map.of()).check(List.of(SIZE)))
                .map(warning -> warning.replaceFirst(" is .* mean", ""))
                .containsExactlyInAnyOrder(
                        "UCX_RNDV_THRESHOLD UCX_RNDV_THRESH?",
                        "-DUCX_RNDV_THRESH -Drondo.rndv.thresh?",
                        "-DRONDO_RNDV_THRESH -Drondo.rndv.thresh?");
    }

    @ParameterizedTest
    @CsvSource({"0,0", "8192,8192", "8k,8192", "8K,8192", "8 KiB,8192", "8kb,8192", "3b,3", "2g,2147483648"})
    void sizesReadAsPeopleWriteThem(String text, long bytes) {
        assertThat(ByteSize.parse(text)).isEqualTo(bytes);
        assertThat(ByteSize.parse(ByteSize.format(bytes))).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-1", "1.5m", "k", "8x", "8 k b", "99999999999999999999", "9000000000t"})
    void otherTextIsNoSize(String text) {
        assertThatThrownBy(() -> ByteSize.parse(text)).isInstanceOf(IllegalArgumentException.class);
    }
}
