package io.rondo.dynamic;

import io.rondo.diagnostics.ErrorClass;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/**
 * The socket on which two roots tell each other of their groups. Every method blocks.
 *
 * <pre>
 * caller   its proof ->                             READY ->   a table ->              ...
 * port                 &lt;- its proof   &lt;- ACCEPTED                         &lt;- a table   ...
 * </pre>
 */
final class Handshake implements AutoCloseable {
    private static final int ACCEPTED = 'a';
    private static final int READY = 'r';

    /** For the steps that need nothing of the other program but that it runs. */
    private static final int ANSWER_MILLIS = 30_000;

    private final Socket socket;
    private final DataInputStream in;
    private final boolean calling;

    private Handshake(SocketChannel channel, boolean calling) throws IOException {
        this.calling = calling;
        socket = channel.socket();
        socket.setTcpNoDelay(true);
        socket.setKeepAlive(true);
        socket.setSoTimeout(ANSWER_MILLIS);
        in = new DataInputStream(socket.getInputStream());
    }

    /** Takes up a caller that a port has admitted. Throws if it has given up waiting. */
    static Handshake accept(SocketChannel caller) throws IOException {
        Handshake handshake = new Handshake(caller, false);
        handshake.socket.getOutputStream().write(ACCEPTED);
        handshake.expect(READY);
        return handshake;
    }

    /** Calls a port, and waits until its owner accepts. */
    static Handshake connect(PortName port, String ownHost, Deadline deadline) {
        SocketChannel channel = null;
        try {
            // A host cannot always resolve its own name.
            InetAddress host =
                    port.host().equals(ownHost) ? InetAddress.getLoopbackAddress() : InetAddress.getByName(port.host());
            channel = SocketChannel.open();
            channel.socket().connect(new InetSocketAddress(host, port.number()), ANSWER_MILLIS);
            Handshake handshake = new Handshake(channel, true);
            handshake.call(port, deadline);
            channel = null;
            return handshake;
        } catch (EOFException e) {
            throw ErrorClass.PORT.error("%s has been closed, or its name is not the one given", port);
        } catch (IOException e) {
            throw ErrorClass.PORT.error("cannot reach %s, which may have been closed: %s", port, e);
        } finally {
            closeQuietly(channel);
        }
    }

    /** Gives the other root our table, and returns its own. They take turns, as the socket may not hold two. */
    int[] swap(int[] ours) {
        try {
            if (calling) {
                write(ours);
                return read();
            }
            int[] theirs = read();
            write(ours);
            return theirs;
        } catch (IOException e) {
            throw ErrorClass.PORT.error("the other job has ended while connecting (%s)", e);
        }
    }

    @Override
    public void close() {
        closeQuietly(socket);
    }

    static void closeQuietly(@Nullable Closeable socket) {
        try {
            if (socket != null) {
                socket.close();
            }
        } catch (IOException e) {
            // The descriptor is given back all the same.
        }
    }

    private void call(PortName port, Deadline deadline) throws IOException {
        socket.getOutputStream().write(port.callersProof());
        if (!MessageDigest.isEqual(in.readNBytes(PortName.PROOF_BYTES), port.portsProof())) {
            throw new EOFException();
        }
        try {
            socket.setSoTimeout(deadline.millisLeft());
            expect(ACCEPTED);
        } catch (SocketTimeoutException e) {
            throw ErrorClass.PORT.error("nobody accepted at %s within %s", port, deadline);
        }
        socket.getOutputStream().write(READY);
    }

    /** From here on the other root may be waiting for the rest of its group, however long that takes. */
    private void expect(int signal) throws IOException {
        if (in.read() != signal) {
            throw new EOFException();
        }
        socket.setSoTimeout(0);
    }

    private void write(int[] table) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES * (1 + table.length));
        bytes.asIntBuffer().put(table.length).put(table);
        socket.getOutputStream().write(bytes.array());
    }

    private int[] read() throws IOException {
        long length = Integer.toUnsignedLong(in.readInt()) * Integer.BYTES;
        byte[] bytes = in.readNBytes((int) Math.min(length, Integer.MAX_VALUE));
        if (bytes.length != length) {
            throw new EOFException();
        }
        int[] table = new int[bytes.length / Integer.BYTES];
        ByteBuffer.wrap(bytes).asIntBuffer().get(table);
        return table;
    }
}
