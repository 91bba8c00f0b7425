package io.rondo.diagnostics;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.Properties;

/** Which release of the library this is. */
public final class RondoVersion {
    public static final String VERSION = read();

    private RondoVersion() {}

    private static String read() {
        try (InputStream in =
                RondoVersion.class.getModule().getResourceAsStream("io/rondo/diagnostics/version.properties")) {
            Properties properties = new Properties();
            properties.load(Objects.requireNonNull(in, "version.properties is missing from the jar"));
            return properties.getProperty("version", "unknown");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
