package io.rondo.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.config.Settings;
import io.rondo.selection.PeerClass;
import io.rondo.selection.ProtocolTable;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SelectionRowsTest {
    @Test
    void gpusWithoutNvlinkHaveARowOfTheirOwnUnlessTheUserHasChosenAScheme() {
        assertThat(rowsWithoutNvlink(PeerClass.SHM, Map.of()))
                .singleElement()
                .asString()
                .matches(" *two GPUs, no NVLink .* put +default");
        assertThat(rowsWithoutNvlink(PeerClass.SHM, Map.of("RONDO_RNDV_SCHEME", "get")))
                .isEmpty();
        assertThat(rowsWithoutNvlink(PeerClass.UCX_OTHER_NODE, Map.of())).isEmpty();
    }

    private static List<String> rowsWithoutNvlink(PeerClass peers, Map<String, String> variables) {
        return SelectionRows.protocols(new ProtocolTable(Settings.of(variables)), peers, true).stream()
                .filter(row -> row.contains("NVLink"))
                .toList();
    }
}
