package mpi;

import io.rondo.comm.ProcessGroup;
import io.rondo.diagnostics.ErrorClass;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An ordered set of processes. All its operations are local, and their errors go to COMM_WORLD's handler. */
public final class Group implements Freeable, AutoCloseable {
    private @Nullable ProcessGroup members;

    Group(ProcessGroup members) {
        this.members = members;
    }

    /** The number of members. */
    public int getSize() throws MPIException {
        return Library.call("Group.getSize", () -> membersOf(this).size());
    }

    /** The caller's rank in the group, or {@link MPI#UNDEFINED} if it is not a member. */
    public int getRank() throws MPIException {
        return Library.call(
                "Group.getRank",
                () -> rankIn(membersOf(this), Library.session().rank.processes().rank));
    }

    /** Whether the group has been freed. */
    public boolean isNull() {
        return members == null;
    }

    /** Makes the group null. Communicators made from it are unaffected, and {@link MPI#GROUP_EMPTY} stays as it is. */
    @Override
    @SuppressWarnings("ReferenceEquality")
    public void free() throws MPIException {
        Library.run("Group.free", () -> membersOf(this));
        if (this != MPI.GROUP_EMPTY) {
            members = null;
        }
    }

    /** Frees the group unless it is null. */
    @Override
    public void close() throws MPIException {
        if (!isNull()) {
            free();
        }
    }

    /** The ranks in the second group of some members of the first; {@link MPI#UNDEFINED} for those it lacks. */
    public static int[] translateRanks(Group group1, int[] ranks1, Group group2) throws MPIException {
        return Library.call("Group.translateRanks", () -> {
            ProcessGroup from = membersOf(group1);
            ProcessGroup to = membersOf(group2);
            return Arrays.stream(ranks1)
                    .map(rank -> rank == MPI.PROC_NULL ? rank : rankIn(to, from.worldRank(rank)))
                    .toArray();
        });
    }

    /** Returns {@link MPI#IDENT}, {@link MPI#SIMILAR} if only the order differs, or {@link MPI#UNEQUAL}. */
    public static int compare(Group group1, Group group2) throws MPIException {
        return Library.call(
                "Group.compare",
                () -> membersOf(group1).compare(membersOf(group2)).ordinal());
    }

    /** The members of the first group, then the other members of the second. */
    public static Group union(Group group1, Group group2) throws MPIException {
        return derive("Group.union", () -> membersOf(group1).union(membersOf(group2)));
    }

    /** The members of the first group that are in the second. */
    public static Group intersection(Group group1, Group group2) throws MPIException {
        return derive("Group.intersection", () -> membersOf(group1).intersection(membersOf(group2)));
    }

    /** The members of the first group that are not in the second. */
    public static Group difference(Group group1, Group group2) throws MPIException {
        return derive("Group.difference", () -> membersOf(group1).difference(membersOf(group2)));
    }

    /** The members with these ranks, in the order given. */
    public Group incl(int[] ranks) throws MPIException {
        return derive("Group.incl", () -> membersOf(this).include(ranks));
    }

    /** The members without these ranks. */
    public Group excl(int[] ranks) throws MPIException {
        return derive("Group.excl", () -> membersOf(this).exclude(ranks));
    }

    /** {@link #incl} of ranges, each of them a first rank, a last rank and a stride. */
    public Group rangeIncl(int[][] ranges) throws MPIException {
        return derive("Group.rangeIncl", () -> membersOf(this).include(expand(ranges)));
    }

    /** {@link #excl} of ranges, each of them a first rank, a last rank and a stride. */
    public Group rangeExcl(int[][] ranges) throws MPIException {
        return derive("Group.rangeExcl", () -> membersOf(this).exclude(expand(ranges)));
    }

    /** Such as {@code Group[world ranks [0, 2]]}. */
    @Override
    public String toString() {
        return "Group[" + members + "]";
    }

    static ProcessGroup membersOf(@Nullable Group group) {
        if (group == null || group.members == null) {
            throw ErrorClass.GROUP.error("the group is null");
        }
        return group.members;
    }

    private int[] expand(int[][] ranges) {
        return membersOf(this).expand(ranges);
    }

    private static Group derive(String call, Supplier<ProcessGroup> members) {
        return new Group(Library.call(call, members));
    }

    private static int rankIn(ProcessGroup members, int worldRank) {
        return members.contains(worldRank) ? members.rankOf(worldRank) : MPI.UNDEFINED;
    }
}
