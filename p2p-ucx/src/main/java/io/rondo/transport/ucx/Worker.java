package io.rondo.transport.ucx;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.DeviceContext;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.transport.Pollable;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A UCP worker, and the reader of the events that ucx_worker.c queues for it.
 *
 * <pre>
 * batch: count | capacity | events...
 * event: token, or ARRIVAL | status, or the frame's length | the request, or the frame's address
 * </pre>
 */
final class Worker implements AutoCloseable {
    private static final int BATCH_HEADER_BYTES = 16;
    private static final int EVENT_BYTES = 24;
    private static final int VALUE = 8;
    private static final int HELD = 16;
    private static final long ARRIVAL = -1;

    private final long handle;
    private final LongSupplier pollCall;
    private final Memory batch = new Memory();

    /** What a poll reports. */
    interface Listener {
        /** Takes a message, valid during this call. Returns true to keep it until {@link Ucp#releaseFrame}. */
        boolean arrived(long address, long bytes);

        void ended(long token, int status);
    }

    Worker(long handle) {
        this.handle = handle;
        this.pollCall = () -> Ucp.poll(handle);
    }

    long handle() {
        return handle;
    }

    byte[] address() {
        byte[] address = Ucp.address(handle);
        if (address == null) {
            throw ErrorClass.OTHER.error("UCX cannot tell this rank's address");
        }
        return address;
    }

    /** Advances UCX, within the context of the device memory that it is working on, if any. */
    boolean poll(Listener listener, @Nullable DeviceContext device) {
        long address = device == null ? Ucp.poll(handle) : device.call(pollCall);
        Ucp.require(address, "queue what arrived");
        if (address == 0) {
            return false;
        }
        long count = batch.wrapAddress(MemoryKind.NATIVE, address, BATCH_HEADER_BYTES, null)
                .getLong(0);
        batch.wrapAddress(MemoryKind.NATIVE, address + BATCH_HEADER_BYTES, count * EVENT_BYTES, null);
        for (long event = 0; event < batch.size(); event += EVENT_BYTES) {
            long token = batch.getLong(event);
            long value = batch.getLong(event + VALUE);
            if (token != ARRIVAL) {
                listener.ended(token, (int) value);
            } else if (listener.arrived(batch.getLong(event + HELD), value)) {
                batch.putLong(event + HELD, 0);
            }
        }
        return true;
    }

    /** Answers as {@link Pollable#prepareToSleep} does. */
    int prepareToSleep(@Nullable DeviceContext device) {
        int descriptor = (int) Ucp.require(Ucp.eventDescriptor(handle), "wait for events");
        long status = device == null ? Ucp.arm(handle) : device.call(() -> Ucp.arm(handle));
        if (status == Ucp.BUSY) {
            return Pollable.STAY_AWAKE;
        }
        Ucp.require(status, "wait for events");
        return descriptor;
    }

    @Override
    public void close() {
        Ucp.destroyWorker(handle);
    }
}
