package io.rondo.bootstrap;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.os.Linux;
import io.rondo.os.NativeLibrary;
import org.jspecify.annotations.Nullable;

/** A rank's connection to a PMI-1 server. It is native because Java cannot take over an inherited socket. */
final class PmiSocket {
    static {
        NativeLibrary.require();
    }

    private final int fd;
    private final PmiMessage.Parser parser = new PmiMessage.Parser();
    private final byte[] chunk = new byte[PmiMessage.Parser.MAX_LINE];

    private PmiSocket(int result, String where) {
        fd = (int) Linux.require(result, "reach the launcher at ".concat(where));
    }

    static PmiSocket inherited(int fd) {
        return new PmiSocket(adopt(fd), "PMI_FD=" + fd);
    }

    static PmiSocket toPath(String path) {
        return new PmiSocket(connectPath(path), path);
    }

    static PmiSocket toPort(String address) {
        int colon = address.lastIndexOf(':');
        String port = address.substring(colon + 1);
        if (colon < 1 || !port.matches("[0-9]{1,5}")) {
            throw ErrorClass.OTHER.error("the launcher's variable PMI_PORT is \"%s\"; expected HOST:PORT", address);
        }
        return new PmiSocket(connectHost(address.substring(0, colon), Integer.parseInt(port)), address);
    }

    void send(PmiMessage message) {
        send(message.bytes());
    }

    /** Any thread may send, so that any can abort the job. */
    synchronized void send(byte[] bytes) {
        for (int sent = 0; sent < bytes.length; ) {
            sent += (int) Linux.require(write(fd, bytes, sent), "write to the launcher");
        }
    }

    /** Returns null if no whole message has come yet. A negative timeout is none. */
    @Nullable
    PmiMessage receive(int timeoutMillis) {
        PmiMessage message = parser.next();
        if (message != null) {
            return message;
        }
        parser.feed(chunk, (int) Linux.require(read(fd, chunk, timeoutMillis), "read from the launcher"));
        return parser.next();
    }

    boolean hangsUpWithin(int timeoutMillis) {
        return awaitHangUp(fd, timeoutMillis);
    }

    void close() {
        Linux.close(fd);
    }

    private static native int adopt(int fd);

    private static native int connectPath(String path);

    private static native int connectHost(String host, int port);

    private static native int write(int fd, byte[] bytes, int offset);

    /** Returns 0 on a timeout. The end of the stream is an error. */
    private static native int read(int fd, byte[] into, int timeoutMillis);

    private static native boolean awaitHangUp(int fd, int timeoutMillis);
}
