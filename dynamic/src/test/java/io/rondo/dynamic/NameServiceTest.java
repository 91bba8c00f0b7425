package io.rondo.dynamic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What takes two processes is in SpawnIT, since locks are a process's own. */
class NameServiceTest {
    @TempDir
    Path folder;

    @Test
    void anyTextMayBeAName() {
        List<String> services = List.of("../up", "a/b", ".", "é\n", "x".repeat(5000));
        try (NameService names = new NameService(List.of(folder.resolve("names")), "f")) {
            services.forEach(service -> names.publish(service, "port of " + service));

            assertThat(services).allMatch(service -> ("port of " + service).equals(names.lookUp(service)));
            assertThat(folder.toFile().list()).containsExactly("names");
        }
        assertThat(folder.resolve("names")).isEmptyDirectory();
    }

    @Test
    void aFolderThatOthersMayEnterIsNotUsed() throws IOException {
        Path open = Files.createDirectory(folder.resolve("open"));
        Files.setPosixFilePermissions(open, PosixFilePermissions.fromString("rwxr-xr-x"));

        assertThatThrownBy(() -> new NameService(List.of(open), "f").publish("a", "b"))
                .hasMessageContaining("chmod 700");
        try (NameService names = new NameService(List.of(open, folder.resolve("closed")), "f")) {
            names.publish("a", "b");
            assertThat(names.lookUp("a")).isEqualTo("b");
            assertThat(open).isEmptyDirectory();
        }
    }

    @Test
    void aPublisherRemovesAbandonedNamesAndNothingElse() throws IOException {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
        Files.writeString(folder.resolve("0".repeat(64) + "-e.port"), "of a killed job");
        Files.writeString(folder.resolve("notes.port"), "the user's");

        try (NameService names = new NameService(List.of(folder), "f")) {
            names.publish("a", "b");
        }
        assertThat(folder.toFile().list()).containsExactly("notes.port");
    }
}
