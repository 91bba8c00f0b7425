package io.rondo.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class SettingsPageTest {
    @Test
    void theManualIsCurrent() throws IOException {
        Path page = Path.of(Files.isDirectory(Path.of("docs")) ? "docs" : "../docs", "settings.md");

        assertThat(Files.readString(page))
                .withFailMessage("docs/settings.md is out of date; build with -Dquick and run:%n"
                        + "  mpirun-scripts/target/rondo/bin/rondo info --settings > docs/settings.md")
                .isEqualTo(SettingsPage.text());
    }

    @Test
    void narrowFormsAreFoldedIntoTheirSetting() {
        assertThat(SettingsPage.text().lines().filter(line -> line.startsWith("| `RONDO_RNDV_THRESH")))
                .singleElement()
                .asString()
                .contains("narrow forms", "UCX_RNDV_THRESH");
    }
}
