package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import mpi.Comm;
import mpi.Group;
import mpi.Info;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;

/** Groups, and the making, comparing, decorating and freeing of intracommunicators. */
final class CommunicatorCases extends Cases {
    public void groupsCombineInTheStandardsOrder() {
        Group all = world.getGroup();
        Group last = all.incl(new int[] {size - 1});
        Group rest = all.excl(new int[] {size - 1});
        Group reversed = all.rangeIncl(new int[][] {{size - 1, 0, -1}});
        assertThat(worldRanks(Group.union(last, all))).isEqualTo(ints(size, i -> (i + size - 1) % size));
        assertThat(worldRanks(Group.intersection(reversed, rest))).isEqualTo(ints(size - 1, i -> size - 2 - i));
        assertThat(worldRanks(all.rangeExcl(new int[][] {{0, size - 1, 2}}))).isEqualTo(ints(size / 2, i -> 2 * i + 1));
        assertThat(Group.compare(Group.difference(all, rest), last)).isEqualTo(MPI.IDENT);
        assertThat(Group.compare(all.incl(new int[0]), MPI.GROUP_EMPTY)).isEqualTo(MPI.IDENT);
        assertThat(Group.compare(all, reversed)).isEqualTo(MPI.SIMILAR);
        assertThat(Group.compare(all, rest)).isEqualTo(MPI.UNEQUAL);
        assertThat(last.getRank()).isEqualTo(me == size - 1 ? 0 : MPI.UNDEFINED);
        assertThat(Group.translateRanks(all, new int[] {0, MPI.PROC_NULL, size - 1}, last))
                .containsExactly(MPI.UNDEFINED, MPI.PROC_NULL, 0);
        last.free();
        assertRaises(MPI.ERR_GROUP, last::getSize);
        assertRaises(MPI.ERR_RANK, () -> all.incl(new int[] {0, 0}));
    }

    public void aDuplicateHasItsOwnMessages() {
        try (Intracomm twin = world.dup()) {
            Request stray = world.iSend(new int[] {1}, 1, MPI.INT, right, 0);
            int[] got = {2};
            twin.sendRecvReplace(got, 1, MPI.INT, right, 0, MPI.ANY_SOURCE, MPI.ANY_TAG);
            assertThat(got).containsExactly(2);
            world.recv(got, 1, MPI.INT, left, 0);
            stray.waitFor();
            assertThat(Comm.compare(world, twin)).isEqualTo(MPI.CONGRUENT);
            assertThat(Comm.compare(twin, twin)).isEqualTo(MPI.IDENT);
            assertThat(twin.getRequest()).isNull();
        }
    }

    public void iDupDoesNotWaitForTheOthers() {
        if (me != 0) {
            world.recv(null, 0, MPI.INT, 0, 0);
        }
        Intracomm[] twins = {world.iDup(), world.iDup()};
        assertThat(twins).noneMatch(Comm::isNull);
        for (int rank = 1; me == 0 && rank < size; rank++) {
            world.sSend(null, 0, MPI.INT, rank, 0);
        }
        world.barrier();
        for (Intracomm twin : List.of(twins[1], twins[0])) {
            Objects.requireNonNull(twin.getRequest()).waitFor();
            assertMembers(twin, ints(size, rank -> rank));
        }
    }

    public void splitOrdersByKeyAndThenByRank() {
        Intracomm reversed = world.split(7, -me);
        assertThat(Comm.compare(reversed, world)).isEqualTo(MPI.SIMILAR);
        assertMembers(reversed, ints(size, rank -> size - 1 - rank));
        assertMembers(world.split(me % 2, 0), sameParity());
        assertMembers(world.splitType(Comm.TYPE_SHARED, 0, MPI.INFO_NULL), ints(size, rank -> rank));
        assertThat(world.splitType(MPI.UNDEFINED, 0, MPI.INFO_NULL).isNull()).isTrue();
        try (Intracomm others = world.split(me == 0 ? MPI.UNDEFINED : 0, 0)) {
            assertThat(others.isNull()).isEqualTo(me == 0);
        }
    }

    public void createTakesDisjointGroupsAndEmptyOnes() {
        assertMembers(world.create(world.getGroup().incl(sameParity())), sameParity());
        assertThat(world.create(MPI.GROUP_EMPTY).isNull()).isTrue();
        try (Intracomm alone = world.split(me, 0)) {
            assertRaises(MPI.ERR_GROUP, () -> alone.create(world.getGroup()));
        }
    }

    public void createGroupNeedsOnlyItsMembersAndDisturbsNoReceive() {
        Request bystander = world.iRecv(null, 0, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
        int[] members = ints(size - 1, rank -> size - 1 - rank);
        if (me != 0) {
            assertMembers(world.createGroup(world.getGroup().incl(members), 3), members);
        }
        assertThat(world.createGroup(MPI.GROUP_EMPTY, 3).isNull()).isTrue();
        bystander.cancel();
        assertThat(bystander.waitStatus().isCancelled()).isTrue();
    }

    public void operationsOutliveTheirCommunicator() {
        Intracomm old = world.dup();
        int[] got = new int[1];
        int[] sum = {1};
        Request receive = old.iRecv(got, 1, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
        Prequest send = old.sendInit(new int[] {me}, 1, MPI.INT, right, 0);
        Message claimed = new Message();
        claimed.mProbe(MPI.PROC_NULL, 0, old);
        Request reduction = old.iAllReduce(sum, 1, MPI.INT, MPI.SUM);
        old.free();
        reduction.waitFor();
        assertStatus(claimed.mRecv(null, 0, MPI.INT), MPI.PROC_NULL, MPI.ANY_TAG, 0);
        assertThat(sum).containsExactly(size);
        world.barrier();
        send.start();
        send.free();
        receive.waitFor();
        assertThat(got).containsExactly(left);
    }

    public void aPendingReceiveIsNotGivenToTheNextCommunicator() {
        Intracomm old = world.dup();
        Request receive = old.iRecv(new int[1], 1, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
        old.free();
        try (Intracomm next = world.dup()) {
            next.sendRecvReplace(new int[1], 1, MPI.INT, right, 0, left, 0);
        }
        receive.cancel();
        assertThat(receive.waitStatus().isCancelled()).isTrue();
    }

    public void freedCommunicatorsMakeRoomForMore() {
        for (int round = 0; round < 100; round++) {
            if (me == round) {
                // Never freed, so that the ranks' ids come to differ.
                assertThat(MPI.COMM_SELF.dup().getSize()).isOne();
            }
            Intracomm twin = world.clone();
            int[] value = {round + me};
            twin.sendRecvReplace(value, 1, MPI.INT, right, 0, left, 0);
            assertThat(value).containsExactly(round + left);
            twin.disconnect();
            assertThat(twin.isNull()).isTrue();
        }
    }

    public void attributesAreSnapshotsThatOnlyDupCopies() {
        int key = Comm.createKeyval();
        int[] value = {1};
        world.setAttr(key, value);
        value[0] = 2;
        try (Intracomm twin = world.dup();
                Intracomm part = world.split(0, 0)) {
            world.deleteAttr(key);
            assertThat(twin.getAttr(key)).isEqualTo(new int[] {1});
            assertThat(part.getAttr(key)).isNull();
            assertThat(world.getAttr(key)).isNull();
            for (Comm comm : List.of(world, part, MPI.COMM_SELF)) {
                assertThat(comm.getAttr(MPI.TAG_UB)).isEqualTo(Integer.MAX_VALUE);
            }
        }
        Comm.freeKeyval(key);
        assertRaises(MPI.ERR_KEYVAL, () -> world.setAttr(MPI.TAG_UB, 1));
        assertThat(Stream.of(MPI.HOST, MPI.IO, MPI.WTIME_IS_GLOBAL, MPI.UNIVERSE_SIZE)
                        .map(world::getAttr))
                .containsExactly(
                        MPI.PROC_NULL,
                        MPI.ANY_SOURCE,
                        false,
                        Math.max(MPI.COMM_WORLD.getSize(), Runtime.getRuntime().availableProcessors()));
    }

    public void namesAndHintsBelongToOneCommunicator() {
        Info hints = new Info();
        hints.set("colour", "red");
        try (Intracomm hinted = world.dupWithInfo(hints);
                Intracomm twin = hinted.dup()) {
            hints.set("colour", "blue");
            twin.setInfo(hints);
            hinted.setName("x".repeat(100));
            assertThat(hinted.getInfo().get("colour")).isEqualTo("red");
            assertThat(twin.getInfo().get("colour")).isEqualTo("blue");
            assertThat(hinted.getName()).hasSize(MPI.MAX_OBJECT_NAME - 1);
            assertThat(twin.getName()).isEmpty();
        }
        assertThat(MPI.COMM_SELF.getName()).isEqualTo("MPI_COMM_SELF");
        assertThat(MPI.INFO_ENV.get("maxprocs")).isEqualTo(Integer.toString(size));
    }

    private int[] sameParity() {
        return IntStream.range(0, size).filter(rank -> rank % 2 == me % 2).toArray();
    }
}
