package io.rondo.api;

import static io.rondo.api.Foreign.allocate;
import static io.rondo.api.Foreign.arena;
import static io.rondo.api.Foreign.asInts;
import static io.rondo.api.Foreign.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.nio.IntBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.Prequest;
import mpi.Request;
import mpi.Win;

/** A {@code MemorySegment} as a buffer, which needs Java 22. */
final class SegmentCases extends Cases {
    /** So many ints that a shared arena is held open. */
    private static final int HELD = 300_000;

    public void aSegmentOfAnyArenaServesEveryKindOfCall() {
        Datatype everyOther = committed(Datatype.createVector(2, 1, 2, MPI.INT));
        for (String kind : List.of("ofConfined", "ofShared", "ofAuto", "global")) {
            for (int count : new int[] {4, HELD}) {
                Object arena = arena(kind);
                Object out = allocate(arena, count);
                Object in = allocate(arena, count);
                asInts(out).put(dataOf(me, count));
                pass(call(out, "asReadOnly"), count, MPI.INT, in, count, MPI.INT);
                assertHolds(in, dataOf(left, count));
                world.iAllReduce(out, in, count, MPI.INT, MPI.MAX).waitFor();
                assertHolds(in, dataOf(size - 1, count));
                world.allReduce(out, in, count, MPI.INT, MPI.MIN);
                assertHolds(in, dataOf(0, count));

                Prequest receive = world.recvInit(call(in, "asSlice", 4L), 1, everyOther, left, 0);
                receive.start();
                world.send(new int[] {-1, -2}, 2, MPI.INT, right, 0);
                receive.waitFor();
                receive.free();
                int[] first = dataOf(0, count);
                assertHolds(in, ints(count, i -> i == 1 ? -1 : i == 3 ? -2 : first[i]));
            }
        }
    }

    public void blocksOfASegmentLeaveTheGapsAlone() {
        Object all = allocate(arena("ofConfined"), 2L * size);
        Request gather =
                world.iAllGatherv(dataOf(me, 1), 1, MPI.INT, all, ints(size, i -> 1), ints(size, i -> 2 * i), MPI.INT);
        asInts(all).put(1, 7);
        gather.waitFor();
        assertHolds(all, ints(2 * size, i -> i == 1 ? 7 : i % 2 == 0 ? dataOf(i / 2, 1)[0] : 0));
    }

    public void aSegmentOfAnArrayStartsAtItsOffset() {
        int[] in = new int[4];
        Object out = call(call(null, "ofArray", (Object) dataOf(me, 3)), "asSlice", 4L);
        for (Object source : List.of(out, call(out, "asReadOnly"))) {
            pass(source, 2, MPI.INT, call(call(null, "ofArray", (Object) in), "asSlice", 8L), 2, MPI.INT);
            assertThat(in).containsExactly(0, 0, dataOf(left, 3)[1], dataOf(left, 3)[2]);
            in[2] = 0;
        }
    }

    public void filesAndWindowsTakeSegments() throws Exception {
        for (String kind : List.of("ofConfined", "ofShared")) {
            try (AutoCloseable arena = arena(kind)) {
                Object own = allocate(arena, 3);
                Object got = allocate(arena, 3);
                asInts(own).put(dataOf(me, 3));
                String name = System.getProperty("folder") + "/" + kind;
                File file = new File(MPI.COMM_SELF, name + me, MPI.MODE_CREATE | MPI.MODE_RDWR);
                file.writeAt(0, own, 3, MPI.INT);
                file.iReadAt(0, got, 3, MPI.INT).waitFor();
                file.close();
                assertHolds(got, dataOf(me, 3));

                Win window = new Win(got, 12, 4, MPI.INFO_NULL, world);
                window.fence(0);
                window.put(own, 3, MPI.INT, right, 0, 3, MPI.INT);
                window.fence(0);
                assertHolds(got, dataOf(left, 3));
                window.free();
            }
        }
    }

    public void aSegmentThatCannotBeUsedIsRefused() throws Exception {
        for (String kind : List.of("ofConfined", "ofShared")) {
            AutoCloseable arena = arena(kind);
            Object segment = allocate(arena, HELD);
            assertRefused("buffer of 1200000 bytes", () -> world.send(segment, HELD + 1, MPI.INT, right, 0));
            assertRefused("read-only", () -> world.recv(call(segment, "asReadOnly"), 1, MPI.INT, left, 0));
            arena.close();
            assertRefused("closed", () -> world.send(segment, 1, MPI.INT, right, 0));
            assertRefused("closed", () -> world.iRecv(segment, HELD, MPI.INT, left, 0));
        }
        Object mine = allocate(arena("ofConfined"), 1);
        CompletableFuture.runAsync(() -> assertRefused("another thread", () -> world.bcast(mine, 1, MPI.INT, 0)))
                .join();
    }

    public void aConfinedArenaMayBeClosedUnderItsOperations() throws Exception {
        Request send;
        Request receive;
        try (AutoCloseable arena = arena("ofConfined")) {
            Object out = allocate(arena, HELD);
            asInts(out).put(dataOf(me, HELD));
            send = world.isSend(out, HELD, MPI.INT, right, 0);
            receive = world.iRecv(allocate(arena, HELD), HELD, MPI.INT, left, 1);
        }
        int[] got = new int[HELD];
        world.sendRecv(new int[HELD], HELD, MPI.INT, right, 1, got, HELD, MPI.INT, left, 0);
        send.waitFor();
        assertThat(IntBuffer.wrap(got)).isEqualTo(IntBuffer.wrap(dataOf(left, HELD)));
        assertRefused("closed", receive::waitFor);
    }

    public void aSharedArenaStaysOpenUntilItsLastOperationEnds() throws Exception {
        AutoCloseable arena = arena("ofShared");
        Request[] receives = {
            world.iRecv(allocate(arena, HELD), HELD, MPI.INT, me, 0), world.iRecv(allocate(arena, 1), 1, MPI.INT, me, 1)
        };
        for (int tag = 0; tag < receives.length; tag++) {
            assertThatIllegalStateException().isThrownBy(arena::close);
            world.send(new int[1], 1, MPI.INT, me, tag);
            receives[tag].waitFor();
        }
        arena.close();
    }

    public void aFreedSendLetsGoOfItsArenaByItself() throws Exception {
        try (AutoCloseable arena = arena("ofShared")) {
            world.iSend(allocate(arena, HELD), HELD, MPI.INT, right, 0).free();
            world.recv(new int[HELD], HELD, MPI.INT, left, 0);
            world.sendRecv(new int[1], 1, MPI.INT, left, 1, new int[1], 1, MPI.INT, right, 1);
        }
    }

    private static void assertHolds(Object segment, int[] values) {
        assertThat(asInts(segment).mismatch(IntBuffer.wrap(values))).isEqualTo(-1);
    }

    private static void assertRefused(String reason, Runnable call) {
        assertThat(assertRaises(MPI.ERR_BUFFER, call)).hasMessageContaining(reason);
    }
}
