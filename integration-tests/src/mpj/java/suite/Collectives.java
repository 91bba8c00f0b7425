package suite;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPI;
import mpi.Op;
import mpi.User_function;

/** The collectives. */
final class Collectives extends Suite {
    public void primitivesAndObjectsMoveAlikeWithARoot() {
        for (Datatype type : List.of(MPI.INT, MPI.OBJECT)) {
            boolean root = me == 2;
            Object own = array(type, 9, 10 * me, 10 * me + 1, 10 * me + 2, 10 * me + 3);
            int[] counts = {1, 0, 2, 1};
            int[] displs = {4, 9, 0, 2};
            check(
                    type,
                    in -> world.Bcast(root ? own : in, 1, root ? 2 : 7, type, 2),
                    root ? new int[0] : new int[] {-1, 20, 21});
            check(
                    type,
                    in -> world.Gather(own, 2, 1, type, in, 1, 1, type, 2),
                    root ? new int[] {-1, 1, 11, 21, 31} : new int[0]);
            check(
                    type,
                    in -> world.Gather(own, 2, 1, type, root ? in : null, 0, 2, type, 2),
                    root ? new int[] {1, -1, 11, -1, 21, -1, 31} : new int[0]);
            check(
                    type,
                    in -> world.Gatherv(
                            own,
                            1,
                            counts[me],
                            type,
                            root ? in : null,
                            1,
                            root ? counts : null,
                            root ? displs : null,
                            type,
                            2),
                    root ? new int[] {-1, 20, 21, 30, -1, 0} : new int[0]);
            check(type, in -> world.Scatter(root ? own : null, 1, 1, type, in, 2, 1, type, 2), -1, -1, 20 + me);
            int[][] scattered = {{23}, {}, {9, 20}, {21}};
            check(
                    type,
                    in -> world.Scatterv(
                            root ? own : null,
                            0,
                            root ? counts : null,
                            root ? displs : null,
                            type,
                            in,
                            0,
                            100,
                            type,
                            2),
                    scattered[me]);
        }
    }

    public void primitivesAndObjectsMoveAlikeAmongAll() {
        for (Datatype type : List.of(MPI.INT, MPI.OBJECT)) {
            Object own = array(type, 9, 10 * me, 10 * me + 1, 10 * me + 2, 10 * me + 3);
            int[] counts = {1, 0, 2, 1};
            int[] displs = {4, 9, 0, 2};
            int[] ones = {1, 1, 1, 1};
            check(type, in -> world.Allgather(own, 1, 1, type, in, 1, 1, type), -1, 0, 10, 20, 30);
            check(
                    type,
                    in -> world.Allgatherv(own, 1, counts[me], type, in, 1, counts, displs, type),
                    -1,
                    20,
                    21,
                    30,
                    -1,
                    0);
            check(type, in -> world.Alltoall(own, 1, 1, type, in, 1, 1, type), -1, me, 10 + me, 20 + me, 30 + me);
            check(
                    type,
                    in -> world.Alltoallv(
                            own, 1, ones, new int[] {3, 2, 1, 0}, type, in, 0, ones, new int[] {0, 2, 4, 6}, type),
                    3 - me,
                    -1,
                    13 - me,
                    -1,
                    23 - me,
                    -1,
                    33 - me);
            // Columns of a matrix of two rows.
            Datatype column = Datatype.Vector(2, 1, 4, type);
            check(
                    type,
                    in -> world.Allgatherv(own, 1, 2, type, in, 0, ones, range(0, 4), column),
                    0,
                    10,
                    20,
                    30,
                    1,
                    11,
                    21,
                    31);
        }
    }

    public void aReceiverThatHasNoRoomHoldsUpNobody() {
        int[] data = range(0, 3);
        if (me == 1) {
            assertRaises("TRUNCATE", () -> world.Bcast(data, 0, 2, MPI.INT, 0));
        } else {
            world.Bcast(data, 0, 3, MPI.INT, 0);
        }
        assertRaises("no rank 4", () -> world.Bcast(data, 0, 3, MPI.INT, SIZE));
    }

    public void aRankGetsItsOwnObjectsAsTheyAre() {
        Object[] own = {new int[] {me}, new int[0], new int[0], new int[0]};
        Object first = own[0];
        Object[] all = new Object[SIZE];
        world.Allgather(own, 0, 1, MPI.OBJECT, all, 0, 1, MPI.OBJECT);
        assertThat(all[me]).isSameAs(first);
        world.Gather(own, 1, 1, MPI.OBJECT, all, 0, 1, MPI.OBJECT, 0);
        assertThat(all[0] == own[1]).isEqualTo(me == 0);
        world.Scatter(own, 0, 1, MPI.OBJECT, all, 0, 1, MPI.OBJECT, 0);
        assertThat(all[0] == first).isEqualTo(me == 0);
        world.Bcast(own, 0, 1, MPI.OBJECT, 0);
        assertThat(own[0] == first).isEqualTo(me == 0);
        Object[] bad = {me == 3 ? new Object() : ""};
        assertRaises("NotSerializable", () -> world.Gather(bad, 0, 1, MPI.OBJECT, all, 0, 1, MPI.OBJECT, 0));
    }

    public void reductionsHonourOffsetsAndLeaveOtherRanksAlone() {
        for (int count : new int[] {2, LARGE}) {
            int[] own = range(me - 3, count + 3);
            int[] sums = IntStream.range(0, count).map(i -> 4 * i + 6).toArray();
            int[] result = new int[count + 1];
            world.Reduce(own, 3, result, 1, count, MPI.INT, MPI.SUM, 1);
            assertThat(Arrays.copyOfRange(result, 1, count + 1)).isEqualTo(me == 1 ? sums : new int[count]);
            world.Reduce(own, 3, me == 0 ? result : null, 0, count, MPI.INT, MPI.SUM, 0);
            world.Allreduce(own, 3, result, 1, count, MPI.INT, MPI.SUM);
            assertThat(Arrays.copyOfRange(result, 1, count + 1)).isEqualTo(sums);
            world.Scan(own, 3, result, 1, count, MPI.INT, MPI.MAX);
            assertThat(Arrays.copyOfRange(result, 1, count + 1)).isEqualTo(range(me, count));
        }
        check(
                MPI.INT,
                in -> world.Reduce_scatter(range(me, 7), 1, in, 1, new int[] {2, 0, 1, 3}, MPI.INT, MPI.SUM),
                new int[][] {{-1, 10, 14}, {}, {-1, 18}, {-1, 22, 26, 30}}[me]);
    }

    public void oneArrayMayBeBothBuffers() {
        for (int[] offsets : new int[][] {{0, 0}, {1, 1}, {0, 1}, {1, 0}}) {
            int[] data = range(me - offsets[0], 4);
            world.Allreduce(data, offsets[0], data, offsets[1], 3, MPI.INT, MPI.SUM);
            assertThat(Arrays.copyOfRange(data, offsets[1], offsets[1] + 3)).containsExactly(6, 10, 14);
        }
        int[] data = {me, 0, 0, 0};
        world.Reduce(data, 0, data, 0, 1, MPI.INT, MPI.SUM, 0);
        world.Allgather(data, 0, 1, MPI.INT, data, 0, 1, MPI.INT);
        assertThat(data).containsExactly(6, 1, 2, 3);
        world.Scatter(data, 0, 1, MPI.INT, data, 0, 1, MPI.INT, 3);
        world.Gather(data, 0, 1, MPI.INT, data, 0, 1, MPI.INT, 1);
        assertThat(data).containsExactly(me == 1 || me == 0 ? 6 : me, 1, 2, 3);
    }

    public void oneLongArrayMayBeBothBuffers() {
        int all = SIZE * LARGE;
        int[] data = range(me * LARGE, all);
        world.Allgather(data, 0, LARGE, MPI.INT, data, 0, LARGE, MPI.INT);
        assertThat(data).isEqualTo(range(0, all));
        world.Scatter(data, 0, LARGE, MPI.INT, data, 0, LARGE, MPI.INT, 2);
        world.Gather(data, 0, LARGE, MPI.INT, data, 0, LARGE, MPI.INT, 1);
        assertThat(Arrays.copyOf(data, me == 1 ? all : LARGE))
                .isEqualTo(me == 1 ? range(0, all) : range(me * LARGE, LARGE));
        data = range(me * all, all);
        world.Alltoall(data, 0, LARGE, MPI.INT, data, 0, LARGE, MPI.INT);
        assertThat(data)
                .isEqualTo(IntStream.range(0, all)
                        .map(i -> i / LARGE * all + me * LARGE + i % LARGE)
                        .toArray());
        data = range(0, all);
        world.Allreduce(data, 0, data, 1, LARGE, MPI.INT, MPI.MAX);
        assertThat(Arrays.copyOfRange(data, 1, LARGE + 1)).isEqualTo(range(0, LARGE));
    }

    public void bytesAreSignedAndPairsHaveOneType() {
        byte[] bytes = {0, (byte) (me - 2)};
        world.Allreduce(bytes, 1, bytes, 0, 1, MPI.BYTE, MPI.MIN);
        world.Allreduce(bytes, 1, bytes, 1, 1, MPI.BYTE, MPI.MAX);
        assertThat(bytes).containsExactly(-2, 1);
        char[] chars = {(char) (20_000 * me)};
        world.Allreduce(chars, 0, chars, 0, 1, MPI.CHAR, MPI.MAX);
        assertThat(chars).containsExactly((char) 60_000);
        boolean[] flags = {false, me == 2};
        world.Allreduce(flags, 1, flags, 0, 1, MPI.BOOLEAN, MPI.LOR);
        world.Allreduce(flags, 1, flags, 1, 1, MPI.BOOLEAN, MPI.LAND);
        assertThat(flags).containsExactly(true, false);

        double[] reals = {me / 2, me, -me, me};
        world.Allreduce(reals, 0, reals, 0, 2, MPI.DOUBLE2, MPI.MAXLOC);
        assertThat(reals).containsExactly(1, 2, 0, 0);
        long[] longs = {Long.MAX_VALUE - me, me};
        world.Allreduce(longs, 0, longs, 0, 1, MPI.LONG2, MPI.MINLOC);
        assertThat(longs).containsExactly(Long.MAX_VALUE - 3, 3);
        int[] ints = {9, me % 2, me};
        world.Allreduce(ints, 1, ints, 1, 1, MPI.INT2, MPI.MAXLOC);
        assertThat(ints).containsExactly(9, 1, 1);
        MPI.SUM.Call(ints, 0, ints, 2, 1, MPI.INT);
        assertThat(ints).containsExactly(9, 1, 10);

        assertRaises("need pairs", () -> world.Allreduce(ints, 0, ints, 0, 2, MPI.INT, MPI.MAXLOC));
        assertRaises("not defined", () -> world.Allreduce(flags, 0, flags, 0, 1, MPI.BOOLEAN, MPI.SUM));
        assertRaises(
                "User_function", () -> world.Allreduce(new String[1], 0, new String[1], 0, 1, MPI.OBJECT, MPI.SUM));
    }

    public void aFunctionGetsTheWholeVectorInRankOrder() {
        int length = 1_200_000;
        Op digits = op((in, inOut, count) -> {
            assertThat(count).isEqualTo(length);
            int[] after = (int[]) inOut;
            after[count - 1] = Integer.parseInt(((int[]) in)[count - 1] + "" + after[count - 1]);
        });
        int[] own = new int[length + 1];
        int[] result = new int[length];
        own[length] = me + 1;
        world.Allreduce(own, 1, result, 0, length, MPI.INT, digits);
        assertThat(result[length - 1]).isEqualTo(1234);
        world.Scan(own, 1, result, 0, length, MPI.INT, digits);
        assertThat(result[length - 1]).isEqualTo(new int[] {1, 12, 123, 1234}[me]);
    }

    public void aFunctionSeesTheLayoutOfItsDatatype() {
        Op ends = op((in, inOut, count) -> ((int[]) inOut)[2] += ((int[]) in)[2]);
        check(
                MPI.INT,
                in -> world.Allreduce(new int[] {5, 6, me}, 0, in, 1, 1, Datatype.Vector(2, 1, 2, MPI.INT), ends),
                -1,
                5,
                -1,
                6);
    }

    public void objectsAreReducedInRankOrderAndTheOperandsStay() {
        Op join = op((in, inOut, count) -> {
            for (int i = 0; i < count; i++) {
                ((StringBuilder[]) inOut)[i].insert(0, ((StringBuilder[]) in)[i]);
            }
        });
        StringBuilder[] own = IntStream.range(0, 5)
                .mapToObj(i -> new StringBuilder("" + (me + i)))
                .toArray(StringBuilder[]::new);
        StringBuilder[] results = new StringBuilder[4];
        world.Allreduce(own, 0, results, 0, 1, MPI.OBJECT, join);
        world.Scan(own, 0, results, 1, 1, MPI.OBJECT, join);
        world.Reduce(own, 1, me == 3 ? results : null, 2, 1, MPI.OBJECT, join, 3);
        world.Reduce_scatter(own, 0, results, 3, new int[] {1, 1, 1, 1}, MPI.OBJECT, join);
        assertThat(results)
                .extracting(String::valueOf)
                .containsExactly(
                        "0123",
                        "0123".substring(0, me + 1),
                        me == 3 ? "1234" : "null",
                        "0123456".substring(me, me + 4));
        assertThat(own[0]).hasToString("" + me);
    }

    private interface Body {
        void combine(Object in, Object inOut, int count);
    }

    /** Like many programs, it ignores the offsets. */
    private static Op op(Body body) {
        return new Op(
                new User_function() {
                    @Override
                    public void Call(Object in, int inOffset, Object inOut, int inOutOffset, int count, Datatype type) {
                        body.combine(in, inOut, count);
                    }
                },
                false);
    }

    private static Object array(Datatype type, int... values) {
        return type == MPI.INT ? values : Arrays.stream(values).boxed().toArray(Integer[]::new);
    }

    /** Makes a call on a receive buffer full of -1, which must then start with the expected values and be -1 beyond. */
    private static void check(Datatype type, Consumer<Object> call, int... expected) {
        Object in = array(type, IntStream.range(0, 10).map(i -> -1).toArray());
        call.accept(in);
        assertThat(in)
                .isEqualTo(array(
                        type,
                        IntStream.range(0, 10)
                                .map(i -> i < expected.length ? expected[i] : -1)
                                .toArray()));
    }
}
