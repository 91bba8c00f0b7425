package io.rondo.launch;

import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;

/** Accepts the ranks' PMI-1 connections, and holds what their sessions share. */
final class PmiServer extends Thread implements AutoCloseable {
    final int size;
    /** By rank, which of the job's command lines it runs. */
    final int[] applications;

    final JobMonitor monitor;
    final Map<String, String> store = new ConcurrentHashMap<>();
    final CyclicBarrier barrier;

    private final PrivateSocket socket;
    private final BitSet admitted = new BitSet();
    private final List<PmiSession> sessions = new CopyOnWriteArrayList<>();
    private volatile boolean closed;

    PmiServer(int[] applications, JobMonitor monitor) {
        super("rondo-launcher-socket");
        this.applications = applications;
        size = applications.length;
        this.monitor = monitor;
        barrier = new CyclicBarrier(size);
        socket = PrivateSocket.open(size);
        setDaemon(true);
    }

    Path path() {
        return socket.path();
    }

    @Override
    public void run() {
        try {
            while (!closed) {
                PmiSession session = new PmiSession(socket.accept(), this);
                sessions.add(session);
                session.start();
            }
        } catch (IOException e) {
            if (!closed) {
                monitor.decide(new JobOutcome(1, "cannot accept a rank's connection: " + e.getMessage()));
            }
        }
    }

    /** Lets each rank in once. With the last one the socket's file goes, so that a killed launcher leaves none. */
    synchronized boolean admit(int rank) {
        if (rank < 0 || rank >= size || admitted.get(rank)) {
            return false;
        }
        admitted.set(rank);
        monitor.joined(rank);
        if (admitted.cardinality() == size) {
            stopListening();
        }
        return true;
    }

    /** Hangs up on all ranks. A session may be waiting in the barrier, where it would not see its rank go. */
    @Override
    public void close() {
        stopListening();
        for (PmiSession session : sessions) {
            session.interrupt();
        }
    }

    private void stopListening() {
        closed = true;
        socket.close();
    }
}
