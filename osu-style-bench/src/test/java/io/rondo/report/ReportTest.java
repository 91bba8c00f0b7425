package io.rondo.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.report.BenchmarkRun.Point;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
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
                save("a.json", "MB/s", "1k", point(512, 100, "eager"), point(1024, 40, "get"), point(2048, 42, "get"));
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
        assertThat(comparison.passes()).isEqualTo(!regressed);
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

    @Test
    void aFallOverSeveralSizesIsOneDip() throws IOException {
        String file = log(
                "Bandwidth",
                "1 300.00",
                "2 400.00",
                "4 355.00",
                "8 357.00",
                "16 300.00",
                "32 900.00",
                "64 600.00",
                "128 450.00");

        assertThat(Files.readAllLines(report("page.html", file)))
                .filteredOn(line -> line.startsWith("<li"))
                .map(line -> line.replaceFirst(".*: ", ""))
                .containsExactly(
                        "dip from 4 B to 16 B.</b> Throughput is 25% below that at 2 B.</li>",
                        "dip from 64 B to 128 B.</b> Throughput is 50% below that at 32 B.</li>");
    }

    @Test
    void aDipThatNoiseExplainsIsNotDrawnLikeARealOne() throws IOException {
        String file = save(
                "a.json", "MB/s", "1k", point(8, 100, ""), new Point(16, 70, 0.4, "", 0, Map.of()), point(32, 200, ""));

        assertThat(Files.readString(report("page.html", file)))
                .contains("a fall at 16 B that noise can explain", "stroke=\"#999\"")
                .doesNotContain("dip 30%", "dip at");
    }

    @Test
    void labelsOfManyLikeCurvesDoNotOverlap() throws IOException {
        String file = save(
                "a.json",
                "MB/s",
                "1k",
                point(1, 1, "a"),
                point(8, 100, "a"),
                point(9, 50, "b"),
                point(10, 200, "c"),
                point(1 << 20, 900, "c"));
        Path image = directory.resolve("plot.svg");
        Report.write(Report.USAGE.parse(List.of(file, file, file, "-o", image.toString())));

        List<double[]> turned = places(image, "translate\\((\\S+) (\\S+)\\) rotate");
        List<double[]> level = places(image, "<text x=\"(\\S+)\" y=\"(\\S+)\"[^>]*>dip");
        assertThat(turned).hasSize(6);
        assertThat(level).hasSize(3);
        for (List<double[]> labels : List.of(turned, level)) {
            for (double[] one : labels) {
                assertThat(labels)
                        .filteredOn(other -> Math.abs(other[0] - one[0]) < 11 && Math.abs(other[1] - one[1]) < 11)
                        .hasSize(1);
            }
        }
    }

    @Test
    void aRunThatWasCutShortFailsAndItsMissingSizesAreNamed() throws IOException {
        String whole = log("Bandwidth", "512 1.00", "1024 2.00", "2048 4.00");
        String crashed = log("Bandwidth", "512 1.00", "1024   2", "Segmentation fault");

        assertThat(compare(whole, crashed).passes()).isFalse();
        assertThat(compare(whole, crashed).lines()).contains("MISSING from the new run: 1 KiB, 2 KiB");
        assertThat(compare(whole, crashed, "--allow-missing").passes()).isTrue();
    }

    @Test
    void eachRunOfALogMeetsItsOwnCounterpart() throws IOException {
        String device = "# OSU MPI-CUDA Bandwidth Test v7.4\n# Size  Bandwidth (MB/s)\n8 1.00\n";
        String both = log("Bandwidth", "8 500.00", device);

        Comparison comparison = compare(
                both, Files.writeString(directory.resolve("device"), device).toString());

        assertThat(comparison.lines())
                .contains("MISSING from the new file: osu_bw, Bandwidth (MB/s); host", "Regressions: 0 of 1 sizes.");
        assertThat(comparison.passes()).isFalse();
    }

    @Test
    void differentBenchmarksAreNeverCompared() throws IOException {
        String twoSided = log("Bandwidth", "8 1.00");
        String oneSided = Files.writeString(
                        directory.resolve("put"),
                        "# OSU MPI_Put Bandwidth Test v7.4\n# Size  Bandwidth (MB/s)\n8 1.00\n")
                .toString();
        String csv = Files.writeString(directory.resolve("csv"), "Size,Bandwidth (MB/s)\n8,1.0000\n")
                .toString();

        assertThatThrownBy(() -> compare(twoSided, oneSided))
                .hasMessageContainingAll("nothing to compare", "osu_put_bw");
        assertThatThrownBy(() -> compare(twoSided, csv)).hasMessageContaining("--assume");
        assertThat(compare(twoSided, csv, "--assume", "osu_bw").passes()).isTrue();
    }

    private String log(String title, String... rows) throws IOException {
        String text = "# OSU MPI " + title + " Test v7.4\n# Size  Bandwidth (MB/s)\n" + String.join("\n", rows);
        return Files.writeString(Files.createTempFile(directory, "log", ""), text)
                .toString();
    }

    private static List<double[]> places(Path image, String pattern) throws IOException {
        return Pattern.compile(pattern)
                .matcher(Files.readString(image))
                .results()
                .map(found -> new double[] {Double.parseDouble(found.group(1)), Double.parseDouble(found.group(2))})
                .toList();
    }

    private static Comparison compare(String... words) {
        return new Comparison(Comparison.USAGE.parse(List.of(words)));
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
