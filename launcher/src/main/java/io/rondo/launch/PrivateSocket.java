package io.rondo.launch;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.os.PrivateFolders;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.StringJoiner;

/** A listening Unix socket, in a folder of its own that no other user can enter. */
public final class PrivateSocket implements AutoCloseable {
    private final Path folder;
    private final ServerSocketChannel channel;

    private PrivateSocket(String place) throws IOException {
        channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        folder = PrivateFolders.createIn(place);
    }

    /** Takes the first place that works: one may also be too deep for the address of a socket. */
    public static PrivateSocket open(int backlog) {
        StringJoiner failures = new StringJoiner("; ");
        for (String place : PrivateFolders.places()) {
            try {
                return new PrivateSocket(place).listen(backlog);
            } catch (IOException e) {
                failures.add(e.toString());
            }
        }
        throw ErrorClass.OTHER.error("cannot create the launcher's socket; run in a writable folder (%s)", failures);
    }

    public Path path() {
        return folder.resolve("pmi");
    }

    public SocketChannel accept() throws IOException {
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
        try {
            channel.bind(UnixDomainSocketAddress.of(path()), backlog);
            return this;
        } catch (IOException e) {
            close();
            throw e;
        }
    }
}
