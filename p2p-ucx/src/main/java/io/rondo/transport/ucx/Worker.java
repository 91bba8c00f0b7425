package io.rondo.transport.ucx;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.DeviceContext;
import io.rondo.memory.Memory;
import io.rondo.memory.MemoryKind;
import io.rondo.os.Linux;
import io.rondo.transport.Pollable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A UCP worker, which the rank and its {@link Courier} use by turns, and the events that ucx_worker.c queues for it.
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

    /** The courier stops at this many unread events, or a fast sender could fill the memory of a rank that computes. */
    private static final int MAX_UNREAD = 256;

    private final long handle;
    private final Memory batch = new Memory();
    private final Courier courier = new Courier(this::advanceUnattended);
    private final LongSupplier pollCall;

    /** Taking and leaving this costs one atomic instruction, half of what a monitor does. */
    private final AtomicBoolean taken = new AtomicBoolean();

    private volatile @Nullable DeviceContext device;
    private Attendance attendance = Attendance.POLLING;

    /** What the rank has done since the courier last looked. */
    private enum Attendance {
        POLLING,
        /** The courier must not take the event that would end the sleep. */
        SLEEPING,
        ABSENT,
        CLOSED
    }

    /** What a poll reports. */
    interface Listener {
        /** Takes a message, valid during this call. Returns true to keep it until {@link Worker#release}. */
        boolean arrived(long address, long bytes);

        void ended(long token, int status);
    }

    Worker(long handle) {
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

    /** Names the context that must be current while UCX works, for as long as it touches device memory. */
    void useDevice(@Nullable DeviceContext context) {
        device = context;
    }

    /** Makes a call on the worker, whose handle it is given, or on its UCX context. */
    long call(LongUnaryOperator call) {
        take();
        try {
            return onDevice(() -> call.applyAsLong(handle));
        } finally {
            leave();
        }
    }

    void run(LongConsumer call) {
        call(worker -> {
            call.accept(worker);
            return Ucp.OK;
        });
    }

    long sendFrame(long endpoint, Memory message, long registration, long token) {
        long address = message.address();
        take();
        try {
            long result = Ucp.sendFrame(handle, endpoint, address, (int) message.size(), registration, token);
            if (result > 0) {
                courier.summon();
            }
            return result;
        } finally {
            leave();
        }
    }

    void release(long message) {
        take();
        Ucp.releaseFrame(handle, message);
        leave();
    }

    boolean poll(Listener listener) {
        long address;
        take();
        try {
            attend(Attendance.POLLING);
            address = onDevice(pollCall);
        } finally {
            leave();
        }
        if (Ucp.require(address, "queue what arrived") == 0) {
            return false;
        }
        read(address, listener);
        return true;
    }

    /** Answers as {@link Pollable#prepareToSleep} does. */
    int prepareToSleep() {
        long result = call(worker -> {
            int status = Ucp.arm(worker);
            attend(status == Ucp.OK ? Attendance.SLEEPING : Attendance.POLLING);
            return status == Ucp.OK ? Ucp.eventDescriptor(worker) : status;
        });
        return result == Ucp.BUSY ? Pollable.STAY_AWAKE : (int) Ucp.require(result, "wait for events");
    }

    @Override
    public void close() {
        courier.close();
        run(worker -> {
            attend(Attendance.CLOSED);
            Ucp.destroyWorker(worker);
        });
    }

    private void read(long address, Listener listener) {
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
    }

    /** The courier's round. What it finds waits in the queue for the rank's next poll. */
    private boolean advanceUnattended() {
        take();
        try {
            if (attendance == Attendance.CLOSED) {
                return false;
            }
            if (Ucp.unsentFrames(handle) == 0) {
                courier.dismiss();
            } else if (attendance == Attendance.POLLING) {
                attend(Attendance.ABSENT);
            } else if (attendance == Attendance.ABSENT) {
                return onDevice(() -> Ucp.advance(handle, MAX_UNREAD)) > 0;
            }
            return false;
        } finally {
            leave();
        }
    }

    private long onDevice(LongSupplier call) {
        DeviceContext context = device;
        return context == null ? call.getAsLong() : context.call(call);
    }

    /** Storing an unchanged reference would cost a collector's barrier. */
    private void attend(Attendance now) {
        if (attendance != now) {
            attendance = now;
        }
    }

    private void take() {
        while (taken.getAndSet(true)) {
            Linux.yieldCore();
        }
    }

    private void leave() {
        taken.setRelease(false);
    }
}
