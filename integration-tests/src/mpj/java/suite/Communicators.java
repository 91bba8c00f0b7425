package suite;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import mpi.Cartcomm;
import mpi.Comm;
import mpi.Graphcomm;
import mpi.Group;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.ShiftParms;

/** Groups, communicators and topologies. */
final class Communicators extends Suite {
    public void comparisonsGiveTheNumbersThatClassFilesHaveInlined() {
        Intracomm twin = (Intracomm) world.clone();
        assertThat(List.of(
                        Comm.Compare(world, world),
                        Comm.Compare(world, world.Split(0, -me)),
                        Intracomm.Compare(world, MPI.COMM_SELF),
                        Comm.Compare(world, twin)))
                .containsExactly(0, 1, 2, 3);
        twin.Free();
        assertThat(twin.Is_null()).isTrue();
        assertRaises("freed", twin::Barrier);
        assertThat(List.of(MPI.COMM_SELF.Rank(), MPI.COMM_SELF.Size())).containsExactly(0, 1);
    }

    public void ranksThatAreLeftOutGetNull() {
        Group all = world.Group();
        Group odd = all.Range_incl(new int[][] {{3, 1, -2}});
        assertThat(odd.Rank()).isEqualTo(new int[] {MPI.UNDEFINED, 1, MPI.UNDEFINED, 0}[me]);
        assertThat(Group.Translate_ranks(all, range(0, 4), odd)).containsExactly(-1, 1, -1, 0);
        assertThat(Group.Compare(odd, all.Excl(new int[] {0, 2}))).isEqualTo(MPI.SIMILAR);
        assertThat(Group.Compare(Group.Intersection(odd, Group.Difference(all, odd)), MPI.GROUP_EMPTY))
                .isEqualTo(MPI.IDENT);
        assertThat(Group.Union(odd, all.Incl(new int[] {0})).Size()).isEqualTo(3);
        for (Intracomm part : new Intracomm[] {world.Create(odd), world.Split(me % 2 == 0 ? MPI.UNDEFINED : 5, -me)}) {
            assertThat(part == null ? MPI.UNDEFINED : part.Rank()).isEqualTo(odd.Rank());
            assertThat(part == MPI.COMM_NULL).isEqualTo(me % 2 == 0);
        }
        assertThat(world.Create_cart(new int[] {3}, new boolean[1], false) == null)
                .isEqualTo(me == 3);
    }

    public void onlyMembersNeedToCreate() {
        if (me > 0) {
            assertThat(world.Create(world.Group().Excl(new int[] {0})).Rank()).isEqualTo(me - 1);
        }
    }

    public void gridsShiftToMinusOneAtAnOpenEdge() {
        int[] dims = new int[2];
        Cartcomm.Dims_create(12, dims);
        assertThat(dims).containsExactly(4, 3);
        Cartcomm grid = (Cartcomm) world.Create_cart(new int[] {2, 2}, new boolean[] {false, true}, false)
                .clone();
        assertThat(List.of(grid.Topo_test(), world.Topo_test())).containsExactly(MPI.CART, MPI.UNDEFINED);
        assertThat(grid.Get().coords).containsExactly(me / 2, me % 2);
        assertThat(grid.Get().periods).containsExactly(false, true);
        assertThat(grid.Rank(new int[] {1, -1})).isEqualTo(3);
        assertThat(grid.Rank(new int[] {-1, 0})).isEqualTo(2);
        assertThat(grid.Sub(new boolean[] {true, false}).Rank()).isEqualTo(me / 2);
        assertThat(grid.Map(new int[] {2}, new boolean[1])).isEqualTo(me < 2 ? me : MPI.UNDEFINED);
        ShiftParms down = grid.Shift(0, 1);
        assertThat(List.of(down.rank_source, down.rank_dest))
                .isEqualTo(me < 2 ? List.of(-1, me + 2) : List.of(me - 2, -1));
        int[] value = {me};
        grid.Sendrecv_replace(value, 0, 1, MPI.INT, down.rank_dest, 0, down.rank_source, 0);
        assertThat(value).containsExactly(me % 2);
    }

    public void graphsKnowTheirEdges() {
        int[] index = {2, 3, 4, 6};
        int[] edges = {1, 3, 0, 3, 0, 2};
        Graphcomm graph = world.Create_graph(index, edges, false);
        assertThat(graph.Topo_test()).isEqualTo(MPI.GRAPH);
        assertThat(List.of(graph.Get().index, graph.Get().edges, graph.Neighbours(3)))
                .containsExactly(index, edges, new int[] {0, 2});
    }

    public void intercommunicatorsJoinTwoGroups() {
        Intercomm inter = world.Create_intercomm(world.Split(me % 2, me), 0, 1 - me % 2, -5);
        assertThat(inter.Test_inter()).isTrue();
        assertThat(List.of(inter.Remote_size(), inter.Remote_group().Rank())).containsExactly(2, MPI.UNDEFINED);
        Integer[] value = {me};
        ((Intercomm) inter.clone()).Sendrecv_replace(value, 0, 1, MPI.OBJECT, me / 2, 0, me / 2, 0);
        assertThat(value).containsExactly(me ^ 1);
        assertThat(inter.Merge(me % 2 == 0).Rank()).isEqualTo(new int[] {2, 0, 3, 1}[me]);
    }
}
