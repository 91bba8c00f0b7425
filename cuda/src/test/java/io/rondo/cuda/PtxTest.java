package io.rondo.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PtxTest {
    @Test
    void theCheckedInPtxIsOfTodaysSourcesAndOldEnoughForCuda12() throws IOException, NoSuchAlgorithmException {
        assertThat(sources(".cu")).isNotEmpty();
        for (Path source : sources(".cu")) {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(Files.readAllBytes(source));
            for (Path header : sources(".cuh")) {
                digest.update(Files.readAllBytes(header));
            }
            byte[] ptx = GpuContext.ptx(source.getFileName().toString().replace(".cu", ""));

            assertThat(new String(ptx, StandardCharsets.US_ASCII)
                            .lines()
                            .filter(line -> line.matches("(.version|// sources:) .*")))
                    .as("the PTX of %s; src/build/compile-kernels regenerates it", source)
                    .containsExactly(
                            ".version 8.0", "// sources: " + HexFormat.of().formatHex(digest.digest()));
        }
    }

    /** Tests start in the module's folder or in the project's. */
    private static List<Path> sources(String suffix) throws IOException {
        Path folder = Path.of("src/main/cuda");
        try (Stream<Path> files =
                Files.list(Files.exists(folder) ? folder : Path.of("cuda").resolve(folder))) {
            return files.filter(file -> file.toString().endsWith(suffix))
                    .sorted()
                    .toList();
        }
    }
}
