package io.rondo.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import jcuda.JCudaVersion;
import jcuda.LibUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(architectures = "amd64")
class JCudaNativesTest {
    private final ClassLoader loader = getClass().getClassLoader();
    private final String driver =
            LibUtils.createLibraryFileName(LibUtils.createPlatformLibraryName("JCudaDriver-" + JCudaVersion.get()));

    @TempDir
    Path temporary;

    @Test
    void putsEachLibraryWhereJCudaLooksForIt() throws IOException {
        unpack();

        try (InputStream packed = loader.getResourceAsStream("lib/" + driver)) {
            assertThat(temporary.resolve(driver)).hasBinaryContent(packed.readAllBytes());
        }
        assertThat(temporary.toFile().list()).allMatch(name -> name.endsWith(".so"));
        assertThat(Files.getPosixFilePermissions(temporary.resolve(driver)))
                .isEqualTo(PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    @Test
    void replacesALibraryThatWasCutShort() throws IOException {
        Files.write(temporary.resolve(driver), new byte[100]);
        unpack();

        try (InputStream packed = loader.getResourceAsStream("lib/" + driver)) {
            assertThat(temporary.resolve(driver)).hasBinaryContent(packed.readAllBytes());
        }
    }

    private void unpack() throws IOException {
        JarURLConnection jar =
                (JarURLConnection) loader.getResource("lib/" + driver).openConnection();
        JCudaNatives.unpack(jar.getJarFile(), temporary.toString());
    }
}
