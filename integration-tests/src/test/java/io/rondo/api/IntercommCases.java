package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/** An intercommunicator between the even and the odd ranks. */
final class IntercommCases extends Cases {
    private final boolean even = me % 2 == 0;
    private final int[] evens = ints((size + 1) / 2, i -> 2 * i);
    private final int[] odds = ints(size / 2, i -> 2 * i + 1);
    private final int[] ours = even ? evens : odds;
    private final int[] theirs = even ? odds : evens;
    private final Intracomm half = world.split(me % 2, 0);

    /** Led by the last rank of each group. */
    private final Intercomm bridge = world.createIntercomm(half, ours.length - 1, theirs[theirs.length - 1], 5);

    public void itKnowsBothGroups() {
        assertThat(bridge.isInter()).isTrue();
        assertThat(new int[] {bridge.getRank(), bridge.getSize(), bridge.getRemoteSize()})
                .containsExactly(me / 2, ours.length, theirs.length);
        assertThat(worldRanks(bridge.getGroup())).isEqualTo(ours);
        assertThat(worldRanks(bridge.getRemoteGroup())).isEqualTo(theirs);
        assertThat(Comm.compare(bridge, half)).isEqualTo(MPI.UNEQUAL);
    }

    public void ranksAreThoseOfTheOtherGroupAlsoOnDuplicates() {
        Intercomm late = bridge.iDup();
        Intercomm twin = bridge.dup();
        Objects.requireNonNull(late.getRequest()).waitFor();
        assertThat(Comm.compare(bridge, twin)).isEqualTo(MPI.CONGRUENT);
        for (Intercomm comm : List.of(bridge, twin, late)) {
            Request[] sends = new Request[theirs.length];
            Arrays.setAll(sends, peer -> comm.iSend(new int[] {me}, 1, MPI.INT, peer, 0));
            for (int i = 0; i < theirs.length; i++) {
                int[] got = new int[1];
                int source = comm.recv(got, 1, MPI.INT, MPI.ANY_SOURCE, 0).getSource();
                assertThat(got).containsExactly(theirs[source]);
            }
            Request.waitAll(sends);
            comm.barrier();
        }
        twin.free();
        assertMembers(late.merge(!even), concat(evens, odds));
        late.free();
    }

    public void mergePutsTheHighGroupLast() {
        assertMembers(bridge.merge(even), concat(odds, evens));
        Intracomm either = bridge.merge(true);
        int[] order = worldRanks(either.getGroup());
        assertThat(order).isIn(concat(evens, odds), concat(odds, evens));
        assertMembers(either, order);
    }

    public void rootedCollectivesCrossToTheOtherGroup() {
        int root = even ? (me == 0 ? MPI.ROOT : MPI.PROC_NULL) : 0;
        for (Form form : Form.values()) {
            int[] value = {me + 10};
            form.run(bridge, "bcast", value, 1, MPI.INT, root);
            assertThat(value).containsExactly(even ? me + 10 : 10);

            int[] all = me == 0 ? new int[odds.length] : null;
            form.run(bridge, "gather", even ? null : new int[] {me}, 1, MPI.INT, all, 1, MPI.INT, root);
            assertThat(all).isEqualTo(me == 0 ? odds : null);
            form.run(bridge, "scatter", all, 1, MPI.INT, value, 1, MPI.INT, root);
            assertThat(value).containsExactly(even ? me + 10 : me);

            int[] sum = {-1};
            form.run(bridge, "reduce", new int[] {1}, sum, 1, MPI.INT, MPI.SUM, root);
            assertThat(sum).containsExactly(me == 0 ? odds.length : -1);
        }
    }

    public void symmetricCollectivesSwapBetweenTheGroups() {
        int[] got = new int[theirs.length];
        bridge.allGather(new int[] {me}, 1, MPI.INT, got, 1, MPI.INT);
        assertThat(got).isEqualTo(theirs);
        bridge.allToAll(ints(theirs.length, peer -> 100 * me + theirs[peer]), 1, MPI.INT, got, 1, MPI.INT);
        assertThat(got).isEqualTo(ints(theirs.length, peer -> 100 * theirs[peer] + me));
        bridge.allReduce(new int[] {me}, got, 1, MPI.INT, MPI.MAX);
        assertThat(got[0]).isEqualTo(theirs[theirs.length - 1]);
        bridge.reduceScatterBlock(ints(ours.length * theirs.length, i -> i), got, theirs.length, MPI.INT, MPI.SUM);
        assertThat(got).isEqualTo(ints(theirs.length, i -> theirs.length * (me / 2 * theirs.length + i)));
    }

    public void aLeadersMistakeReachesItsWholeGroup() {
        assertRaises(half.getRank() == 0 ? MPI.ERR_RANK : MPI.ERR_ARG, () -> world.createIntercomm(half, 0, size, 0));
    }

    private static int[] concat(int[] first, int[] second) {
        return IntStream.concat(Arrays.stream(first), Arrays.stream(second)).toArray();
    }
}
