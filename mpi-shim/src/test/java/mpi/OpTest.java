package mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rondo.memory.Memory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OpTest extends RunningLibrary {
    /** Subtracts every int it is given, gaps included, and spoils its other operand. */
    private final Op subtract = onArrays((in, inOut) -> {
        int[] left = (int[]) in;
        int[] right = (int[]) inOut;
        Arrays.setAll(right, i -> left[i] - right[i]);
        Arrays.fill(left, -1);
    });

    @Test
    void bytesAndCharsAreUnsignedAndSumsWrap() {
        byte[] bytes = {1, (byte) 200};
        Comm.reduceLocal(new byte[] {-1, 100}, bytes, 1, MPI.BYTE, MPI.MAX);
        Comm.reduceLocal(new byte[] {0, 100}, bytes, 2, MPI.BYTE, MPI.SUM);
        assertThat(bytes).containsExactly(-1, 44);
        char[] chars = {1};
        Comm.reduceLocal(new char[] {0xffff}, chars, 1, MPI.CHAR, MPI.MIN);
        assertThat((int) chars[0]).isEqualTo(1);
    }

    @Test
    void booleansComplexNumbersPairsAndHalvesReachTheirKernels() {
        boolean[] flags = {true, true};
        Comm.reduceLocal(new boolean[] {true, false}, flags, 2, MPI.BOOLEAN, MPI.LXOR);
        assertThat(flags).containsExactly(false, true);

        double[] complex = {3, 4};
        Comm.reduceLocal(new double[] {1, 2}, complex, 1, MPI.DOUBLE_COMPLEX, MPI.PROD);
        assertThat(DoubleComplex.get(complex).getReal()).isEqualTo(-5);
        assertThat(DoubleComplex.get(complex).getImag()).isEqualTo(10);

        int[] pairs = {5, 3, 5, 3};
        Comm.reduceLocal(new int[] {5, 1, 4, 0}, pairs, 2, MPI.INT2, MPI.MAXLOC);
        assertThat(pairs).containsExactly(5, 1, 5, 3);

        short[] one = {0x3c00};
        Comm.reduceLocal(one.clone(), one, 1, MPI.FLOAT16, MPI.SUM);
        assertThat(one[0]).isEqualTo((short) 0x4000);
    }

    @Test
    void predefinedOperationsRefuseWhatTheStandardLeavesUndefined() {
        long[] room = new long[2];
        assertFails(MPI.ERR_OP, () -> Comm.reduceLocal(room, room, 1, MPI.DOUBLE, MPI.BAND));
        assertFails(MPI.ERR_OP, () -> Comm.reduceLocal(room, room, 1, MPI.FLOAT_COMPLEX, MPI.MAX));
        assertFails(MPI.ERR_OP, () -> Comm.reduceLocal(room, room, 1, MPI.PACKED, MPI.BOR));
        assertFails(MPI.ERR_OP, () -> Comm.reduceLocal(room, room, 1, MPI.INT, MPI.REPLACE));
        assertFails(MPI.ERR_OP, () -> Comm.reduceLocal(room, room, 1, MPI.INT, MPI.NO_OP));
        assertFails(MPI.ERR_OP, () -> Comm.reduceLocal(room, room, 1, MPI.doubleInt.getType(), MPI.MINLOC));
        assertFails(MPI.ERR_OP, MPI.SUM::free);
    }

    @Test
    void aFunctionOnBuffersGetsExactOperandsAndTheCallersDatatype() {
        List<Object> seen = new ArrayList<>();
        Op op = new Op(
                new UserFunction() {
                    @Override
                    public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) {
                        seen.addAll(List.of(in.remaining(), inOut.capacity(), in.order(), inOut.order(), count, type));
                    }
                },
                true);
        assertThat(op.isNull()).isTrue();
        Comm.reduceLocal(new byte[100], new byte[100], 3, MPI.DOUBLE_INT, op);
        assertThat(seen).containsExactly(48, 48, ByteOrder.nativeOrder(), ByteOrder.nativeOrder(), 3, MPI.DOUBLE_INT);
        assertThat(op.isNull()).isFalse();
        op.free();
        assertThat(op.isNull()).isTrue();
    }

    @Test
    void aFunctionOnArraysGetsTheBaseType() {
        List<Class<?>> seen = new ArrayList<>();
        Op op = onArrays((in, inOut) -> seen.add(inOut.getClass()));
        for (Datatype type : List.of(MPI.BOOLEAN, MPI.CHAR, MPI.FLOAT_COMPLEX, MPI.LONG_INT, MPI.BFLOAT16)) {
            Comm.reduceLocal(new byte[16], new byte[16], 1, type, op);
        }
        assertThat(seen).containsExactly(boolean[].class, char[].class, float[].class, byte[].class, short[].class);
    }

    @Test
    void aFunctionChangesNeitherTheGapsOfADerivedTypeNorItsInput() {
        Datatype type = Datatype.createIndexed(new int[] {1, 1}, new int[] {3, 1}, MPI.INT);
        type.commit();
        int[] in = {10, 20, 30, 40, 50, 60, 70};
        int[] inOut = {1, 2, 3, 4, 5, 6, 7};
        Comm.reduceLocal(in, inOut, 2, type, subtract);
        assertThat(inOut).containsExactly(1, 18, 3, 36, 45, 6, 63);
        assertThat(in).containsExactly(10, 20, 30, 40, 50, 60, 70);
    }

    @Test
    void aFunctionReachesDataBeforeTheOrigin() {
        Datatype backwards = Datatype.createResized(MPI.INT, 0, -8);
        backwards.commit();
        int[] inOut = {1, 2, 3, 4, 5};
        Comm.reduceLocal(MPI.slice(new int[] {10, 20, 30, 40, 50}, 4), MPI.slice(inOut, 4), 3, backwards, subtract);
        assertThat(inOut).containsExactly(9, 2, 27, 4, 45);
    }

    @Test
    void oneFunctionServesManyThreadsAndVectorsOfManyPieces() {
        IntStream.of(1, 7, 1000, 1_100_000, 2_500_000).parallel().forEach(count -> {
            int[] left = IntStream.range(0, count).map(i -> 3 * i).toArray();
            Memory right = Memory.of(IntStream.range(0, count).toArray());
            Op.reduction(subtract, MPI.INT).combine(Memory.of(left), 0, right, 0, Memory.of(left), 0, count);
            assertThat(IntStream.range(0, count).filter(i -> left[i] != 2 * i).findFirst())
                    .isEmpty();
        });
    }

    @Test
    void whatAFunctionThrowsReachesTheCaller() {
        Op unfinished = new Op(new UserFunction() {}, true);
        assertThatThrownBy(() -> Comm.reduceLocal(new int[1], new int[1], 1, MPI.INT, unfinished))
                .isInstanceOf(UnsupportedOperationException.class);
    }

    private static Op onArrays(BiConsumer<Object, Object> body) {
        return new Op(
                new UserFunction() {
                    @Override
                    public void call(Object in, Object inOut, int count, Datatype type) {
                        body.accept(in, inOut);
                    }
                },
                false);
    }
}
