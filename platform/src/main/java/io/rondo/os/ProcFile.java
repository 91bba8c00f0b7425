package io.rondo.os;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Reads the small files of {@code /proc}. */
public final class ProcFile {
    private static final int HEAD_BYTES = 256;

    private ProcFile() {}

    /** The first lines of a file, without surrounding space; empty if it cannot be read. */
    public static String head(String file) {
        // Some of these files can be read only in one go, which the methods of Files do not do.
        try (InputStream in = new FileInputStream(file)) {
            byte[] bytes = new byte[HEAD_BYTES];
            return new String(bytes, 0, in.readNBytes(bytes, 0, bytes.length), StandardCharsets.UTF_8).strip();
        } catch (IOException e) {
            return "";
        }
    }
}
