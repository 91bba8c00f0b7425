package io.rondo.dynamic;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rondo.bootstrap.Application;
import io.rondo.diagnostics.ErrorClass;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Notices a process that the cluster's launcher has spawned and that ends before Init, of which no launcher tells its parent.
 * Such a process may never run Java. So bash first connects to us, sends a token and its host's name, and then becomes the
 * process, which inherits the socket. The kernel closes that when the process ends.
 */
final class Lifelines implements AutoCloseable {
    private static final String SCRIPT = "[[ $PMI_LIFELINE_HOST == \"$HOSTNAME\" ]] && PMI_LIFELINE_HOST=127.0.0.1;"
            + " command exec {line}<>\"/dev/tcp/$PMI_LIFELINE_HOST/$PMI_LIFELINE_PORT\""
            + " && printf %s \"$PMI_LIFELINE_TOKEN$HOSTNAME\" >&$line; exec \"$@\"";

    private static final int MOST_BYTES = 256;
    private static final int MOST_STRANGERS = 128;

    private final Port port;
    private final long processes;
    private final String token = Port.randomHex(PortName.PROOF_BYTES);
    private final ServerSocketChannel listener;
    private final Selector selector;
    private final Thread thread = new Thread(this::listen, "rondo-lifelines");
    private volatile boolean closed;

    /** Listens where a port does, for so many processes. If one of them ends, the port is closed with that cause. */
    Lifelines(Port port, long processes) throws IOException {
        this.port = port;
        this.processes = processes;
        listener = ServerSocketChannel.open();
        try {
            listener.bind(new InetSocketAddress(port.address, 0), Port.BACKLOG);
            selector = Selector.open();
            listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        } catch (IOException e) {
            listener.close();
            throw e;
        }
        thread.setDaemon(true);
        thread.start();
    }

    /** The same command, started with a lifeline. */
    Application tie(Application application) {
        List<String> words = new ArrayList<>(List.of("/bin/bash", "--norc", "-c", SCRIPT, "rondo-spawn"));
        words.addAll(application.words());
        Map<String, String> variables = new HashMap<>(application.variables());
        variables.put("PMI_LIFELINE_HOST", port.name.host());
        variables.put("PMI_LIFELINE_PORT", Integer.toString(listener.socket().getLocalPort()));
        variables.put("PMI_LIFELINE_TOKEN", token);
        return new Application(
                words,
                application.count(),
                application.folder(),
                variables,
                application.hosts(),
                application.hostFile());
    }

    @Override
    public void close() {
        closed = true;
        selector.wakeup();
    }

    private void listen() {
        try (selector) {
            try {
                while (!closed) {
                    selector.select(this::read);
                    takeCaller();
                }
            } finally {
                selector.keys().forEach(key -> Handshake.closeQuietly(key.channel()));
            }
        } catch (IOException e) {
            port.close(ErrorClass.SPAWN.error("cannot watch the new processes: %s", e));
        }
    }

    private void takeCaller() throws IOException {
        SocketChannel caller = listener.accept();
        if (caller != null && selector.keys().size() > processes + MOST_STRANGERS) {
            caller.close();
        } else if (caller != null) {
            caller.configureBlocking(false).register(selector, SelectionKey.OP_READ, ByteBuffer.allocate(MOST_BYTES));
        }
    }

    private void read(SelectionKey key) {
        if (!(key.channel() instanceof SocketChannel caller)) {
            return;
        }
        ByteBuffer heard = (ByteBuffer) key.attachment();
        try {
            if (caller.read(heard) >= 0 && heard.hasRemaining()) {
                return;
            }
        } catch (IOException reset) {
            // It has ended all the same.
        }
        Handshake.closeQuietly(caller);
        boolean hasEnded = heard.hasRemaining();
        String text = UTF_8.decode(heard.flip()).toString();
        if (hasEnded && text.startsWith(token)) {
            port.close(ErrorClass.SPAWN.error(
                    "the processes did not start: one on %s has ended before its MPI.Init could return",
                    text.substring(token.length())));
        }
    }
}
