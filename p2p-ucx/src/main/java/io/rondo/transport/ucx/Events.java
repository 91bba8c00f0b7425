package io.rondo.transport.ucx;

import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;

/**
 * Reads the batches in which ucx_worker.c queues UCX's callbacks.
 *
 * <pre>
 * batch: bytes of events | capacity | events...
 * event: token   | status               | the request
 *        ARRIVAL | the message's length | its address
 *        ARRIVAL | the message's length | 0           | the message, padded to 8
 * </pre>
 */
final class Events {
    private static final int BATCH_HEADER_BYTES = 16;
    private static final int EVENT_BYTES = 24;
    private static final int VALUE = 8;
    private static final int HELD = 16;
    private static final long ARRIVAL = -1;

    private final Memory batch = new Memory();
    private final Memory message = new Memory();

    /** What a poll reports. */
    interface Listener {
        /** Takes a message that is valid during this call. */
        void arrived(Memory message);

        void ended(long token, int status);
    }

    void read(long address, Listener listener) {
        long bytes = batch.wrapAddress(MemoryKind.NATIVE, address, BATCH_HEADER_BYTES, null)
                .getLong(0);
        batch.wrapAddress(MemoryKind.NATIVE, address + BATCH_HEADER_BYTES, bytes, null);
        for (long at = 0; at < bytes; ) {
            long token = batch.getLong(at);
            long value = batch.getLong(at + VALUE);
            long held = batch.getLong(at + HELD);
            at += EVENT_BYTES;
            if (token != ARRIVAL) {
                listener.ended(token, (int) value);
                continue;
            }
            if (held == 0) {
                held = batch.address() + at;
                at += (value + Long.BYTES - 1) & -Long.BYTES;
            }
            listener.arrived(message.wrapAddress(MemoryKind.NATIVE, held, value, null));
        }
    }
}
