package io.rondo.junit;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Either end of the private socket between the test JVM and one rank. Only threads of its own touch the channel, which an
 * interrupt, as of a test that times out, would close.
 */
final class RankConnection {
    private final BlockingQueue<Serializable> outbox = new LinkedBlockingQueue<>();

    /** It may be called before the connection is open. */
    void send(Serializable message) {
        outbox.add(message);
    }

    /** Delivers what arrives until the other end hangs up, and then runs the action. */
    <T> void open(SocketChannel channel, Class<T> type, BlockingQueue<T> inbox, Runnable onHangUp) {
        Thread writer = startDaemon(() -> {
            while (true) {
                byte[] message = serialize(outbox.take());
                ByteBuffer frame = ByteBuffer.allocate(Integer.BYTES + message.length);
                channel.write(frame.putInt(message.length).put(message).flip());
            }
        });
        startDaemon(() -> {
            try (channel) {
                while (true) {
                    byte[] message =
                            read(channel, read(channel, Integer.BYTES).getInt()).array();
                    inbox.put(type.cast(deserialize(message, type.getClassLoader())));
                }
            } finally {
                writer.interrupt();
                onHangUp.run();
            }
        });
    }

    /** Work that ends with an exception when its socket does. */
    interface SocketTask {
        void run() throws IOException, InterruptedException, ClassNotFoundException;
    }

    static Thread startDaemon(SocketTask task) {
        Runnable quietly = () -> {
            try {
                task.run();
            } catch (IOException | InterruptedException | ClassNotFoundException e) {
                // The job is over, and its launcher says why.
            }
        };
        Thread thread = new Thread(quietly, "rondo-junit");
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static byte[] serialize(Serializable value) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        }
        return bytes.toByteArray();
    }

    static Object deserialize(byte[] bytes, ClassLoader loader) throws IOException, ClassNotFoundException {
        return new ObjectInputStream(new ByteArrayInputStream(bytes)) {
            @Override
            protected Class<?> resolveClass(ObjectStreamClass type) throws ClassNotFoundException {
                return Class.forName(type.getName(), false, loader);
            }
        }.readObject();
    }

    private static ByteBuffer read(SocketChannel channel, int bytes) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(bytes);
        while (buffer.hasRemaining()) {
            if (channel.read(buffer) < 0) {
                throw new EOFException();
            }
        }
        return buffer.flip();
    }
}
