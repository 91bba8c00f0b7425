package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Collections;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.Op;
import mpi.UserFunction;

/** Every signature of every collective reaches the right operation with the right arguments. */
final class CollectiveCases extends Cases {
    private static final Datatype INT = MPI.INT;

    private final int root = size - 1;
    private final boolean atRoot = me == root;
    private final int[] ones = ints(size, rank -> 1);
    private final int[] ranks = ints(size, rank -> rank);
    private final int[] reversed = ints(size, rank -> size - 1 - rank);

    /** For the v forms: rank r has r elements of the value r, and the blocks lie one after another. */
    private final int[] starts = ints(size, rank -> rank * (rank - 1) / 2);

    private final int[] block = ints(me, i -> me);
    private final int[] blocks = Arrays.stream(ranks)
            .flatMap(rank -> Arrays.stream(ints(rank, i -> rank)))
            .toArray();

    public void barrierAndBcast() {
        for (Form form : Form.values()) {
            form.run(world, "barrier");
            int[] data = dataOf(me, 3);
            form.run(world, "bcast", data, 3, INT, root);
            assertThat(data).isEqualTo(dataOf(root, 3));
        }
    }

    public void gather() {
        for (Form form : Form.values()) {
            int[] all = atRoot ? new int[size] : null;
            form.run(world, "gather", new int[] {me}, 1, INT, all, 1, atRoot ? INT : null, root);
            assertThat(all).isEqualTo(atRoot ? ranks : null);
            int[] one = atRoot ? onlyOwn(ranks) : new int[] {me};
            form.run(world, "gather", one, 1, INT, root);
            assertThat(one).isEqualTo(atRoot ? ranks : new int[] {me});
        }
    }

    public void gatherv() {
        for (Form form : Form.values()) {
            int[] all = new int[blocks.length];
            int[] inPlace = onlyOwn(blocks);
            if (atRoot) {
                form.run(world, "gatherv", block, me, INT, all, ranks, starts, INT, root);
                form.run(world, "gatherv", inPlace, ranks, starts, INT, root);
                assertThat(all).isEqualTo(inPlace).isEqualTo(blocks);
            } else {
                form.run(world, "gatherv", block, me, INT, null, null, null, INT, root);
                form.run(world, "gatherv", block, me, INT, root);
            }
        }
    }

    public void scatter() {
        for (Form form : Form.values()) {
            int[] got = new int[1];
            form.run(world, "scatter", atRoot ? reversed : null, 1, INT, got, 1, INT, root);
            assertThat(got).containsExactly(reversed[me]);
            int[] one = atRoot ? reversed.clone() : new int[1];
            form.run(world, "scatter", one, 1, INT, root);
            assertThat(one).isEqualTo(atRoot ? reversed : got);
        }
    }

    public void scatterv() {
        for (Form form : Form.values()) {
            int[] got = new int[me];
            int[] again = new int[me];
            if (atRoot) {
                form.run(world, "scatterv", blocks, ranks, starts, INT, got, me, INT, root);
                form.run(world, "scatterv", blocks, ranks, starts, INT, root);
            } else {
                form.run(world, "scatterv", null, null, null, INT, got, me, INT, root);
                form.run(world, "scatterv", again, me, INT, root);
                assertThat(again).isEqualTo(block);
            }
            assertThat(got).isEqualTo(block);
        }
    }

    public void allGather() {
        for (Form form : Form.values()) {
            int[] all = new int[size];
            int[] inPlace = onlyOwn(ranks);
            form.run(world, "allGather", new int[] {me}, 1, INT, all, 1, INT);
            form.run(world, "allGather", inPlace, 1, INT);
            assertThat(all).isEqualTo(inPlace).isEqualTo(ranks);
        }
    }

    public void allGatherv() {
        for (Form form : Form.values()) {
            int[] all = new int[blocks.length];
            int[] inPlace = onlyOwn(blocks);
            form.run(world, "allGatherv", block, me, INT, all, ranks, starts, INT);
            form.run(world, "allGatherv", inPlace, ranks, starts, INT);
            assertThat(all).isEqualTo(inPlace).isEqualTo(blocks);
        }
    }

    public void allToAll() {
        int[] out = ints(size, peer -> 100 * me + peer);
        int[] expected = ints(size, peer -> 100 * peer + me);
        int[] backwards = ints(size, peer -> expected[size - 1 - peer]);
        int[] bytes = ints(size, peer -> Integer.BYTES * peer);
        Datatype[] types = Collections.nCopies(size, INT).toArray(Datatype[]::new);
        for (Form form : Form.values()) {
            int[] got = new int[size];
            form.run(world, "allToAll", out, 1, INT, got, 1, INT);
            assertThat(got).isEqualTo(expected);
            form.run(world, "allToAllv", out, ones, ranks, INT, got, ones, reversed, INT);
            assertThat(got).isEqualTo(backwards);
            form.run(world, "allToAllw", out, ones, bytes, types, got, ones, bytes, types);
            assertThat(got).isEqualTo(expected);
        }
        IntBuffer got = MPI.newIntBuffer(size);
        world.allToAllw(direct(out), ones, bytes, types, got, ones, bytes, types);
        assertThat(got).isEqualTo(direct(expected));
    }

    public void reduce() {
        for (Form form : Form.values()) {
            int[] result = atRoot ? new int[1] : null;
            form.run(world, "reduce", new int[] {2}, result, 1, INT, MPI.SUM, root);
            assertThat(result).isEqualTo(atRoot ? new int[] {2 * size} : null);
            int[] inPlace = {2};
            form.run(world, "reduce", inPlace, 1, INT, MPI.PROD, root);
            assertThat(inPlace).containsExactly(atRoot ? 1 << size : 2);
        }
    }

    public void allReduceAndScans() {
        assertSums("allReduce", size);
        assertSums("scan", me + 1);
        assertSums("exScan", me == 0 ? 1 : me);
        world.exScan(new int[1], me == 0 ? null : new int[1], 1, INT, MPI.SUM);
    }

    public void reduceScatter() {
        for (Form form : Form.values()) {
            int[] part = new int[me];
            int[] inPlace = blocks.clone();
            form.run(world, "reduceScatter", blocks, part, ranks, INT, MPI.SUM);
            form.run(world, "reduceScatter", inPlace, ranks, INT, MPI.SUM);
            assertThat(part).isEqualTo(Arrays.copyOf(inPlace, me)).isEqualTo(ints(me, i -> size * me));
        }
    }

    public void reduceScatterBlock() {
        for (Form form : Form.values()) {
            int[] part = new int[1];
            int[] inPlace = reversed.clone();
            form.run(world, "reduceScatterBlock", reversed, part, 1, INT, MPI.SUM);
            form.run(world, "reduceScatterBlock", inPlace, 1, INT, MPI.SUM);
            assertThat(part[0]).isEqualTo(inPlace[0]).isEqualTo(size * reversed[me]);
        }
    }

    public void oneUserOperationServesAnyCallInRankOrder() {
        Op appendDigits = new Op(
                new UserFunction() {
                    @Override
                    public void call(Object in, Object inOut, int count, Datatype type) {
                        int[] lower = (int[]) in;
                        int[] upper = (int[]) inOut;
                        Arrays.setAll(upper, i -> Integer.parseInt(lower[i] + "" + upper[i]));
                    }
                },
                false);
        for (Form form : Form.values()) {
            int[] all = {me + 1};
            int[] prefix = {me + 1};
            form.run(world, "allReduce", all, 1, INT, appendDigits);
            form.run(world, "scan", prefix, 1, INT, appendDigits);
            assertThat("" + all[0]).isEqualTo("123456789".substring(0, size));
            assertThat("" + prefix[0]).isEqualTo("123456789".substring(0, me + 1));
        }
        IntBuffer local = direct(2);
        Comm.reduceLocal(new int[] {1}, local, 1, INT, appendDigits);
        assertThat(local).isEqualTo(direct(12));
    }

    /** Sums a 1 from each rank, with two buffers and in place. */
    private void assertSums(String name, int expected) {
        for (Form form : Form.values()) {
            int[] result = {1};
            int[] inPlace = {1};
            form.run(world, name, new int[] {1}, result, 1, INT, MPI.SUM);
            form.run(world, name, inPlace, 1, INT, MPI.SUM);
            assertThat(result).as(name).isEqualTo(inPlace).containsExactly(expected);
        }
    }

    private int[] onlyOwn(int[] values) {
        return ints(values.length, i -> values[i] == me ? me : -1);
    }
}
