package io.rondo.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TuningFileTest {
    private static final Setting<Long> SIZE = new Setting<>("some_ring.size", Syntax.bytes(0, 1 << 20), "1", "");
    private static final List<Setting<?>> KNOWN = List.of(SIZE);

    private Path file = Path.of("");

    @BeforeEach
    void nameFile(@TempDir Path directory) {
        file = directory.resolve("t.properties");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "some_ring.size=8k",
                "\uFEFFversion = 1\r\n\r\n  Some_Ring.SIZE\t=\t8K  \r\n",
                "# a comment \\\rsome_ring.size: 8 KiB # another\r",
                "! a comment\nexport RONDO_SOME_RING_SIZE=\"8192\"\n",
                "rondo.some-ring.size\u00A0=\u00A08\u00A0kB",
                "some_ring.size = \\\n    8k\\",
                "some_ring.size = 8k\nsome_ring.size = 8k",
            })
    void readsAlikeHoweverItWasTyped(String text) throws IOException {
        assertThat(read(text, UTF_8).get(SIZE)).isEqualTo(8192);
    }

    @Test
    void readsAlikeHoweverItWasEncoded() throws IOException {
        assertThat(read("\uFEFFsome_ring.size=8k\r\n", UTF_16LE).get(SIZE)).isEqualTo(8192);
        assertThat(read("# Größe\nsome_ring.size=8k\n", ISO_8859_1).get(SIZE)).isEqualTo(8192);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            some_ring.size 8k         | expected name = value, but found "some_ring.size 8k"
            some_ring.size =          | some_ring.size has no value
            some_ring.size = 8x       | some_ring.size is "8x"; expected a size from 0 to 1m
            other = 2                 | other was already given another value at
            version = 2               | the file has format version 2, and this Rondo reads version 1
            version = one             | version is "one"; expected 1
            """)
    void aMistakeIsToldWithFileLineAndCause(String line, String cause) {
        assertThatThrownBy(() -> read("other = \\\n1\n\n" + line, UTF_8).check(KNOWN))
                .hasMessageStartingWith(file + ":4: " + cause);
    }

    @Test
    void anUnknownKeyGetsAWarningWithItsLine() throws IOException {
        assertThat(read("version = 1\nsome_ring.sise = 8k", UTF_8).check(KNOWN))
                .containsExactly(
                        file + ":2: some_ring.sise is not a setting and is ignored; did you mean some_ring.size?");
    }

    @Test
    void aMissingFileAndAHugeOneAreRefusedByName() {
        assertThatThrownBy(() -> TuningFile.read(file.toString(), KNOWN))
                .hasMessageStartingWith("cannot read the tuning file " + file);
        assertThatThrownBy(() -> read("#".repeat(1_000_001), UTF_8))
                .hasMessageContaining(file + " is larger than 1 MB");
    }

    private Settings read(String text, Charset charset) throws IOException {
        Files.writeString(file, text, charset);
        return Settings.of(Map.of()).withTuning(TuningFile.read(file.toString(), KNOWN));
    }
}
