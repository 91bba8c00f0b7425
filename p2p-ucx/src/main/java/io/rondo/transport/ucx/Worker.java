package io.rondo.transport.ucx;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.memory.DeviceContext;
import io.rondo.memory.Memory;
import io.rondo.transport.Pollable;
import java.util.function.IntSupplier;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A UCP worker and its {@link Parcel}, which the rank and its {@link Courier} use by turns. */
final class Worker implements AutoCloseable {
    /** The courier stops at this many unread events, or a fast sender could fill the memory of a rank that computes. */
    private static final int MAX_UNREAD = 256;

    /** So many frames in a row to one peer, with no poll between them, leave at once. Those after them are a burst. */
    private static final int FRAMES_BEFORE_BURST = 4;

    private static final String SEND_PARCEL = "send a burst of messages";

    private final long handle;
    private final Parcel parcel;
    private final Events events = new Events();
    private final Courier courier = new Courier(this::advanceUnattended);
    private final LongSupplier pollCall;
    private final LongUnaryOperator armCall = this::arm;

    private volatile @Nullable DeviceContext device;
    private Attendance attendance = Attendance.POLLING;
    private long lastConnection;
    private int framesInARow;

    /** Kept for the next poll to report, since the courier cannot. */
    private long parcelFailure;

    /** What the rank has done since the courier last looked. */
    private enum Attendance {
        POLLING,
        /** The courier must not take the event that would end the sleep. */
        SLEEPING,
        ABSENT
    }

    Worker(long handle, Parcel parcel) {
        this.handle = handle;
        this.parcel = parcel;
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

    /** Makes a call on the worker, whose handle it is given, or on its UCX context. What was gathered leaves first. */
    long call(LongUnaryOperator call) {
        boolean excluded = courier.exclude();
        try {
            sendParcel();
            return device == null ? call.applyAsLong(handle) : onDevice(() -> call.applyAsLong(handle));
        } finally {
            courier.admit(excluded);
        }
    }

    void run(LongConsumer call) {
        call(worker -> {
            call.accept(worker);
            return Ucp.OK;
        });
    }

    long sendFrame(long connection, long address, int bytes, long registration, long token) {
        boolean excluded = courier.exclude();
        try {
            sendParcel();
            long result = Ucp.sendFrame(handle, connection, address, bytes, registration, token);
            if (result > 0) {
                courier.summon();
            }
            return result;
        } finally {
            courier.admit(excluded);
        }
    }

    /** Counts a frame that need not leave at once, and returns whether it belongs to a burst. */
    boolean continuesBurst(long connection) {
        framesInARow = connection == lastConnection ? Math.min(framesInARow, FRAMES_BEFORE_BURST) + 1 : 1;
        lastConnection = connection;
        return framesInARow > FRAMES_BEFORE_BURST;
    }

    /** Adds a frame to the parcel for a connection; false if there can be none now. */
    boolean gather(long connection, Memory frame, IntSupplier nextNumber) {
        boolean excluded = courier.exclude();
        try {
            if (!parcel.isOpenFor(connection)) {
                sendParcel();
                if (parcel.isInFlight()) {
                    return false;
                }
                parcel.open(connection, nextNumber.getAsInt());
            }
            if (!parcel.add(frame)) {
                sendParcel();
            }
            courier.summon();
            return true;
        } finally {
            courier.admit(excluded);
        }
    }

    /** Sends the parcel off, and returns whether UCX has finished with it. */
    boolean isFlushed() {
        return call(worker -> parcel.isInFlight() ? Ucp.BUSY : Ucp.OK) == Ucp.OK;
    }

    void parcelEnded(int status) {
        Ucp.require(status, SEND_PARCEL);
        run(worker -> parcel.landed());
    }

    boolean poll(Events.Listener listener) {
        long batch;
        framesInARow = 0;
        boolean excluded = courier.exclude();
        try {
            sendParcel();
            Ucp.require(parcelFailure, SEND_PARCEL);
            attend(Attendance.POLLING);
            batch = onDevice(pollCall);
        } finally {
            courier.admit(excluded);
        }
        if (Ucp.require(batch, "queue what arrived") == 0) {
            return false;
        }
        events.read(batch, listener);
        return true;
    }

    /** Answers as {@link Pollable#prepareToSleep} does. */
    int prepareToSleep() {
        long result = call(armCall);
        return result == Ucp.BUSY ? Pollable.STAY_AWAKE : (int) Ucp.require(result, "wait for events");
    }

    @Override
    public void close() {
        courier.close();
        onDevice(() -> {
            Ucp.destroyWorker(handle);
            return Ucp.OK;
        });
        parcel.free();
    }

    private long arm(long worker) {
        int status = Ucp.arm(worker);
        attend(status == Ucp.OK ? Attendance.SLEEPING : Attendance.POLLING);
        return status == Ucp.OK ? Ucp.eventDescriptor(worker) : status;
    }

    /** Needs no summons: the courier has been on duty since the parcel was opened. */
    private void sendParcel() {
        if (parcel.isOpen()) {
            parcelFailure = Math.min(parcelFailure, parcel.send(handle, Tokens.PARCEL));
        }
    }

    /** The courier's round. What it finds waits in the queue for the rank's next poll. */
    private boolean advanceUnattended() {
        sendParcel();
        if (Ucp.unsentFrames(handle) == 0) {
            courier.dismiss();
        } else if (attendance == Attendance.POLLING) {
            attend(Attendance.ABSENT);
        } else if (attendance == Attendance.ABSENT) {
            return onDevice(() -> Ucp.advance(handle, MAX_UNREAD)) > 0;
        }
        return false;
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
}
