package suite;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPI;
import mpi.Status;
import mpjbuf.Buffer;
import mpjbuf.BufferFactory;

/** Datatypes and packing. */
final class Types extends Suite {
    public void sizesAndBoundsCountArrayElements() {
        assertShape(MPI.DOUBLE, 1, 0, 1);
        assertShape(MPI.DOUBLE2, 2, 0, 2);
        assertThat(MPI.DOUBLE2.getByteSize()).isEqualTo(16);
        assertShape(Datatype.Hvector(3, 2, 5, MPI.DOUBLE), 6, 0, 12);
        assertShape(Datatype.Vector(3, 1, -2, MPI.INT2), 6, -8, 2);
        assertShape(Datatype.Hindexed(new int[] {1, 2}, new int[] {7, 3}, MPI.LONG), 3, 3, 8);
        assertShape(Datatype.Contiguous(0, MPI.INT), 0, 0, 0);
        assertRaises("one base type", () -> struct(0, MPI.INT, 1, MPI.DOUBLE));
        assertRaises("negative", () -> Datatype.Vector(-1, 1, 1, MPI.INT));
        assertRaises("more than an array", () -> Datatype.Vector(1 << 20, 1 << 20, 1, MPI.INT));
    }

    public void markedBoundsStick() {
        Datatype four = Datatype.Contiguous(4, MPI.INT);
        Datatype padded = struct(0, four, 97, MPI.UB);
        assertShape(padded, 4, 0, 97);
        assertShape(struct(-3, MPI.LB, 0, four), 4, -3, 4);
        assertShape(struct(2, MPI.LB, 0, four), 4, 2, 4);
        assertShape(struct(0, padded, 200, four), 8, 0, 97);
        assertShape(struct(0, padded, 96, MPI.UB), 4, 0, 97);
        assertShape(struct(-5, four, 0, padded), 8, -5, 97);
        assertShape(Datatype.Contiguous(2, padded), 8, 0, 194);
    }

    public void allItemsOfAnEmptyTypeCountAsReceived() {
        Datatype empty = Datatype.Contiguous(0, MPI.INT);
        Status status = world.Sendrecv(new int[1], 0, 3, empty, right, 0, new int[1], 0, 7, empty, left, 0);
        assertThat(List.of(status.Get_count(empty), status.Get_elements(empty))).containsExactly(7, MPI.UNDEFINED);
        empty.finalize();
    }

    public void vectorsFollowEachOtherWhole() {
        int[] in = new int[4];
        world.Sendrecv(range(0, 9), 1, 2, Datatype.Vector(2, 1, 3, MPI.INT), right, 0, in, 0, 4, MPI.INT, left, 0);
        assertThat(in).containsExactly(1, 4, 5, 8);
    }

    /** The oracle is the list of indexes itself. */
    public void randomTypesMoveTheElementsThatTheyName() {
        Random random = new Random(19);
        for (int trial = 0; trial < 40; trial++) {
            int[] lengths = random.ints(3, 0, 4).toArray();
            int[] starts = {random.nextInt(3) - 9, 5 + random.nextInt(3), random.nextInt(2)};
            List<Integer> indexes = new ArrayList<>();
            for (int block = 0; block < 3; block++) {
                for (int i = 0; i < lengths[block]; i++) {
                    indexes.add(starts[block] + i);
                }
            }
            int extent = indexes.stream().mapToInt(i -> i + 1).max().orElse(0)
                    - indexes.stream().mapToInt(i -> i).min().orElse(0);
            List<Integer> twice = IntStream.range(0, 2 * indexes.size())
                    .mapToObj(i -> 10 + indexes.get(i % indexes.size()) + i / indexes.size() * extent)
                    .toList();

            int[] numbers = new int[60];
            Datatype type = Datatype.Indexed(lengths, starts, MPI.INT);
            world.Sendrecv(range(0, 60), 10, 2, type, right, 0, numbers, 10, 2, type, left, 0);
            assertThat(numbers)
                    .isEqualTo(IntStream.range(0, 60)
                            .map(i -> twice.contains(i) ? i : 0)
                            .toArray());

            Integer[] objects = new Integer[twice.size()];
            Object[] all = IntStream.range(0, 60).boxed().toArray();
            world.Sendrecv(
                    all,
                    10,
                    2,
                    Datatype.Indexed(lengths, starts, MPI.OBJECT),
                    right,
                    0,
                    objects,
                    0,
                    60,
                    MPI.OBJECT,
                    left,
                    0);
            assertThat(objects).containsExactlyElementsOf(twice);
        }
    }

    public void packedBuffersAreSentAndUsedAgain() {
        Buffer out = new Buffer(BufferFactory.create(8 + MPI.SEND_OVERHEAD), MPI.SEND_OVERHEAD, 8 + MPI.SEND_OVERHEAD);
        Buffer in = new Buffer(8);
        for (int round = 0; round < 2; round++) {
            int position = world.Pack(range(me + round, 4), 1, 2, MPI.INT, out, 0);
            position = world.Pack(new String[] {"word"}, 0, 1, MPI.OBJECT, out, position);
            position = world.Pack(new double[] {0.5}, 0, 1, MPI.DOUBLE, out, position);
            if (round == 0) {
                world.Sendrecv(out, 0, position, MPI.PACKED, right, 0, in, 0, 1, MPI.PACKED, left, 0);
            } else {
                world.Bcast(me == 2 ? out : in, 0, position, MPI.PACKED, 2);
            }
            int[] ints = new int[3];
            String[] words = new String[1];
            double[] reals = new double[1];
            Buffer from = round == 1 && me == 2 ? out : in;
            position = world.Unpack(from, 0, ints, 1, 2, MPI.INT);
            position = world.Unpack(from, position, words, 0, 1, MPI.OBJECT);
            int end = world.Unpack(from, position, reals, 0, 1, MPI.DOUBLE);
            int first = round == 0 ? left + 1 : 4;
            assertThat(List.of(ints[1], ints[2], words[0], reals[0])).isEqualTo(List.of(first, first + 1, "word", 0.5));
            assertRaises("past the end", () -> world.Unpack(from, end, reals, 0, 1, MPI.DOUBLE));
        }
    }

    public void packedArraysMeetTypedMessages() {
        byte[] packed = new byte[world.Pack_size(3, MPI.INT)];
        int[] values = new int[3];
        int end = world.Pack(range(me, 3), 0, 3, MPI.INT, packed, 0);
        assertThat(world.Sendrecv(packed, 0, end, MPI.PACKED, right, 0, values, 0, 3, MPI.INT, left, 0).count)
                .isEqualTo(3);
        assertThat(world.Sendrecv(values, 0, 3, MPI.INT, left, 0, packed, 0, end, MPI.PACKED, right, 0).count)
                .isEqualTo(end);
        world.Unpack(packed, 0, values, 0, 3, MPI.INT);
        assertThat(values).isEqualTo(range(me, 3));
    }

    private static Datatype struct(int first, Datatype one, int second, Datatype other) {
        return Datatype.Struct(new int[] {1, 1}, new int[] {first, second}, new Datatype[] {one, other});
    }

    private static void assertShape(Datatype type, int size, int lb, int ub) {
        assertThat(List.of(type.Size(), type.Lb(), type.Ub(), type.Extent())).containsExactly(size, lb, ub, ub - lb);
    }
}
