package io.rondo.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArgumentFileTest {
    @Test
    void followsTheRulesOfJavasManual(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("options"), """
                # a comment
                -cp "my app.jar:\\
                     other.jar"   -Dcost=$1 # another
                -Dname='#a "b"'c -Dpath="x\\\\y"
                """);

        assertThat(ArgumentFile.read(file.toString()))
                .containsExactly("-cp", "my app.jar:other.jar", "-Dcost=$1", "-Dname=#a \"b\"c", "-Dpath=x\\y");
    }
}
