package io.rondo.transport.ucx;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.DeviceContext;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.transport.Pollable;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A UCP worker. Its callbacks only queue events, in batches that {@code ucx_worker.c} lays out like this:
 *
 * <pre>
 * batch: offset of the first event | end of the last | capacity | events...
 * event: token   | status               | the request
 *        ARRIVAL | the message's length | its address
 *        ARRIVAL | the message's length | 0           | the message, padded to 8
 * </pre>
 */
final class UcxWorker implements AutoCloseable {
    // The tokens by which an event says which operation has ended. Those below these are the numbers of send buffers.
    static final long DISCONNECT = 1L << Integer.SIZE;
    static final long FIRST_TRANSFER = DISCONNECT + 1;

    private static final long ARRIVAL = -1;
    private static final int RECORD_WORDS = 3;
    private static final int RECORD_BYTES = RECORD_WORDS * Long.BYTES;

    final long handle;

    /** The context that must be current while UCX works, for as long as it touches device memory. */
    @Nullable
    DeviceContext device;

    private final Memory batch = new Memory();
    private final Memory message = new Memory();
    private final long[] record = new long[RECORD_WORDS];
    private final LongSupplier pollCall;

    /** What a poll reports. */
    interface Listener {
        /** Takes a message that is valid during this call. */
        void arrived(Memory message);

        void ended(long token, int status);
    }

    UcxWorker(long handle) {
        this.handle = handle;
        this.pollCall = () -> Ucp.poll(handle);
    }

    byte[] address() {
        byte[] address = Ucp.address(handle);
        if (address == null) {
            throw ErrorClass.OTHER.error("UCX cannot tell this rank's address");
        }
        return address;
    }

    /** Makes a call that may touch device memory. */
    long call(LongSupplier call) {
        return device == null ? call.getAsLong() : device.call(call);
    }

    boolean poll(Listener listener) {
        long address = Ucp.require(call(pollCall), "exchange messages");
        if (address == 0) {
            return false;
        }
        batch.wrapAddress(MemoryKind.NATIVE, address, RECORD_BYTES, null).getLongs(0, record, RECORD_WORDS);
        batch.wrapAddress(MemoryKind.NATIVE, address + RECORD_BYTES, record[1], null);
        for (long at = record[0]; at < batch.size(); ) {
            batch.getLongs(at, record, RECORD_WORDS);
            at += RECORD_BYTES;
            long token = record[0];
            long value = record[1];
            if (token == ARRIVAL) {
                long start = record[2] != 0 ? record[2] : batch.address() + at;
                at += record[2] != 0 ? 0 : (value + Long.BYTES - 1) & -Long.BYTES;
                listener.arrived(message.wrapAddress(MemoryKind.NATIVE, start, value, null));
            } else {
                listener.ended(token, (int) value);
            }
        }
        return true;
    }

    /** Answers as {@link Pollable#prepareToSleep} does. */
    int prepareToSleep() {
        int status = Ucp.arm(handle);
        if (status == Ucp.BUSY) {
            return Pollable.STAY_AWAKE;
        }
        return (int) Ucp.require(status == Ucp.OK ? Ucp.eventDescriptor(handle) : status, "wait for events");
    }

    @Override
    public void close() {
        call(() -> {
            Ucp.destroyWorker(handle);
            return Ucp.OK;
        });
    }
}
