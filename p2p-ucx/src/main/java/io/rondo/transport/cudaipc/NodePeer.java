package io.rondo.transport.cudaipc;

import io.rondo.cuda.GpuContext;
import io.rondo.memory.Memory;
import io.rondo.os.FileHandle;
import io.rondo.transport.Doorbell;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What one rank of the node has posted beside its doorbell about its GPU, and how to ask it for help. */
final class NodePeer {
    private static final int STATE = 0;
    private static final int UUID_HIGH = 8;
    private static final int UUID_LOW = 16;
    private static final int SIGNALS = 24;
    private static final int BOARD = SIGNALS + FileHandle.BYTES;
    private static final int HAS_BOUNCE = BOARD + FileHandle.BYTES;
    private static final int BOUNCE = HAS_BOUNCE + Long.BYTES;

    private static final long OUTSIDE = 0;
    private static final long SERVING = 1;

    /** It let a job wait, and has not polled since. */
    private static final long AWAY = 2;

    private final Doorbell doorbell;
    private final Memory notice;

    /** Where a caller has posted work. Each has a word with a bit for each rank, modulo 64, on cache lines of its own. */
    enum Errand {
        BOARD(128),
        BOUNCE(256);

        private final int callers;

        Errand(int callers) {
            this.callers = callers;
        }
    }

    NodePeer(Doorbell doorbell) {
        this.doorbell = doorbell;
        this.notice = doorbell.noticeboard();
    }

    void join(GpuContext gpu, OffloadQueue board) {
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

    /** Says that the rank at this index on the node has posted work. */
    void call(Errand errand, int caller) {
        long callers;
        do {
            callers = notice.getLongAcquire(errand.callers);
        } while (!notice.compareAndSetLong(errand.callers, callers, callers | bit(caller)));
        doorbell.ring();
    }

    /** The {@link #bit}s of those who have called since the last time. */
    long takeCallers(Errand errand) {
        long callers;
        do {
            callers = notice.getLongAcquire(errand.callers);
        } while (callers != 0 && !notice.compareAndSetLong(errand.callers, callers, 0));
        return callers;
    }

    void ring() {
        doorbell.ring();
    }

    void announce(FileHandle bounce) {
        bounce.write(notice.asByteBuffer(BOUNCE, FileHandle.BYTES));
        notice.putLongRelease(HAS_BOUNCE, 1);
    }

    void withdrawBounce() {
        notice.putLongRelease(HAS_BOUNCE, 0);
    }

    @Nullable
    FileHandle bounce() {
        return notice.getLongAcquire(HAS_BOUNCE) == 0 ? null : handleAt(BOUNCE);
    }

    FileHandle signals() {
        return handleAt(SIGNALS);
    }

    FileHandle board() {
        return handleAt(BOARD);
    }

    static long bit(int caller) {
        return 1L << (caller % Long.SIZE);
    }

    private FileHandle handleAt(int offset) {
        return FileHandle.read(notice.asByteBuffer(offset, FileHandle.BYTES));
    }
}
