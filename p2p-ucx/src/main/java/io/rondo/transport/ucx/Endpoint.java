package io.rondo.transport.ucx;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import java.util.ArrayList;
import java.util.List;

/** The way to one peer through UCP. Tagged sends and receives answer as those of {@link Ucp} do. */
final class Endpoint {
    private static final long CLOSED = 0;

    private final Worker worker;
    private final int peer;
    private final String hostName;
    private final byte[] address;
    private final List<Long> connections = new ArrayList<>();
    private long handle;
    private boolean provisional;

    /** Connects. A provisional connection serves until {@link #settle}; {@link Endpoints} says why. */
    Endpoint(Worker worker, int peer, String hostName, byte[] address, boolean provisional) {
        this.worker = worker;
        this.peer = peer;
        this.hostName = hostName;
        this.address = address;
        this.provisional = provisional;
        connect();
    }

    boolean isProvisional() {
        return provisional;
    }

    void settle() {
        if (provisional) {
            provisional = false;
            connect();
        }
    }

    int peer() {
        return peer;
    }

    /** Returns true if the message has left already. */
    boolean sendFrame(Memory message, long registration, long token) {
        long result = worker.sendFrame(open(), message, registration, token);
        if (result < 0) {
            throw failure(result);
        }
        return result == Ucp.OK;
    }

    long sendTagged(long tag, Memory from, long token) {
        return worker.call(
                ucp -> Ucp.sendTagged(ucp, open(), tag, from.address(), from.size(), !from.onDevice(), token));
    }

    long receiveTagged(long tag, Memory into, long token) {
        return worker.call(ucp -> Ucp.receiveTagged(ucp, tag, into.address(), into.size(), !into.onDevice(), token));
    }

    /** Closes the connections once all that was sent has left. Returns how many ends will be reported later. */
    int disconnect(long token) {
        handle = CLOSED;
        int closing = 0;
        for (long connection : connections) {
            if (worker.call(ucp -> Ucp.disconnect(ucp, connection, token)) > 0) {
                closing++;
            }
        }
        connections.clear();
        return closing;
    }

    RondoException failure(long status) {
        return Ucp.failure(status, "exchange data with " + this);
    }

    @Override
    public String toString() {
        return "rank " + peer + " on " + hostName;
    }

    private void connect() {
        long result = worker.call(ucp -> Ucp.connect(ucp, address));
        if (result < 0) {
            throw Ucp.failure(result, "reach " + this + " (check UCX_TLS and UCX_NET_DEVICES on both hosts)");
        }
        handle = result;
        connections.add(result);
    }

    private long open() {
        if (handle == CLOSED) {
            throw ErrorClass.INTERN.error("the connection to %s is already closed", this);
        }
        return handle;
    }
}
