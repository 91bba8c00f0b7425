package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/** What a buffer can be, and the faults of Open MPI's bindings that this library must not have. */
final class BufferCases extends Cases {
    public void positionAndLimitAreNeitherReadNorChanged() {
        IntBuffer in = MPI.newIntBuffer(3).position(1).limit(2);
        pass(IntBuffer.wrap(new int[] {7, 8, me}, 1, 1), 3, MPI.INT, in, 3, MPI.INT);
        assertThat(new int[] {in.position(), in.limit()}).containsExactly(1, 2);
        assertThat(in.clear()).isEqualTo(direct(7, 8, left));
    }

    public void aSliceMovesTheStartInItsOwnUnits() {
        byte[] bytes = new byte[12];
        MPI.slice(bytes, 4).putInt(0, me + 1);
        int[] got = new int[3];
        pass(MPI.slice(bytes, 4), 1, MPI.INT, MPI.slice(got, 2), 1, MPI.INT);
        assertThat(got).containsExactly(0, 0, left + 1);
    }

    public void boundsAreInBytesWhateverTheDatatype() {
        int[] got = new int[2];
        pass(new int[] {me, 3}, 1, MPI.INT2, got, 8, MPI.BYTE);
        assertThat(got).containsExactly(left, 3);
    }

    public void whatDoesNotArriveIsLeftAlone() {
        int[] got = {-1, -1, -1};
        pass(new int[] {me}, 1, MPI.INT, got, 3, MPI.INT);
        assertThat(got).containsExactly(left, -1, -1);
    }

    public void typesMayReachBeyondCountTimesExtent() {
        Datatype late = committed(Datatype.createIndexed(new int[] {1}, new int[] {2}, MPI.INT));
        int[] got = new int[1];
        pass(new int[] {0, 0, me + 1}, 1, late, got, 1, MPI.INT);
        assertThat(got).containsExactly(left + 1);

        int side = 300;
        Datatype column = committed(Datatype.createResized(Datatype.createVector(side, 1, side, MPI.INT), 0, 4));
        int[] transposed = new int[side * side];
        pass(ints(side * side, i -> i), side, column, transposed, side * side, MPI.INT);
        assertThat(transposed).isEqualTo(ints(side * side, i -> i % side * side + i / side));
        assertStatus(pass(new int[0], 0, column, new int[0], 0, column), left, 0, 0);
    }

    public void oneArrayMayBeBothBuffers() {
        int[] data = dataOf(me, LARGE);
        pass(data, LARGE - 1, MPI.INT, MPI.slice(data, 1), LARGE - 1, MPI.INT);
        assertThat(Arrays.copyOfRange(data, 1, LARGE)).isEqualTo(dataOf(left, LARGE - 1));

        int[] blocks = ints(size, peer -> 100 * me + peer);
        world.allToAll(blocks, 1, MPI.INT, blocks, 1, MPI.INT);
        assertThat(blocks).isEqualTo(ints(size, peer -> 100 * peer + me));
        blocks[0] = me;
        world.allGather(blocks, 1, MPI.INT, blocks, 1, MPI.INT);
        assertThat(blocks).isEqualTo(ints(size, peer -> peer));
        world.allReduce(blocks, blocks, size, MPI.INT, MPI.SUM);
        assertThat(blocks).isEqualTo(ints(size, peer -> peer * size));

        IntBuffer both = direct(1, 2);
        assertRaises(MPI.ERR_BUFFER, () -> world.allReduce(both, both, 2, MPI.INT, MPI.SUM));
    }

    public void largeArraysWorkInScattersAndVectorCollectives() {
        int[] counts = ints(size, rank -> LARGE);
        int[] starts = ints(size, rank -> rank * LARGE);
        int[] all = new int[size * LARGE];
        world.allGatherv(dataOf(me, LARGE), LARGE, MPI.INT, all, counts, starts, MPI.INT);
        int[] scattered = new int[LARGE];
        world.scatter(all, LARGE, MPI.INT, scattered, LARGE, MPI.INT, 0);
        assertThat(scattered).isEqualTo(dataOf(me, LARGE));
        Arrays.fill(scattered, 0);
        world.scatterv(all, counts, starts, MPI.INT, scattered, LARGE, MPI.INT, size - 1);
        assertThat(scattered).isEqualTo(dataOf(me, LARGE));
    }

    public void aSumOfBytesWrapsAtAnyLength() {
        byte[] bytes = new byte[LARGE];
        Arrays.fill(bytes, (byte) 200);
        world.allReduce(bytes, LARGE, MPI.BYTE, MPI.SUM);
        assertThat(ints(LARGE, i -> bytes[i])).isEqualTo(ints(LARGE, i -> (byte) (200 * size)));
    }

    public void aPendingCallKeepsItsBufferAndAFinishedOneDoesNot() {
        List<WeakReference<Object>> watched = new ArrayList<>();
        int[] ones = ints(size, rank -> 1);
        int[] starts = ints(size, rank -> rank);
        Intracomm own = world.dup();
        Request gather =
                me != 0 ? MPI.REQUEST_NULL : own.iGatherv(watch(direct(starts), watched), ones, starts, MPI.INT, 0);
        System.gc();
        assertThat(watched).noneMatch(buffer -> buffer.refersTo(null));
        world.barrier();
        if (me != 0) {
            own.iGatherv(direct(me), 1, MPI.INT, 0).waitFor();
        }
        gather.waitFor();

        world.sendRecvReplace(watch(new int[LARGE], watched), LARGE, MPI.INT, right, 0, left, 0);
        world.allReduce(watch(new int[LARGE], watched), LARGE, MPI.INT, MPI.SUM);
        pass(watch(new int[LARGE], watched), LARGE, MPI.INT, watch(MPI.newIntBuffer(LARGE), watched), LARGE, MPI.INT);
        System.gc();
        assertThat(watched).allMatch(buffer -> buffer.refersTo(null));
        own.free();
    }

    public void aCountBeyondAnArrayIsJavasOwnException() {
        assertThatThrownBy(() -> world.send(new int[2], 3, MPI.INT, right, 0))
                .isInstanceOf(ArrayIndexOutOfBoundsException.class)
                .hasMessageContainingAll("12", "8 bytes");
        assertThatThrownBy(() -> world.allGather(new int[size - 1], 1, MPI.INT))
                .isInstanceOf(ArrayIndexOutOfBoundsException.class);
    }

    public void aHeapBufferMayHideItsArray() {
        IntBuffer got = ByteBuffer.allocate(12).order(ByteOrder.nativeOrder()).asIntBuffer();
        pass(IntBuffer.wrap(new int[] {me, 5}).asReadOnlyBuffer(), 2, MPI.INT, got.put(2, 9), 3, MPI.INT);
        assertThat(got).isEqualTo(direct(left, 5, 9));
        assertThatThrownBy(() -> world.recv(got.asReadOnlyBuffer(), 1, MPI.INT, left, 0))
                .isInstanceOf(ReadOnlyBufferException.class);
    }

    public void aCountOfZeroIgnoresItsBuffer() {
        assertStatus(pass("text", 0, MPI.INT, direct(1).asReadOnlyBuffer(), 0, MPI.INT), left, 0, 0);
        world.allReduce(new int[1][1], new double[1], 0, MPI.FLOAT, MPI.SUM);
        int[] zeros = new int[size];
        world.allToAllv(this, zeros, zeros, MPI.INT, List.of(), zeros, zeros, MPI.INT);
    }

    public void aNegativeDisplacementReachesBeforeASlice() {
        Datatype back = committed(Datatype.createIndexed(new int[] {1, 1}, new int[] {-3, 0}, MPI.INT));
        int[] values = {0, me + 1, 0, 0, 7};
        IntBuffer foreign =
                ByteBuffer.allocateDirect(20).order(ByteOrder.nativeOrder()).asIntBuffer();
        List<IntBuffer> slices = List.of(
                MPI.slice(values, 4), direct(values).slice(4, 1), MPI.slice(MPI.slice(foreign.put(values), 2), 2));
        for (IntBuffer slice : slices) {
            int[] got = new int[2];
            pass(slice, 1, back, got, 2, MPI.INT);
            assertThat(got).containsExactly(left + 1, 7);
        }
        assertRaises(MPI.ERR_BUFFER, () -> world.send(direct(values).slice(2, 1), 1, back, right, 0));
        assertThat(assertRaises(
                        MPI.ERR_BUFFER,
                        () -> world.send(ByteBuffer.allocateDirect(20).slice(16, 4), 1, back, right, 0)))
                .hasMessageContaining("MPI.slice");
    }

    public void aDirectBufferIsNeitherOverrunNorWrittenIfReadOnly() {
        IntBuffer readOnly = direct(me).asReadOnlyBuffer();
        assertRaises(MPI.ERR_BUFFER, () -> world.iRecv(direct(0), 2, MPI.INT, left, 0));
        assertRaises(MPI.ERR_BUFFER, () -> world.recv(readOnly, 1, MPI.INT, left, 0));
        int[] got = new int[1];
        pass(readOnly, 1, MPI.INT, got, 1, MPI.INT);
        assertThat(got).containsExactly(left);
    }

    public void otherObjectsAreNoBuffers() {
        assertThat(assertRaises(MPI.ERR_BUFFER, () -> world.send(new int[1][1], 1, MPI.INT, right, 0)))
                .hasMessageContaining("int[][]");
        assertRaises(MPI.ERR_BUFFER, () -> world.bcast("text", 1, MPI.CHAR, 0));
        assertRaises(MPI.ERR_BUFFER, () -> world.iSend(null, 1, MPI.INT, right, 0));
    }

    private static <T> T watch(T buffer, List<WeakReference<Object>> watched) {
        watched.add(new WeakReference<>(buffer));
        return buffer;
    }
}
