package io.rondo.dynamic;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.HexFormat;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A listening socket that admits only callers who know its {@link PortName}. Its thread reads their proofs without ever
 * waiting for one, so a stranger holds up nobody.
 */
final class Port implements AutoCloseable {
    /** Beyond this many silent callers the oldest is dropped. A real one shows its proof at once. */
    private static final int MOST_STRANGERS = 128;

    private static final int BACKLOG = 1024;

    final PortName name;

    private final ServerSocketChannel listener;
    private final Selector selector;
    private final Thread thread = new Thread(this::listen, "rondo-port");

    /** Used by the port's thread only. */
    private final ArrayDeque<SocketChannel> strangers = new ArrayDeque<>();

    private final ArrayDeque<SocketChannel> admitted = new ArrayDeque<>();
    private volatile @Nullable RondoException closedBy;

    private Port(ServerSocketChannel listener, String host) throws IOException {
        this.listener = listener;
        // SecureRandom would take 30 ms to read the same file.
        try (InputStream random = new FileInputStream("/dev/urandom")) {
            String secret = HexFormat.of().formatHex(random.readNBytes(2 * PortName.PROOF_BYTES));
            name = new PortName(host, listener.socket().getLocalPort(), secret);
        }
        selector = Selector.open();
        listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        thread.setDaemon(true);
        thread.start();
    }

    /**
     * Opens a port.
     *
     * @param address where it listens; null for all addresses of this host, which its name then calls {@code hostName}
     * @param number 0 for any
     */
    static Port open(@Nullable String address, int number, String hostName) {
        ServerSocketChannel listener = null;
        try {
            InetAddress bound = address == null ? null : InetAddress.getByName(address);
            listener = ServerSocketChannel.open();
            listener.bind(new InetSocketAddress(bound, number), BACKLOG);
            return new Port(listener, bound == null || bound.isAnyLocalAddress() ? hostName : bound.getHostAddress());
        } catch (IOException e) {
            Handshake.closeQuietly(listener);
            throw ErrorClass.PORT.error("cannot listen on %s: %s", address == null ? hostName : address, e);
        }
    }

    /** Waits for the next caller that is still there. Past the deadline it fails, saying {@code late}. */
    Handshake accept(Deadline deadline, String late) throws InterruptedException {
        while (true) {
            SocketChannel caller = nextAdmitted(deadline, late);
            try {
                return Handshake.accept(caller);
            } catch (IOException gaveUp) {
                Handshake.closeQuietly(caller);
            }
        }
    }

    @Override
    public void close() {
        close(ErrorClass.PORT.error("%s has been closed", name));
    }

    /** Closes the port, turns away its callers, and has {@link #accept} throw this. Returns whether it was open. */
    boolean close(RondoException cause) {
        boolean wasOpen;
        synchronized (this) {
            wasOpen = closedBy == null;
            closedBy = wasOpen ? cause : closedBy;
            notifyAll();
        }
        selector.wakeup();
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return wasOpen;
    }

    private synchronized SocketChannel nextAdmitted(Deadline deadline, String late) throws InterruptedException {
        while (closedBy == null && admitted.isEmpty()) {
            if (deadline.hasPassed()) {
                throw ErrorClass.PORT.error("%s within %s", late, deadline);
            }
            TimeUnit.MILLISECONDS.timedWait(this, deadline.millisLeft());
        }
        RondoException cause = closedBy;
        if (cause != null) {
            throw cause;
        }
        return admitted.remove();
    }

    private void listen() {
        try (listener;
                selector) {
            while (closedBy == null) {
                selector.select(key -> {
                    if (key.channel() instanceof SocketChannel caller) {
                        readProof(caller, key);
                    }
                });
                takeCaller();
            }
        } catch (IOException e) {
            closedBy = ErrorClass.PORT.error("%s has failed: %s", name, e);
        }
        synchronized (this) {
            strangers.forEach(Handshake::closeQuietly);
            admitted.forEach(Handshake::closeQuietly);
            notifyAll();
        }
    }

    private void takeCaller() throws IOException {
        SocketChannel caller = listener.accept();
        if (caller != null) {
            ByteBuffer proof = ByteBuffer.allocate(PortName.PROOF_BYTES);
            caller.configureBlocking(false).register(selector, SelectionKey.OP_READ, proof);
            strangers.add(caller);
            if (strangers.size() > MOST_STRANGERS) {
                Handshake.closeQuietly(strangers.remove());
            }
        }
    }

    @SuppressWarnings("ByteBufferBackingArray") // Each caller has an array of its own.
    private void readProof(SocketChannel caller, SelectionKey key) {
        ByteBuffer proof = (ByteBuffer) key.attachment();
        try {
            if (caller.read(proof) >= 0 && proof.hasRemaining()) {
                return;
            }
            strangers.remove(caller);
            if (!proof.hasRemaining() && MessageDigest.isEqual(proof.array(), name.callersProof())) {
                key.cancel();
                caller.configureBlocking(true);
                caller.write(ByteBuffer.wrap(name.portsProof()));
                admit(caller);
                return;
            }
        } catch (IOException e) {
            strangers.remove(caller);
        }
        Handshake.closeQuietly(caller);
    }

    private synchronized void admit(SocketChannel caller) {
        admitted.add(caller);
        notifyAll();
    }
}
