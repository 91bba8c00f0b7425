package io.rondo.launch;

import io.rondo.diagnostics.ErrorClass;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.StringJoiner;

/** A listening Unix socket, in a folder of its own that no other user can enter. */
final class PrivateSocket implements AutoCloseable {
    private final Path folder;
    private final ServerSocketChannel channel;

    private PrivateSocket(Path parent) throws IOException {
        channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        folder = parent.toAbsolutePath().resolve("rondo-" + Long.toHexString(System.nanoTime()));
    }

    /** Takes the first folder that works: any may be read-only, full, or too deep for the address of a socket. */
    static PrivateSocket open(int backlog) {
        StringJoiner failures = new StringJoiner("; ");
        for (String parent : List.of(
                System.getProperty("java.io.tmpdir", "/tmp"), "/dev/shm", System.getProperty("user.home", "."), ".")) {
            try {
                return new PrivateSocket(Path.of(parent)).listen(backlog);
            } catch (IOException e) {
                failures.add(e.toString());
            }
        }
        throw ErrorClass.OTHER.error("cannot create the launcher's socket; run in a writable folder (%s)", failures);
    }

    Path path() {
        return folder.resolve("pmi");
    }

    SocketChannel accept() throws IOException {
        return channel.accept();
    }

    /** Stops listening and removes the files. Accepted connections stay open. */
    @Override
    public void close() {
        try {
            channel.close();
            Files.deleteIfExists(path());
            Files.deleteIfExists(folder);
        } catch (IOException e) {
            System.err.println("rondo: cannot remove " + folder + ": " + e);
        }
    }

    private PrivateSocket listen(int backlog) throws IOException {
        // This fails if the name is taken, so nobody can have prepared the folder for us.
        Files.createDirectory(
                folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        try {
            channel.bind(UnixDomainSocketAddress.of(path()), backlog);
            return this;
        } catch (IOException e) {
            close();
            throw e;
        }
    }
}
