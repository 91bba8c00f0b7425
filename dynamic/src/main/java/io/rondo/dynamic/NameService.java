package io.rondo.dynamic;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.os.Linux;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Published names, each a file in a folder of the user's own that holds the port's name. A name counts only while its
 * publisher has the file locked, so it ends with that process however that ends, and on other hosts of an NFS too.
 */
final class NameService implements AutoCloseable {
    // The bytes that are locked: by whoever writes or removes the file, and by the publisher once it is written.
    private static final long CLAIM = 0;
    private static final long PUBLISHED = 1;

    /** How often to try for a claim that another process may hold for a moment only. */
    private static final int ATTEMPTS = 200;

    private final List<Path> folders;

    /** Closing any descriptor of a file gives up the process's locks on it, so these are never opened again. */
    private final Map<Path, Entry> published = new HashMap<>();

    /** An open file of which we hold the claim. */
    private record Entry(Path path, RandomAccessFile file, Object inode) {
        boolean isLinked() throws IOException {
            return inode.equals(inodeOf(path));
        }

        void remove() throws IOException {
            try (file) {
                if (isLinked()) {
                    Files.deleteIfExists(path);
                }
            }
        }
    }

    /** Names are published in the first folder that can be used, and looked up in all. */
    NameService(List<Path> folders) {
        this.folders = folders;
    }

    synchronized void publish(String service, String port) {
        try {
            Path path = usableFolders(true).get(0).resolve(fileName(service));
            removeAbandoned(Objects.requireNonNull(path.getParent()));
            for (int attempt = 0; attempt < ATTEMPTS && find(service) == null; attempt++) {
                Entry entry = claim(path);
                if (entry != null) {
                    write(entry, port);
                    return;
                }
                Thread.sleep(1);
            }
        } catch (IOException | InterruptedException e) {
            throw ErrorClass.SERVICE.error("cannot publish \"%s\": %s", service, e);
        }
        throw ErrorClass.SERVICE.error("\"%s\" is already published", service);
    }

    /** Any process of the user that knows the port may do this. */
    synchronized void unpublish(String service, String port) {
        try {
            String found = find(service);
            if (!port.equals(found)) {
                throw ErrorClass.SERVICE.error(
                        "\"%s\" is %s", service, found == null ? "not published" : "published for another port");
            }
            for (Path folder : usableFolders(false)) {
                Path path = folder.resolve(fileName(service));
                Files.deleteIfExists(path);
                forgetIfUnlinked(path);
            }
        } catch (IOException e) {
            throw ErrorClass.SERVICE.error("cannot unpublish \"%s\": %s", service, e);
        }
    }

    /** The port of a service; null if it is not published. */
    synchronized @Nullable String lookUp(String service) {
        try {
            return find(service);
        } catch (IOException e) {
            throw ErrorClass.NAME.error("cannot look up \"%s\": %s", service, e);
        }
    }

    @Override
    public synchronized void close() {
        for (Entry entry : published.values()) {
            try {
                entry.remove();
            } catch (IOException e) {
                // Without its lock the file counts for nothing, and the next publisher removes it.
            }
        }
        published.clear();
    }

    private void write(Entry entry, String port) throws IOException {
        try {
            entry.file.setLength(0);
            entry.file.write(port.getBytes(UTF_8));
            entry.file.getFD().sync();
            while (entry.file.getChannel().tryLock(PUBLISHED, 1, false) == null) {
                Thread.yield(); // A lookup is testing the lock.
            }
        } catch (IOException e) {
            entry.remove();
            throw e;
        }
        published.put(entry.path, entry);
    }

    private @Nullable String find(String service) throws IOException {
        for (Path folder : usableFolders(false)) {
            Path path = folder.resolve(fileName(service));
            forgetIfUnlinked(path);
            Entry own = published.get(path);
            if (own != null) {
                return read(own.file);
            }
            try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
                if (file.getChannel().tryLock(PUBLISHED, 1, true) == null) {
                    return read(file);
                }
            } catch (FileNotFoundException e) {
                // It may be in the next folder.
            }
        }
        return null;
    }

    private void forgetIfUnlinked(Path path) throws IOException {
        Entry own = published.get(path);
        if (own != null && !own.isLinked()) {
            published.remove(path);
            own.file.close();
        }
    }

    /** The files of publishers that were killed. */
    private void removeAbandoned(Path folder) throws IOException {
        for (File file : Objects.requireNonNullElse(folder.toFile().listFiles(), new File[0])) {
            boolean isName = file.getName().matches("[0-9a-f]{64}\\.port");
            Entry entry = isName && !published.containsKey(file.toPath()) ? claim(file.toPath()) : null;
            if (entry != null) {
                entry.remove();
            }
        }
    }

    /** Returns null if another process has the file, or has removed it meanwhile. */
    private static @Nullable Entry claim(Path path) throws IOException {
        path.toFile().createNewFile();
        Object inode = inodeOf(path);
        RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw");
        boolean claimed = false;
        try {
            claimed =
                    file.getChannel().tryLock(CLAIM, 1, false) != null && inode != null && inode.equals(inodeOf(path));
            return claimed ? new Entry(path, file, Objects.requireNonNull(inode)) : null;
        } finally {
            if (!claimed) {
                file.close();
            }
        }
    }

    /** A port's name admits its reader, so a folder must be ours and closed to all others. */
    private List<Path> usableFolders(boolean forWriting) throws IOException {
        List<Path> usable = new ArrayList<>();
        StringJoiner failures = new StringJoiner("; ");
        for (Path folder : folders) {
            try {
                if (forWriting && usable.isEmpty()) {
                    Files.createDirectories(
                            folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
                }
                Map<String, Object> facts = Files.readAttributes(folder, "unix:uid,mode");
                if (!Objects.equals(facts.get("uid"), Linux.userId())
                        || ((int) facts.getOrDefault("mode", 0) & 077) != 0) {
                    failures.add(folder + " must be a folder of this user that no other may enter (chmod 700)");
                } else if (forWriting && !Files.isWritable(folder)) {
                    failures.add(folder + " is read-only");
                } else {
                    usable.add(folder);
                }
            } catch (IOException e) {
                failures.add(e.toString());
            }
        }
        if (forWriting && usable.isEmpty()) {
            throw new IOException(failures.toString());
        }
        return usable;
    }

    private static String read(RandomAccessFile file) throws IOException {
        byte[] port = new byte[Math.toIntExact(file.length())];
        file.seek(0);
        file.readFully(port);
        return new String(port, UTF_8);
    }

    private static @Nullable Object inodeOf(Path path) throws IOException {
        try {
            return Files.getAttribute(path, "unix:ino");
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    /** A service's name may be any text, of any length. */
    private static String fileName(String service) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(service.getBytes(UTF_8)))
                    + ".port";
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
