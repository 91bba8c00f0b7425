package io.rondo.transport.ucx;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;

/** The UCP endpoint for one peer. Methods that take a token answer as those of {@link Ucp} do. */
final class Endpoint {
    private static final long CLOSED = 0;

    private final long worker;
    private final int peer;
    private final String hostName;
    private long handle;

    Endpoint(Worker worker, int peer, String hostName, byte[] address) {
        this.worker = worker.handle();
        this.peer = peer;
        this.hostName = hostName;
        this.handle = Ucp.connect(this.worker, address);
        if (handle < 0) {
            throw Ucp.failure(handle, "reach " + this + " (check UCX_TLS and UCX_NET_DEVICES on both hosts)");
        }
    }

    int peer() {
        return peer;
    }

    /** Returns true if the message has left already. */
    boolean sendFrame(Memory message, long registration, long token) {
        long result = Ucp.sendFrame(worker, open(), message.address(), (int) message.size(), registration, token);
        if (result < 0) {
            throw failure(result);
        }
        return result == Ucp.OK;
    }

    long sendTagged(long tag, Memory from, long token) {
        return Ucp.sendTagged(worker, open(), tag, from.address(), from.size(), !from.onDevice(), token);
    }

    long receiveTagged(long tag, Memory into, long token) {
        return Ucp.receiveTagged(worker, tag, into.address(), into.size(), !into.onDevice(), token);
    }

    /** Closes the endpoint once all that was sent has left. */
    long disconnect(long token) {
        long closing = open();
        handle = CLOSED;
        return Ucp.disconnect(worker, closing, token);
    }

    RondoException failure(long status) {
        return Ucp.failure(status, "exchange data with " + this);
    }

    @Override
    public String toString() {
        return "rank " + peer + " on " + hostName;
    }

    private long open() {
        if (handle == CLOSED) {
            throw ErrorClass.INTERN.error("the connection to %s is already closed", this);
        }
        return handle;
    }
}
