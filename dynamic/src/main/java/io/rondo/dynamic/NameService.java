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
 *
 * <p>Each family, which is a job with all that it spawns, has its own file for a name, and sees that one before any other.
 * So several runs of one program do not disturb each other.
 */
final class NameService implements AutoCloseable {
    // The bytes that are locked: by whoever writes or removes the file, and by the publisher once it is written.
    private static final long CLAIM = 0;
    private static final long PUBLISHED = 1;

    /** How often to try for a claim that another process may hold for a moment only. */
    private static final int ATTEMPTS = 200;

    private final List<Path> folders;
    private final String ownSuffix;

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

    /** Names are published in the first folder that can be used, and looked up in all. A family is in hexadecimal. */
    NameService(List<Path> folders, String family) {
        this.folders = folders;
        ownSuffix = family + ".port";
    }

    synchronized void publish(String service, String port) {
        try {
            Path path = usableFolders(true).get(0).resolve(prefixOf(service) + ownSuffix);
            removeAbandoned(Objects.requireNonNull(path.getParent()));
            for (int attempt = 0; attempt < ATTEMPTS && findOwn(service).isEmpty(); attempt++) {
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
            Map<Path, String> found = find(service);
            if (!found.containsValue(port)) {
                throw ErrorClass.SERVICE.error(
                        "\"%s\" is %s", service, found.isEmpty() ? "not published" : "published for another port");
            }
            found.values().retainAll(List.of(port));
            for (Path path : found.keySet()) {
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
            List<String> ports = find(service).values().stream().distinct().toList();
            if (ports.size() > 1) {
                throw ErrorClass.NAME.error(
                        "\"%s\" is published by %d other jobs; give each a name of its own", service, ports.size());
            }
            return ports.isEmpty() ? null : ports.get(0);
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

    /** The ports of a service, by file: that of our family, or else those of all others. */
    private Map<Path, String> find(String service) throws IOException {
        Map<Path, String> found = findOwn(service);
        if (found.isEmpty()) {
            String prefix = prefixOf(service);
            for (Path folder : usableFolders(false)) {
                for (File file : filesIn(folder)) {
                    if (file.getName().startsWith(prefix)) {
                        addIfPublished(file.toPath(), found);
                    }
                }
            }
        }
        return found;
    }

    private Map<Path, String> findOwn(String service) throws IOException {
        Map<Path, String> found = new HashMap<>();
        for (Path folder : usableFolders(false)) {
            addIfPublished(folder.resolve(prefixOf(service) + ownSuffix), found);
        }
        return found;
    }

    private void addIfPublished(Path path, Map<Path, String> found) throws IOException {
        forgetIfUnlinked(path);
        Entry own = published.get(path);
        if (own != null) {
            found.put(path, read(own.file));
            return;
        }
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
            if (file.getChannel().tryLock(PUBLISHED, 1, true) == null) {
                found.put(path, read(file));
            }
        } catch (FileNotFoundException e) {
            // It is not published.
        }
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
        for (File file : filesIn(folder)) {
            boolean isName = file.getName().matches("[0-9a-f]{64}-[0-9a-f]+\\.port");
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

    private static File[] filesIn(Path folder) {
        return Objects.requireNonNullElse(folder.toFile().listFiles(), new File[0]);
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

    /** How the names of a service's files begin. Its own may be any text, of any length. */
    private static String prefixOf(String service) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(service.getBytes(UTF_8))) + "-";
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
