package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import mpi.Datatype;
import mpi.Group;
import mpi.MPI;
import mpi.Op;
import mpi.UserFunction;
import mpi.Win;

/** One-sided calls that are wrong. */
final class WindowErrorCases extends WindowCases {
    public void wrongSynchronisationIsRefusedAndChangesNothing() {
        Group self = MPI.COMM_SELF.getGroup();
        onEachKind(4, (win, base) -> {
            Runnable put = () -> win.put(new int[] {1}, 1, MPI.INT, right, 0, 1, MPI.INT);
            outOfEpoch(put, () -> win.unlock(0), win::unlockAll, win::complete, win::waitFor, win::test);
            outOfEpoch(() -> win.flush(0), win::flushAll, () -> win.flushLocal(0), win::flushLocalAll);
            win.fence(MPI.MODE_NOSUCCEED);
            outOfEpoch(put);
            win.fence(0);
            win.lock(MPI.LOCK_SHARED, me, 0);
            outOfEpoch(put, () -> win.lock(MPI.LOCK_SHARED, me, 0), () -> win.lockAll(0), () -> win.fence(0));
            outOfEpoch(() -> win.start(self, 0), win::free, win::unlockAll, () -> win.flush(right));
            win.unlock(me);
            win.lockAll(0);
            outOfEpoch(() -> win.lock(MPI.LOCK_EXCLUSIVE, 0, 0), () -> win.unlock(0), () -> win.lockAll(0));
            win.unlockAll();
            win.post(self, 0);
            win.start(self, 0);
            assertThat(win.test()).isFalse();
            outOfEpoch(put, () -> win.post(self, 0), () -> win.start(self, 0), () -> win.lockAll(0), win::free);
            win.complete();
            win.waitFor();
            outOfEpoch(put);
            world.barrier();
            assertThat(base.getInt(0)).isZero();
        });
    }

    public void wrongArgumentsAreRefusedAndWriteNothing() {
        Op own = new Op(new UserFunction() {}, true);
        int[] two = {1, 2};
        onEachKind(8, (win, base) -> {
            assertRaises(MPI.ERR_ASSERT, () -> win.fence(MPI.MODE_NOCHECK));
            assertRaises(MPI.ERR_ASSERT, () -> win.lockAll(MPI.MODE_NOPUT));
            assertRaises(MPI.ERR_LOCKTYPE, () -> win.lock(0, 0, 0));
            assertRaises(MPI.ERR_RANK, () -> win.lock(MPI.LOCK_SHARED, -1, 0));
            assertRaises(MPI.ERR_GROUP, () -> win.start(null, 0));
            assertRaises(MPI.ERR_RMA_FLAVOR, () -> win.attach(two, 1));
            assertRaises(MPI.ERR_RMA_FLAVOR, () -> win.sharedQuery(0));
            win.fence(0);
            assertRaises(MPI.ERR_RANK, () -> win.put(two, 1, MPI.INT, size, 0, 1, MPI.INT));
            assertRaises(MPI.ERR_DISP, () -> win.put(two, 1, MPI.INT, right, -1, 1, MPI.INT));
            assertRaises(MPI.ERR_RMA_RANGE, () -> win.put(two, 2, MPI.INT, right, 1, 2, MPI.INT));
            assertRaises(MPI.ERR_RMA_RANGE, () -> win.put(two, 2, MPI.INT, right, Long.MAX_VALUE - 2, 2, MPI.INT));
            assertRaises(MPI.ERR_RMA_RANGE, () -> win.fetchAndOp(two, two, MPI.INT, right, 5, MPI.SUM));
            assertRaises(MPI.ERR_COUNT, () -> win.put(two, -1, MPI.INT, right, 0, -1, MPI.INT));
            assertRaises(MPI.ERR_TRUNCATE, () -> win.put(two, 2, MPI.INT, right, 0, 1, MPI.INT));
            assertRaises(MPI.ERR_TRUNCATE, () -> win.get(two, 1, MPI.INT, right, 0, 2, MPI.INT));
            assertRaises(MPI.ERR_BUFFER, () -> win.put(null, 1, MPI.INT, right, 0, 1, MPI.INT));
            assertRaises(MPI.ERR_BUFFER, () -> win.put(direct(1), 2, MPI.INT, right, 0, 2, MPI.INT));
            assertRaises(MPI.ERR_BUFFER, () -> win.fetchAndOp(two, null, MPI.INT, right, 0, MPI.SUM));
            assertRaises(
                    MPI.ERR_TYPE, () -> win.put(two, 1, MPI.INT, right, 0, 1, Datatype.createContiguous(1, MPI.INT)));
            assertRaises(MPI.ERR_TYPE, () -> win.accumulate(two, 1, MPI.FLOAT, right, 0, 1, MPI.FLOAT, MPI.SUM));
            for (Op op : new Op[] {own, MPI.NO_OP, MPI.MAXLOC, null}) {
                assertRaises(MPI.ERR_OP, () -> win.accumulate(two, 1, MPI.INT, right, 0, 1, MPI.INT, op));
            }
            assertThatIllegalArgumentException().isThrownBy(() -> win.put(two, 1, MPI.INT, right, 0, 4, MPI.BYTE));
            win.fence(0);
            assertThat(base.getLong(0)).isZero();
        });
        assertRaises(MPI.ERR_SIZE, () -> new Win(direct(1), -1, 1, MPI.INFO_NULL, world));
        assertRaises(MPI.ERR_DISP, () -> new Win(direct(1), 1, 0, MPI.INFO_NULL, world));
        assertRaises(MPI.ERR_BUFFER, () -> new Win(direct(1), 2, 1, MPI.INFO_NULL, world));
        assertRaises(MPI.ERR_BUFFER, () -> new Win(direct(1).asReadOnlyBuffer(), 1, 1, MPI.INFO_NULL, world));
        for (long tooMany : new long[] {1L << 60, Long.MAX_VALUE}) {
            assertThat(assertRaises(MPI.ERR_NO_MEM, () -> Win.allocate(me == 1 ? tooMany : 8, 1, MPI.INFO_NULL, world)))
                    .hasMessageContaining("cannot get the window's memory: cannot ");
        }
        assertRaises(MPI.ERR_NOT_SAME, () -> {
            Win mixed = me == 0 ? new Win(MPI.INFO_NULL, world) : Win.allocate(8, 1, MPI.INFO_NULL, world);
            mixed.free();
        });
    }

    public void valuesInTheOtherByteOrderAreCopiedButNotMixedOrSummed() {
        ByteOrder other =
                ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
        IntBuffer base = ByteBuffer.allocateDirect(4).order(other).asIntBuffer();
        IntBuffer alike =
                ByteBuffer.allocateDirect(4).order(other).asIntBuffer().put(0, 77);
        Win win = lenient(new Win(base, 1, 1, MPI.INFO_NULL, world));
        win.fence(0);
        assertRaises(MPI.ERR_TYPE, () -> win.put(new int[] {1}, 1, MPI.INT, right, 0, 1, MPI.INT));
        assertRaises(MPI.ERR_BUFFER, () -> win.accumulate(alike, 1, MPI.INT, right, 0, 1, MPI.INT, MPI.SUM));
        win.put(alike, 1, MPI.INT, right, 0, 1, MPI.INT);
        win.fence(0);
        assertThat(base.get(0)).isEqualTo(77);
        win.free();
    }
}
