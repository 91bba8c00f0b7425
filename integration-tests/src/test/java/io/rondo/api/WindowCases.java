package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Datatype;
import mpi.Info;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpi.Win;

/** One-sided communication: the model on each kind of window, and the odd calls. */
class WindowCases extends Cases {
    public void randomEpochsEndAsInASerialModel() {
        for (RandomWindows.Kind kind : List.of(RandomWindows.Kind.values()).subList(0, 4)) {
            RandomWindows.run(kind, false, 4 + kind.ordinal());
        }
    }

    public void windowsMayBeEmptyAndAccessesMayTouchNothing() {
        IntBuffer base = me == 0 ? direct(7) : null;
        Win win = lenient(new Win(base, me == 0 ? 1 : 0, 1, MPI.INFO_NULL, world));
        int[] found = {-1};
        win.fence(MPI.MODE_NOPRECEDE | MPI.MODE_NOPUT);
        win.put(null, 0, MPI.INT, right, 99, 0, MPI.INT);
        win.accumulate(null, 0, MPI.INT, right, 0, 0, MPI.INT, MPI.SUM);
        win.get(null, 5, MPI.INT, MPI.PROC_NULL, 0, 5, MPI.INT);
        win.getAccumulate(null, 0, MPI.DATATYPE_NULL, found, 1, MPI.INT, 0, 0, 1, MPI.INT, MPI.NO_OP);
        win.fence(MPI.MODE_NOSUCCEED | MPI.MODE_NOSTORE);
        assertThat(found).containsExactly(7);
        win.lock(MPI.LOCK_EXCLUSIVE, MPI.PROC_NULL, 0);
        win.rPut(found, 1, MPI.INT, MPI.PROC_NULL, 0, 1, MPI.INT).waitFor();
        win.flush(MPI.PROC_NULL);
        win.unlock(MPI.PROC_NULL);
        win.post(MPI.GROUP_EMPTY, 0);
        win.start(MPI.GROUP_EMPTY, 0);
        win.complete();
        assertThat(win.test()).isTrue();
        assertThat(win.getAttr(MPI.WIN_SIZE)).isEqualTo(me == 0 ? 4 : 0);
        win.free();
    }

    public void eachRankHasItsOwnSizeAndUnitCountedInElements() {
        LongBuffer base = MPI.newLongBuffer(40);
        Win win = new Win(base, 20 + me, me + 1, MPI.INFO_NULL, world);
        assertThat(win.getAttr(MPI.WIN_SIZE)).isEqualTo(8 * (20 + me));
        assertThat(win.getAttr(MPI.WIN_DISP_UNIT)).isEqualTo(8 * (me + 1));
        assertThat((Long) win.getAttr(MPI.WIN_BASE)).isPositive();
        win.fence(0);
        win.put(new long[] {me + 1}, 1, MPI.LONG, right, 3, 1, MPI.LONG);
        win.fence(0);
        assertThat(base.get(3 * (me + 1))).isEqualTo(left + 1);
        win.free();
    }

    public void theConstructorWithAFlavorExposesItsBufferOrElseAllocates() {
        for (int flavor : new int[] {Win.FLAVOR_PRIVATE, Win.FLAVOR_SHARED}) {
            IntBuffer base = me == 0 ? direct(5) : direct(5, 6, 7);
            Win win = new Win(3, 1, MPI.INFO_NULL, world, base, flavor);
            win.fence(0);
            win.put(direct(9), 1, MPI.INT, right, 2, 1, MPI.INT);
            win.fence(0);
            assertThat(me == 0 ? win.getBuffer().asIntBuffer() : base)
                    .isEqualTo(me == 0 ? direct(0, 0, 9) : direct(5, 6, 9));
            assertThat(base.get(0)).isEqualTo(5);
            win.free();
        }
        assertRaises(MPI.ERR_ARG, () -> new Win(1, 1, MPI.INFO_NULL, world, direct(1), 2));
    }

    public void aSharedWindowIsOneTableAndItsBuffersOutliveIt() {
        Intracomm node = world.splitType(Comm.TYPE_SHARED, 0, MPI.INFO_NULL);
        Win win = lenient(Win.allocateShared(4L * me, 4, MPI.INFO_NULL, node));
        IntBuffer own = win.getBuffer().asIntBuffer();
        win.lockAll(MPI.MODE_NOCHECK);
        IntStream.range(0, me).forEach(i -> own.put(i, me));
        win.sync();
        node.barrier();
        win.sync();
        int[] expected = IntStream.range(0, size)
                .flatMap(rank -> IntStream.range(0, rank).map(i -> rank))
                .toArray();
        IntBuffer table = win.sharedQuery(0, 0, 4 * expected.length).asIntBuffer();
        assertThat(table).isEqualTo(IntBuffer.wrap(expected));
        assertThat(win.sharedQuery(right).capacity()).isEqualTo(4 * right);
        assertThat(win.sharedQuery(MPI.PROC_NULL).getInt(0)).isEqualTo(1);
        assertRaises(MPI.ERR_RMA_RANGE, () -> win.sharedQuery(0, 1, 4 * expected.length));
        win.unlockAll();
        win.free();
        System.gc();
        assertThat(table.get(0)).isZero();
        assertThat(table.put(0, 3).get(0)).isEqualTo(3);
        node.free();
    }

    /** Allocated memory takes room only where it is touched. */
    public void aWindowMayExceedFourGibibytes() {
        long bytes = 5L << 30;
        Win win = lenient(Win.allocate(bytes, 8, MPI.INFO_NULL, world));
        win.fence(0);
        win.put(MPI.newLongBuffer(1).put(0, me + 1), 1, MPI.LONG, right, (int) (bytes / 8 - 1), 1, MPI.LONG);
        win.fence(0);
        assertThat(win.getBuffer(bytes - 8, 8).getLong(0)).isEqualTo(left + 1);
        assertThat(win.getAttr(MPI.WIN_SIZE)).isEqualTo(bytes);
        assertRaises(MPI.ERR_SIZE, win::getBuffer);
        win.free();
    }

    public void shortCopiesIgnorePositionLimitAndAlignment() {
        onEachKind(16, (win, base) -> {
            IntBuffer limited = direct(1, 2).limit(1).position(1);
            LongBuffer back = MPI.newLongBuffer(1);
            win.fence(0);
            win.put(limited, 2, MPI.INT, right, 0, 2, MPI.INT);
            win.put(direct(-1), 1, MPI.INT, right, 9, 1, MPI.INT);
            win.fence(0);
            win.get(back, 5, MPI.BYTE, right, 8, 5, MPI.BYTE);
            win.fence(0);
            assertThat(new int[] {base.getInt(0), base.getInt(4), base.getInt(9)})
                    .containsExactly(1, 2, -1);
            assertThat(back.get(0)).isEqualTo(base.getLong(8));
        });
    }

    public void pairsAreAccumulatedWholeThroughDerivedTypes() {
        Datatype[] types = {MPI.SHORT_INT, MPI.DOUBLE_INT, MPI.INT2};
        for (Datatype type : types) {
            int extent = type.getExtent();
            int indexAt = type == MPI.DOUBLE_INT ? 8 : 4;
            Datatype everyOther = committed(Datatype.createVector(3, 2, 3, type));
            onEachKind(9 * extent, (win, base) -> {
                ByteBuffer mine = MPI.newByteBuffer(6 * extent);
                for (int i = 0; i < 6; i++) {
                    int value = i % size == me ? 5 : 1;
                    if (type == MPI.DOUBLE_INT) {
                        mine.putDouble(i * extent, value);
                    } else if (type == MPI.INT2) {
                        mine.putInt(i * extent, value);
                    } else {
                        mine.putShort(i * extent, (short) value);
                    }
                    mine.putInt(i * extent + indexAt, me + 1);
                }
                win.fence(0);
                win.accumulate(mine, 6, type, 0, 0, 1, everyOther, MPI.MAXLOC);
                win.fence(0);
                win.getAccumulate(null, 0, type, mine, 6, type, 0, 0, 1, everyOther, MPI.NO_OP);
                win.fence(0);
                for (int i = 0; i < 6; i++) {
                    assertThat(mine.getInt(i * extent + indexAt)).isEqualTo(i % size + 1);
                    assertThat(base.getInt((i / 2 * 3 + i % 2) * extent + indexAt))
                            .isEqualTo(me == 0 ? i % size + 1 : 0);
                }
                assertThat(base.getInt(2 * extent + indexAt)).isZero();
            });
        }
    }

    public void structsOfOneTypeAccumulateAndOthersOnlyReplace() {
        Datatype ints = committed(
                Datatype.createStruct(new int[] {1, 1}, new int[] {8, -4}, new Datatype[] {MPI.INT, MPI.INT}));
        Datatype mixed = committed(
                Datatype.createStruct(new int[] {1, 1}, new int[] {0, 4}, new Datatype[] {MPI.INT, MPI.FLOAT}));
        onEachKind(24, (win, base) -> {
            win.fence(0);
            win.accumulate(new int[] {1, 2}, 2, MPI.INT, right, 4, 1, ints, MPI.SUM);
            win.accumulate(direct(3, 4), 1, mixed, right, 16, 1, mixed, MPI.REPLACE);
            assertRaises(MPI.ERR_TYPE, () -> win.accumulate(direct(3, 4), 1, mixed, right, 16, 1, mixed, MPI.SUM));
            assertRaises(MPI.ERR_RMA_RANGE, () -> win.put(new int[2], 2, MPI.INT, right, 3, 1, ints));
            win.fence(0);
            assertThat(base.asIntBuffer()).isEqualTo(direct(2, 0, 0, 1, 3, 4));
        });
    }

    public void aCounterAndALockOfCompareAndSwapHoldUnderContention() {
        int rounds = 100;
        onEachKind(24, (win, base) -> {
            long[] value = new long[1];
            long tickets = 0;
            win.lockAll(0);
            for (int round = 0; round < rounds; round++) {
                value[0] = 1;
                win.fetchAndOp(value, value, MPI.LONG, 0, 0, MPI.SUM);
                win.flush(0);
                tickets += value[0];
                do {
                    value[0] = 0;
                    win.compareAndSwap(new long[] {me + 1}, value, value, MPI.LONG, 0, 8);
                    win.flush(0);
                } while (value[0] != 0);
                win.get(value, 1, MPI.LONG, 0, 16, 1, MPI.LONG);
                win.flush(0);
                win.put(new long[] {value[0] + 1}, 1, MPI.LONG, 0, 16, 1, MPI.LONG);
                win.flush(0);
                win.accumulate(new long[1], 1, MPI.LONG, 0, 8, 1, MPI.LONG, MPI.REPLACE);
                win.flushAll();
            }
            win.unlockAll();
            value[0] = tickets;
            world.allReduce(value, 1, MPI.LONG, MPI.SUM);
            long total = (long) rounds * size;
            assertThat(value[0]).isEqualTo(total * (total - 1) / 2);
            assertThat(base.getLong(16)).isEqualTo(me == 0 ? total : 0);
        });
    }

    public void threadsShareOneEpoch() {
        onEachKind(4, (win, base) -> {
            win.lockAll(0);
            IntStream.range(0, 600).parallel().forEach(i -> {
                win.accumulate(new int[] {1}, 1, MPI.INT, i % size, 0, 1, MPI.INT, MPI.SUM);
                win.flush(i % size);
            });
            win.unlockAll();
            world.barrier();
            assertThat(base.getInt(0)).isEqualTo(600);
        });
    }

    public void aRankThatPollsItsOwnWindowStarvesNobody() {
        onEachKind(4, (win, base) -> {
            for (boolean all = me != 0; !all; win.unlock(0)) {
                win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
                all = base.getInt(0) == size - 1;
            }
            if (me != 0) {
                win.lock(me % 2 == 0 ? MPI.LOCK_EXCLUSIVE : MPI.LOCK_SHARED, 0, 0);
                win.accumulate(new int[] {1}, 1, MPI.INT, 0, 0, 1, MPI.INT, MPI.SUM);
                win.unlock(0);
            }
        });
    }

    public void aTargetThatMakesNoCallIsStillServed() {
        onEachKind(4, (win, base) -> {
            if (me == 1) {
                win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
                win.put(new int[] {1}, 1, MPI.INT, 0, 0, 1, MPI.INT);
                win.unlock(0);
            }
            while (me == 0 && base.getInt(0) == 0) {
                LockSupport.parkNanos(100_000);
            }
        });
    }

    public void manyGetsOfOneEpochAllArriveThoughTheirBuffersAreDropped() {
        int count = 700;
        onEachKind(4 * count, (win, base) -> {
            base.asIntBuffer().put(dataOf(me, count));
            int[] array = new int[count];
            IntBuffer direct = MPI.newIntBuffer(count);
            win.fence(0);
            for (int i = 0; i < count; i++) {
                win.get(MPI.slice(array, i), 1, MPI.INT, right, 4 * i, 1, MPI.INT);
                win.get(MPI.slice(direct, i), 1, MPI.INT, left, 4 * i, 1, MPI.INT);
            }
            win.get(MPI.newIntBuffer(100), 100, MPI.INT, right, 0, 100, MPI.INT);
            System.gc();
            win.fence(0);
            assertThat(array).isEqualTo(dataOf(right, count));
            assertThat(direct.clear()).isEqualTo(IntBuffer.wrap(dataOf(left, count)));
        });
    }

    public void aBufferThatNeedsACopyIsFilledByTheFlush() {
        onEachKind(8, (win, base) -> {
            base.putInt(4, me + 1);
            IntBuffer hidden =
                    ByteBuffer.allocate(4).order(ByteOrder.nativeOrder()).asIntBuffer();
            world.barrier();
            win.lock(MPI.LOCK_SHARED, right, 0);
            Request request = win.rGet(hidden, 1, MPI.INT, right, 4, 1, MPI.INT);
            win.flushLocalAll();
            assertThat(hidden.get(0)).isEqualTo(right + 1);
            hidden.put(0, -1);
            request.waitFor();
            assertThat(hidden.get(0)).isEqualTo(-1);
            win.unlock(right);
        });
    }

    /** Rank 0 exposes an array, which takes messages, and the others direct buffers. */
    public void aFlushOfOneRankDeliversThoughAnAccessToAnotherIsUnderWay() {
        Win win = new Win(me == 0 ? new int[] {1} : direct(me + 1), 1, 1, MPI.INFO_NULL, world);
        win.lockAll(0);
        for (int round = 0; round < 3; round++) {
            IntBuffer hidden =
                    ByteBuffer.allocate(8).order(ByteOrder.nativeOrder()).asIntBuffer();
            win.sync();
            win.get(hidden.slice(1, 1), 1, MPI.INT, 0, 0, 1, MPI.INT);
            win.get(hidden, 1, MPI.INT, 1, 0, 1, MPI.INT);
            win.flush(1);
            assertThat(hidden.get(0)).isEqualTo(2);
            win.flush(0);
        }
        win.unlockAll();
        win.free();
    }

    public void singleValuesAreUpdatedAlikeFromEachKindOfBuffer() {
        onEachKind(24, (win, base) -> {
            IntBuffer ints = direct(-3, 0).limit(1);
            ByteBuffer bytes = MPI.newByteBuffer(8).putInt(0, -3).putInt(4, 9);
            LongBuffer longs = MPI.newLongBuffer(1).put(0, -1L << 40);
            double[] doubles = {0.25};
            win.lock(MPI.LOCK_EXCLUSIVE, right, 0);
            win.accumulate(ints, 1, MPI.INT, right, 0, 1, MPI.INT, MPI.SUM);
            win.compareAndSwap(new int[] {-7}, bytes, ints, MPI.INT, right, 0);
            win.accumulate(longs, 1, MPI.LONG, right, 8, 1, MPI.LONG, MPI.MIN);
            win.accumulate(doubles, 1, MPI.DOUBLE, right, 16, 1, MPI.DOUBLE, MPI.REPLACE);
            win.flush(right);
            win.fetchAndOp(direct(1).limit(0), bytes, MPI.INT, right, 0, MPI.SUM);
            win.fetchAndOp(new long[] {5}, longs.put(0, 0), MPI.LONG, right, 8, MPI.SUM);
            win.fetchAndOp(MPI.newDoubleBuffer(1).put(0, -2), doubles, MPI.DOUBLE, right, 16, MPI.PROD);
            win.unlock(right);
            world.barrier();
            assertThat(new Object[] {ints.get(0), bytes.getInt(0), bytes.getInt(4), longs.get(0), doubles[0]})
                    .containsExactly(-3, -7, 9, -1L << 40, 0.25);
            assertThat(new Object[] {base.getInt(0), base.getInt(4), base.getLong(8), base.getDouble(16)})
                    .containsExactly(-6, 0, (-1L << 40) + 5, -0.5);
        });
    }

    public void aDynamicWindowHoldsOnlyWhatIsAttachedNow() {
        Win win = lenient(new Win(MPI.INFO_NULL, world));
        IntBuffer[] cells = new IntBuffer[300];
        long[] addresses = new long[cells.length];
        for (int i = 0; i < cells.length; i++) {
            cells[i] = direct(0, 0);
            win.attach(cells[i], 2);
            addresses[i] = win.getAddress(MPI.slice(cells[i], 1));
        }
        assertThat(win.getAddress(cells[0])).isZero();
        assertRaises(MPI.ERR_RMA_ATTACH, () -> win.attach(MPI.slice(cells[3], 1), 1));
        assertRaises(MPI.ERR_BASE, () -> win.detach(direct(1)));
        win.attach(null, 0);
        win.detach(null);
        win.detach(cells[1]);
        world.sendRecvReplace(addresses, addresses.length, MPI.LONG, left, 0, right, 0);
        win.lockAll(0);
        for (int i = 2; i < cells.length; i++) {
            win.put(new int[] {i}, 1, MPI.INT, right, addresses[i], 1, MPI.INT);
        }
        for (int cell : new int[] {0, 1, 299}) {
            for (int ints : new int[] {2, LARGE}) {
                assertRaises(MPI.ERR_RMA_RANGE, () -> {
                    win.put(dataOf(me, ints), ints, MPI.INT, right, addresses[cell], ints, MPI.INT);
                    win.flush(right);
                });
                assertRaises(MPI.ERR_RMA_RANGE, () -> {
                    win.get(new int[ints], ints, MPI.INT, right, addresses[cell], ints, MPI.INT);
                    win.flush(right);
                });
            }
        }
        win.unlockAll();
        world.barrier();
        for (int i = 0; i < cells.length; i++) {
            assertThat(cells[i].clear()).isEqualTo(direct(0, i < 2 ? 0 : i));
        }
        assertThat(win.getAttr(MPI.WIN_BASE)).isEqualTo(0L);
        win.free();
    }

    public void aWindowHasANameHintsAttributesAndAHandlerAndOutlivesItsCommunicator() {
        Intracomm reversed = world.split(0, -me);
        Info info = new Info();
        info.set("no_locks", "true");
        Win win = Win.allocate(4, 4, info, reversed);
        reversed.free();
        assertThat(worldRanks(win.getGroup())).isEqualTo(ints(size, rank -> size - 1 - rank));
        assertThat(win.getErrhandler()).isSameAs(MPI.ERRORS_ARE_FATAL);
        lenient(win).callErrhandler(MPI.ERR_OTHER);
        assertThat(win.getName()).isEmpty();
        win.setName("table");
        assertThat(win).hasToString("Win[table, rank " + (size - 1 - me) + " of " + size + "]");
        assertThat(win.getInfo().get("no_locks")).isEqualTo("true");
        assertThat(win.getInfo().get("accumulate_ordering")).isEqualTo("rar,raw,war,waw");
        outOfEpoch(() -> win.lock(MPI.LOCK_SHARED, 0, 0), () -> win.lockAll(0));
        int key = Win.createKeyval();
        win.setAttr(key, "value");
        assertThat(win.getAttr(key)).isEqualTo("value");
        win.deleteAttr(key);
        assertThat(win.getAttr(key)).isNull();
        assertRaises(MPI.ERR_KEYVAL, () -> win.setAttr(MPI.WIN_SIZE, 1));
        assertRaises(MPI.ERR_KEYVAL, () -> win.getAttr(Comm.createKeyval()));
        Win.freeKeyval(key);
        win.post(world.getGroup().incl(new int[] {left}), 0);
        win.start(world.getGroup().incl(new int[] {right}), 0);
        win.put(new int[] {me}, 1, MPI.INT, size - 1 - right, 0, 1, MPI.INT);
        win.complete();
        pollFor(() -> win.test() ? win : null);
        assertThat(win.getBuffer().getInt(0)).isEqualTo(left);
        win.fence(0);
        win.free();
        for (Runnable call : List.<Runnable>of(win::free, win::sync, () -> win.fence(0), win::getName)) {
            assertRaises(MPI.ERR_WIN, call);
        }
        assertRaises(MPI.ERR_WIN, () -> win.put(new int[1], 1, MPI.INT, 0, 0, 1, MPI.INT));
        win.close();
    }

    public void aWindowKeepsItsBufferAliveAndManyLeaveNoDescriptor() {
        WeakReference<IntBuffer> buffer = new WeakReference<>(direct(3));
        Win kept = new Win(buffer.get(), 1, 1, MPI.INFO_NULL, world);
        System.gc();
        assertThat(buffer.get()).isNotNull();
        int descriptors = new File("/proc/self/fd").list().length;
        for (int i = 0; i < 30; i++) {
            try (Win win = Win.allocate(100, 1, MPI.INFO_NULL, world)) {
                win.getBuffer().put(0, (byte) 1);
                win.fence(0);
            }
        }
        assertThat(new File("/proc/self/fd").list().length).isLessThan(descriptors + 15);
        kept.fence(0); // It is left to Finalize, as programs do.
    }

    /** Runs a body on a window of zeros over allocated memory, a direct buffer and an array, with a unit of one byte. */
    final void onEachKind(int bytes, BiConsumer<Win, ByteBuffer> body) {
        for (int kind = 0; kind < 3; kind++) {
            ByteBuffer base = kind == 1
                    ? MPI.newByteBuffer(bytes)
                    : ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
            Win win = lenient(
                    kind == 0
                            ? Win.allocate(bytes, 1, MPI.INFO_NULL, world)
                            : new Win(base, bytes, 1, MPI.INFO_NULL, world));
            body.accept(win, kind == 0 ? win.getBuffer() : base);
            win.free();
        }
    }

    static Win lenient(Win win) {
        win.setErrhandler(MPI.ERRORS_RETURN);
        return win;
    }

    static void outOfEpoch(Runnable... calls) {
        for (Runnable call : calls) {
            assertRaises(MPI.ERR_RMA_SYNC, call);
        }
    }
}
