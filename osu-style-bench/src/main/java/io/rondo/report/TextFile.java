package io.rondo.report;

import io.rondo.usage.CommandException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.UUID;

/** Files that the user names. A failure is a {@link CommandException} with the name and the cause. */
public final class TextFile {
    private static final int LARGEST = 16 << 20;

    private TextFile() {}

    /** Reads UTF-8, or UTF-16 with a byte order mark, which is what redirection in PowerShell writes. */
    public static String read(String name) {
        try (InputStream in = Files.newInputStream(path(name))) {
            byte[] bytes = in.readNBytes(LARGEST + 1);
            if (bytes.length > LARGEST) {
                throw new CommandException(name + " is larger than 16 MiB, which no benchmark's output is");
            }
            boolean wide = bytes.length > 0 && (bytes[0] & 0xFE) == 0xFE;
            return new String(bytes, wide ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8).replace("\uFEFF", "");
        } catch (IOException e) {
            throw new CommandException("cannot read " + name + ": " + cause(e));
        }
    }

    public static void write(String name, String text) {
        try {
            Files.writeString(path(name), text);
        } catch (IOException e) {
            throw new CommandException("cannot write " + name + ": " + cause(e));
        }
    }

    /** As {@link #write}, but a reader sees either all of the old text or all of the new. */
    public static void replace(String name, String text) {
        Path file = path(name);
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            write(name, text); // a pipe or a device must stay what it is
            return;
        }
        try {
            Path target = Files.exists(file) ? file.toRealPath() : file;
            Path draft = target.resolveSibling(".rondo-" + UUID.randomUUID());
            try {
                Files.writeString(draft, text, StandardOpenOption.CREATE_NEW, StandardOpenOption.SYNC);
                Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            throw new CommandException("cannot write " + name + ": " + cause(e));
        }
    }

    /** Refuses a file that {@link #write} would, without touching it. */
    public static void checkWritable(String name) {
        Path file = path(name).toAbsolutePath();
        Path directory = file.getParent();
        if (directory == null || Files.isDirectory(file)) {
            throw new CommandException("cannot write " + name + ": it is a directory");
        }
        if (!Files.isDirectory(directory)) {
            throw new CommandException("cannot write " + name + ": no such directory");
        }
        if (!Files.isWritable(Files.exists(file) ? file : directory)) {
            throw new CommandException("cannot write " + name + ": permission denied");
        }
    }

    static boolean isSame(String name, String other) {
        try {
            return Files.isSameFile(path(name), path(other));
        } catch (IOException e) {
            return false; // one of them does not exist
        }
    }

    private static Path path(String name) {
        try {
            return Path.of(name);
        } catch (InvalidPathException e) {
            throw new CommandException(name + " is not a file name in this locale");
        }
    }

    private static String cause(IOException e) {
        if (e instanceof NoSuchFileException) {
            return "no such file or directory";
        }
        return e instanceof AccessDeniedException ? "permission denied" : String.valueOf(e.getMessage());
    }
}
