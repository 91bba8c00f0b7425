package io.rondo.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.report.BenchmarkRun.Point;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Document;

class ReportTest {
    private static final String HOSTILE = "<script>\"%s&\u001b";

    @TempDir
    Path directory;

    @Test
    void aDipIsCalledOutWithTheSwitchThatCausedIt() throws IOException {
        String file =
                save("a.json", "MB/s", "1k", point(512, 100, "eager"), point(1024, 40, "get"), point(2048, 38, "get"));
        assertThat(Files.readString(report("page.html", file)))
                .containsOnlyOnce("dip at")
                .contains("dip at 1 KiB.</b> Throughput is 60% below that at 512 B, where eager gives way to get.");
    }

    @Test
    void aLatencyDipsOnlyWhenItMoreThanDoubles() throws IOException {
        String file = save("a.json", "us", "1k", point(0, 1, ""), point(8, 1, ""), point(16, 2, ""), point(32, 8, ""));
        assertThat(Files.readString(report("page.html", file)))
                .containsOnlyOnce("dip at")
                .contains("dip at 32 B");
    }

    @Test
    void textFromAnInputStaysText() throws Exception {
        String file = save("<script>.json", HOSTILE, HOSTILE, point(1, 9, "eager"), point(2, 99, HOSTILE));
        assertThat(Files.readString(report("page.html", file)))
                .doesNotContain("<script")
                .contains("&lt;script&gt;");
        Document image = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(report("plot.svg", file).toFile());
        assertThat(image.getElementsByTagName("script").getLength()).isZero();
        assertThat(image.getDocumentElement().getTextContent()).contains("<script>\"%s&?");
    }

    @Test
    void anInputIsNeverOverwritten() throws IOException {
        String file = save("a.json", "us", "1k", point(8, 1, ""));
        assertThatThrownBy(() -> report("a.json", file)).hasMessageContaining("one of the inputs");
    }

    @ParameterizedTest
    @CsvSource({
        "us, 115, 0, true",
        "us, 108, 0, false",
        "us, 115, 0.1, false",
        "us, 50, 0, false",
        "MB/s, 80, 0, true",
        "MB/s, 200, 0, false"
    })
    void aRegressionIsASlowingBeyondToleranceAndNoise(String metric, double value, double noise, boolean regressed)
            throws IOException {
        Comparison comparison = compare(
                save("old.json", metric, "auto", point(8, 100, "eager")),
                save("new.json", metric, "0", new Point(8, value, noise, "get", 0, Map.of())));
        assertThat(comparison.hasRegression()).isEqualTo(regressed);
        assertThat(comparison.lines())
                .contains("  RONDO_RNDV_THRESH: auto -> 0")
                .anyMatch(line -> line.endsWith("eager -> get"));
    }

    @Test
    void runsWithNoSizeInCommonCannotBeCompared() throws IOException {
        String old = save("old.json", "us", "auto", point(8, 1, ""));
        String other = save("new.json", "us", "auto", point(16, 1, ""));
        assertThatThrownBy(() -> compare(old, other)).hasMessageContaining("nothing to compare");
    }

    private static Comparison compare(String old, String changed) {
        return new Comparison(Comparison.USAGE.parse(List.of(old, changed)));
    }

    private Path report(String name, String input) {
        Path output = directory.resolve(name);
        Report.write(Report.USAGE.parse(List.of(input, "-o", output.toString())));
        return output;
    }

    private String save(String name, String metric, String threshold, Point... points) throws IOException {
        BenchmarkRun run =
                new BenchmarkRun("osu_bw", "array", 2, metric, Map.of("RONDO_RNDV_THRESH", threshold), List.of(points));
        return Files.writeString(directory.resolve(name), ResultFile.toJson(run))
                .toString();
    }

    private static Point point(long size, double value, String protocol) {
        return new Point(size, value, 0, protocol, 0, Map.of());
    }
}
