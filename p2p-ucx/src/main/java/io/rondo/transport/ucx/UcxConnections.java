package io.rondo.transport.ucx;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.transport.ProcessTable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.function.LongUnaryOperator;

/**
 * The way to one peer: one UCP connection, or over TCP several, as {@link Wiring} explains. Tagged sends and receives
 * answer as those of {@link Ucp} do.
 */
final class UcxConnections {
    private static final long NONE = 0;

    private final Worker worker;
    private final TaggedCall tagged = new TaggedCall();
    private final int peer;
    private final String hostName;
    private final byte[] workerAddress;
    private final Wiring wiring;
    private final List<Long> connections = new ArrayList<>();
    private long forFrames;
    private long forBulk = NONE;
    private boolean provisional;

    UcxConnections(Worker worker, ProcessTable processes, int peer, byte[] address, Wiring wiring) {
        this.worker = worker;
        this.peer = peer;
        this.hostName = processes.hostName(peer);
        this.workerAddress = address;
        this.wiring = wiring;
        this.provisional = wiring == Wiring.TCP_BY_TURNS;
        this.forFrames = connect(false);
        if (provisional && processes.rank() < peer) {
            settle();
        }
    }

    /** Replaces the first connection, if it may have lost a rail. */
    void settle() {
        if (provisional) {
            provisional = false;
            forFrames = connect(false);
        }
    }

    int peer() {
        return peer;
    }

    /** Whether all frames take the same connection. */
    boolean keepsItsConnection() {
        return wiring != Wiring.TCP_BY_TURNS;
    }

    /** Returns true if the message has left already. */
    boolean sendFrame(long address, int bytes, long registration, long token) {
        requireOpen();
        long result = worker.sendFrame(forFrames, address, bytes, registration, token);
        if (result < 0) {
            throw failure(result);
        }
        return result == Ucp.OK;
    }

    /** Returns true if the frame belongs to a burst, and was copied into a parcel. */
    boolean gather(Memory frame, IntSupplier nextNumber) {
        requireOpen();
        return Parcel.suits(frame) && worker.continuesBurst(forFrames) && worker.gather(forFrames, frame, nextNumber);
    }

    long sendTagged(long tag, Memory from, long token) {
        requireOpen();
        if (forBulk == NONE) {
            forBulk = wiring == Wiring.SINGLE ? forFrames : connect(true);
        }
        return worker.call(tagged.set(forBulk, tag, from, token));
    }

    long receiveTagged(long tag, Memory into, long token) {
        return worker.call(tagged.set(NONE, tag, into, token));
    }

    /** Closes the connections once all that was sent has left. Returns how many ends will be reported later. */
    int disconnect(long token) {
        forFrames = NONE;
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

    private long connect(boolean aside) {
        long connection = worker.call(ucp -> Ucp.connect(ucp, workerAddress, aside));
        if (connection < 0) {
            throw Ucp.failure(connection, "reach " + this + " (check UCX_TLS and UCX_NET_DEVICES on both hosts)");
        }
        connections.add(connection);
        return connection;
    }

    private void requireOpen() {
        if (forFrames == NONE) {
            throw ErrorClass.INTERN.error("the connection to %s is already closed", this);
        }
    }

    /** A send on a connection, or else a receive. It stands for a lambda, which would be allocated for each message. */
    private static final class TaggedCall implements LongUnaryOperator {
        private long connection;
        private long tag;
        private long address;
        private long bytes;
        private boolean onHost;
        private long token;

        TaggedCall set(long newConnection, long newTag, Memory span, long newToken) {
            connection = newConnection;
            tag = newTag;
            address = span.address();
            bytes = span.size();
            onHost = !span.onDevice();
            token = newToken;
            return this;
        }

        @Override
        public long applyAsLong(long ucp) {
            return connection == NONE
                    ? Ucp.receiveTagged(ucp, tag, address, bytes, onHost, token)
                    : Ucp.sendTagged(ucp, connection, tag, address, bytes, onHost, token);
        }
    }
}
