package io.rondo.os;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Reads the files of {@code /proc}. One that cannot be read is empty. */
public final class ProcFile {
    private static final int HEAD_BYTES = 256;

    private ProcFile() {}

    /** The first lines of a file, without surrounding space. */
    public static String head(String file) {
        return read(file, HEAD_BYTES).strip();
    }

    public static String read(String file) {
        return read(file, Integer.MAX_VALUE);
    }

    private static String read(String file, int mostBytes) {
        // Some of these files can be read only in one go, which the methods of Files do not do.
        try (InputStream in = new FileInputStream(file)) {
            return new String(in.readNBytes(mostBytes), StandardCharsets.UTF_8);
        } catch (IOException e) {
            return "";
        }
    }
}
