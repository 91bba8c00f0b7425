package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import mpi.CartComm;
import mpi.CartParms;
import mpi.DistGraphNeighbors;
import mpi.GraphComm;
import mpi.GraphParms;
import mpi.MPI;
import mpi.ShiftParms;

/** Grids, graphs and distributed graphs, and the neighbourhood collectives on them. */
final class TopologyCases extends Cases {
    private static final int UNTOUCHED = -9;

    public void aGridNumbersItsRanksByRows() {
        int[] dims = new int[2];
        CartComm.createDims(size, dims);
        try (CartComm original = world.createCart(dims, new boolean[] {true, false}, true);
                CartComm grid = original.dup()) {
            int row = me / dims[1];
            int column = me % dims[1];
            CartParms shape = grid.getTopo();
            assertThat(grid.getTopology()).isEqualTo(MPI.CART);
            assertThat(ints(shape.getDimCount(), shape::getDim)).isEqualTo(dims);
            assertThat(ints(2, shape::getCoord)).isEqualTo(grid.getCoords(me)).containsExactly(row, column);
            assertThat(shape.getPeriod(0) && !shape.getPeriod(1)).isTrue();
            assertThat(grid.getRank(new int[] {row - dims[0], column})).isEqualTo(me);
            assertRaises(MPI.ERR_ARG, () -> grid.getRank(new int[] {0, dims[1]}));
            ShiftParms down = grid.shift(0, 1);
            assertThat(down.getRankDest()).isEqualTo((me + dims[1]) % size);
            assertThat(down.getRankSource()).isEqualTo((me - dims[1] + size) % size);
            assertThat(grid.shift(1, -1).getRankDest()).isEqualTo(column == 0 ? MPI.PROC_NULL : me - 1);
            assertMembers(grid.sub(new boolean[] {true, false}), ints(dims[0], i -> i * dims[1] + column));
            assertMembers(grid.sub(new boolean[2]), new int[] {me});
            assertThat(grid.map(new int[] {1}, new boolean[1])).isEqualTo(me == 0 ? 0 : MPI.UNDEFINED);
        }
        assertThat(world.getTopology()).isEqualTo(MPI.UNDEFINED);
    }

    public void ranksBeyondATopologyAreLeftOut() {
        try (CartComm line = world.createCart(new int[] {size - 1}, new boolean[1], false);
                GraphComm point = world.createGraph(new int[] {0}, new int[0], false)) {
            assertThat(line.isNull()).isEqualTo(me == size - 1);
            assertThat(point.isNull()).isEqualTo(me != 0);
        }
        assertRaises(MPI.ERR_ARG, () -> world.createCart(new int[] {size, 2}, new boolean[2], false));
    }

    public void aGraphGivesBackItsEdges() {
        int[] index = ints(size, node -> 2 * node + 2);
        int[] edges = ints(2 * size, edge -> (edge / 2 + (edge % 2 == 0 ? size - 1 : 1)) % size);
        try (GraphComm ring = world.createGraph(index, edges, false)) {
            GraphParms shape = ring.getDims();
            assertThat(ring.getTopology()).isEqualTo(MPI.GRAPH);
            assertThat(ints(shape.getIndexCount(), shape::getIndex)).isEqualTo(index);
            assertThat(ints(shape.getEdgeCount(), shape::getEdge)).isEqualTo(edges);
            assertThat(ring.getNeighbors(me)).containsExactly(left, right);
            assertThat(ring.map(index, edges)).isEqualTo(me);
            assertRaises(MPI.ERR_TOPOLOGY, ring::getDistGraphNeighbors);
        }
    }

    public void oneRankMayNameAllEdgesOfADistributedGraph() {
        int named = me == size - 1 ? size : 0;
        int[] sources = ints(named, node -> node);
        int[] degrees = ints(named, node -> 1);
        int[] ends = ints(named, node -> (node + 1) % size);
        try (GraphComm weighted = world.createDistGraph(sources, degrees, ends, sources, MPI.INFO_NULL, false);
                GraphComm plain = world.createDistGraph(sources, degrees, ends, MPI.INFO_NULL, true)) {
            DistGraphNeighbors edges = weighted.getDistGraphNeighbors();
            assertThat(weighted.getTopology()).isEqualTo(MPI.DIST_GRAPH);
            assertThat(ints(edges.getInDegree(), edges::getSource)).containsExactly(left);
            assertThat(ints(edges.getOutDegree(), edges::getDestination)).containsExactly(right);
            assertThat(new int[] {edges.getSourceWeight(0), edges.getDestinationWeight(0)})
                    .containsExactly(left, me);
            assertThat(edges.isWeighted()).isTrue();
            assertThat(plain.getDistGraphNeighbors().isWeighted()).isFalse();
        }
    }

    public void inAndOutDegreesMayDiffer() {
        int[] sources = me == 0 ? ints(size - 1, i -> size - 1 - i) : new int[0];
        int[] destinations = me == 0 ? new int[0] : new int[] {0};
        try (GraphComm star = world.createDistGraphAdjacent(sources, destinations, MPI.INFO_NULL, false)) {
            int[] got = new int[sources.length];
            star.neighborAllToAll(ints(destinations.length, i -> me), 1, MPI.INT, got, 1, MPI.INT);
            assertThat(got).isEqualTo(sources);
        }
    }

    public void neighbourhoodCollectivesSkipMissingNeighbours() {
        int[] ones = {1, 1};
        int[] swapped = {1, 0};
        int[] own = {10 * me, 10 * me + 1};
        try (CartComm line = world.createCart(new int[] {size}, new boolean[1], false)) {
            for (Form form : Form.values()) {
                int[] got = {UNTOUCHED, UNTOUCHED};
                form.run(line, "neighborAllGather", own, 1, MPI.INT, got, 1, MPI.INT);
                assertThat(got).containsExactly(from(me - 1, 0), from(me + 1, 0));
                form.run(line, "neighborAllToAll", own, 1, MPI.INT, got, 1, MPI.INT);
                assertThat(got).containsExactly(from(me - 1, 1), from(me + 1, 0));

                Arrays.fill(got, UNTOUCHED);
                form.run(line, "neighborAllGatherv", own, 1, MPI.INT, got, ones, swapped, MPI.INT);
                assertThat(got).containsExactly(from(me + 1, 0), from(me - 1, 0));
                form.run(line, "neighborAllToAllv", own, ones, swapped, MPI.INT, got, ones, swapped, MPI.INT);
                assertThat(got).containsExactly(from(me + 1, 1), from(me - 1, 0));
            }
        }
    }

    private int from(int rank, int index) {
        return rank < 0 || rank == size ? UNTOUCHED : 10 * rank + index;
    }
}
