package io.rondo.transport.cudaipc;

import io.rondo.cuda.Gpu;
import io.rondo.memory.Memory;
import io.rondo.os.FileHandle;
import io.rondo.transport.Doorbell;
import java.util.UUID;

/** What one rank of the node has posted beside its doorbell about its GPU, and how to ask it for help. */
final class Member {
    private static final int STATE = 0;
    private static final int UUID_HIGH = 8;
    private static final int UUID_LOW = 16;
    private static final int SIGNALS = 24;
    private static final int BOARD = SIGNALS + FileHandle.BYTES;

    /** A bit for each rank, modulo 64, that has posted a job for this one. Busy, so on cache lines of its own. */
    private static final int CALLERS = 128;

    private static final long OUTSIDE = 0;
    private static final long SERVING = 1;

    /** It let a job wait, and has not polled since. */
    private static final long AWAY = 2;

    private final Doorbell doorbell;
    private final Memory notice;

    Member(Doorbell doorbell) {
        this.doorbell = doorbell;
        this.notice = doorbell.noticeboard();
    }

    void join(Gpu gpu, Board board) {
        notice.putLong(UUID_HIGH, gpu.device().uuid().getMostSignificantBits());
        notice.putLong(UUID_LOW, gpu.device().uuid().getLeastSignificantBits());
        gpu.signals().handle().write(notice.asByteBuffer(SIGNALS, FileHandle.BYTES));
        board.handle().write(notice.asByteBuffer(BOARD, FileHandle.BYTES));
        notice.putLongRelease(STATE, SERVING);
    }

    void leave() {
        notice.putLongRelease(STATE, OUTSIDE);
    }

    boolean hasJoined() {
        return notice.getLongAcquire(STATE) != OUTSIDE;
    }

    boolean serves(UUID device) {
        return notice.getLongAcquire(STATE) == SERVING
                && notice.getLong(UUID_HIGH) == device.getMostSignificantBits()
                && notice.getLong(UUID_LOW) == device.getLeastSignificantBits();
    }

    /** Spares everybody the wait for this rank until it polls again. */
    void markAway() {
        notice.compareAndSetLong(STATE, SERVING, AWAY);
        doorbell.ring();
    }

    void markBack() {
        if (notice.getLongAcquire(STATE) == AWAY) {
            notice.putLongRelease(STATE, SERVING);
        }
    }

    /** Says that the rank at this index on the node has posted a job. */
    void call(int caller) {
        long callers;
        do {
            callers = notice.getLongAcquire(CALLERS);
        } while (!notice.compareAndSetLong(CALLERS, callers, callers | bit(caller)));
        doorbell.ring();
    }

    /** The {@link #bit}s of those who have called since the last time. */
    long takeCallers() {
        long callers;
        do {
            callers = notice.getLongAcquire(CALLERS);
        } while (callers != 0 && !notice.compareAndSetLong(CALLERS, callers, 0));
        return callers;
    }

    FileHandle signals() {
        return FileHandle.read(notice.asByteBuffer(SIGNALS, FileHandle.BYTES));
    }

    FileHandle board() {
        return FileHandle.read(notice.asByteBuffer(BOARD, FileHandle.BYTES));
    }

    static long bit(int caller) {
        return 1L << (caller % Long.SIZE);
    }
}
