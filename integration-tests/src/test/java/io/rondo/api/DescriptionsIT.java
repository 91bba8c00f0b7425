package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import mpi.GraphComm;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.junit.MpiTest;

/** The {@code toString} of what a world of one rank cannot show. */
class DescriptionsIT {
    private final Intracomm world = MPI.COMM_WORLD;
    private final int me = world.getRank();

    @MpiTest(ranks = 3)
    void anIntercommunicatorShowsBothGroups() {
        try (Intracomm side = world.split(me / 2, 0);
                Intercomm both = world.createIntercomm(side, 0, me < 2 ? 2 : 0, 0)) {
            assertThat(both)
                    .hasToString(
                            me < 2 ? "Intercomm[rank " + me + " of 2, 1 remote]" : "Intercomm[rank 0 of 1, 2 remote]");
            assertThat(both.getRemoteGroup()).hasToString("Group[world ranks " + (me < 2 ? "[2]]" : "[0, 1]]"));
        }
    }

    @MpiTest(ranks = 3)
    void graphsShowTheirEdges() {
        int[] left = {(me + 2) % 3};
        int[] right = {(me + 1) % 3};
        try (GraphComm line = world.createGraph(new int[] {1, 3, 4}, new int[] {1, 0, 2, 1}, false);
                GraphComm ring = world.createDistGraphAdjacent(left, right, MPI.INFO_NULL, false)) {
            assertThat(line.getDims()).hasToString("GraphParms[index [1, 3, 4], edges [1, 0, 2, 1]]");
            assertThat(ring.getDistGraphNeighbors())
                    .hasToString("DistGraphNeighbors[sources [%d], destinations [%d]]", left[0], right[0]);
        }
    }
}
