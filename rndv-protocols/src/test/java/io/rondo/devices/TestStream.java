package io.rondo.devices;

import io.rondo.cuda.Driver;
import io.rondo.diagnostics.RondoException;
import io.rondo.protocol.EnqueuedOperation;
import io.rondo.protocol.PointToPoint;
import io.rondo.protocol.StreamQueues;
import io.rondo.transport.cudaipc.ApplicationStream;
import io.rondo.transport.cudaipc.PeerAccess;
import java.util.stream.IntStream;

/** A new stream, on which a rank that holds its lock enqueues calls as package {@code mpi} does. */
public final class TestStream implements EnqueuedOperation.Owner, AutoCloseable {
    public final long handle;

    final ApplicationStream stream;

    private final PointToPoint p2p;
    private final StreamQueues queues;

    public TestStream(PointToPoint p2p, Driver driver, long context) {
        this(p2p, driver, context, driver.createStream(context));
    }

    /** Takes one of the streams that CUDA itself has, which is not to be closed. */
    public TestStream(PointToPoint p2p, Driver driver, long context, long handle) {
        this.p2p = p2p;
        this.handle = handle;
        queues = StreamQueues.of(p2p);
        stream = p2p.devices.stream(driver, handle, context);
    }

    public EnqueuedOperation enqueue(EnqueuedOperation operation) {
        queues.start(stream, operation, this);
        p2p.progress.exit();
        operation.submit();
        p2p.progress.enter();
        queues.linger(operation, "a test");
        return operation;
    }

    /** Throws the first failure. */
    public void synchronize() {
        queues.await(stream, "a test");
        stream.synchronize();
        RuntimeException failure = queues.takeFailure(stream);
        if (failure != null) {
            throw failure;
        }
    }

    /** Waits with the rank's lock held and without a poll, so only other streams can let this one go on. */
    public void synchronizeWithoutHost() {
        stream.synchronize();
    }

    /** Whether the streams of all ranks can signal each other. */
    public boolean reachesAllRanks() {
        return IntStream.range(0, p2p.processes.size()).allMatch(rank -> stream.accessOf(rank) == PeerAccess.MAPS);
    }

    @Override
    public void releaseBuffers() {}

    @Override
    public RuntimeException onFailure(String part, RondoException cause) {
        return cause;
    }

    @Override
    public void close() {
        synchronize();
        stream.gpu.driver.destroyStream(stream.gpu.context, handle);
    }
}
