package io.rondo.mpj;

import java.util.Arrays;

/** An ordered set of processes. All its operations are local. */
public final class Group extends Handle {
    final mpi.Group core;

    Group(mpi.Group core) {
        this.core = core;
    }

    public int Size() throws MPIException {
        return core.getSize();
    }

    /** The caller's rank in the group, or {@link MPI#UNDEFINED} if it is not a member. */
    public int Rank() throws MPIException {
        return CoreNumbers.fromRank(core.getRank());
    }

    /** Does nothing. */
    public void free() {}

    /** The ranks in the second group of some members of the first; {@link MPI#UNDEFINED} for those it lacks. */
    public static int[] Translate_ranks(Group group1, int[] ranks1, Group group2) throws MPIException {
        int[] asked = Arrays.stream(ranks1).map(CoreNumbers::source).toArray();
        return Arrays.stream(mpi.Group.translateRanks(group1.core, asked, group2.core))
                .map(CoreNumbers::fromRank)
                .toArray();
    }

    /** Returns {@link MPI#IDENT}, {@link MPI#SIMILAR} if only the order differs, or {@link MPI#UNEQUAL}. */
    public static int Compare(Group group1, Group group2) throws MPIException {
        return CoreNumbers.fromComparison(mpi.Group.compare(group1.core, group2.core));
    }

    /** The members of the first group, then the other members of the second. */
    public static Group Union(Group group1, Group group2) throws MPIException {
        return new Group(mpi.Group.union(group1.core, group2.core));
    }

    /** The members of the first group that are in the second. */
    public static Group Intersection(Group group1, Group group2) throws MPIException {
        return new Group(mpi.Group.intersection(group1.core, group2.core));
    }

    /** The members of the first group that are not in the second. */
    public static Group Difference(Group group1, Group group2) throws MPIException {
        return new Group(mpi.Group.difference(group1.core, group2.core));
    }

    /** The members with these ranks, in the order given. */
    public Group Incl(int[] ranks) throws MPIException {
        return new Group(core.incl(ranks));
    }

    /** The members without these ranks. */
    public Group Excl(int[] ranks) throws MPIException {
        return new Group(core.excl(ranks));
    }

    /** {@link #Incl} of ranges, each of them a first rank, a last rank and a stride. */
    public Group Range_incl(int[][] ranges) throws MPIException {
        return new Group(core.rangeIncl(ranges));
    }

    /** {@link #Excl} of ranges. */
    public Group Range_excl(int[][] ranges) throws MPIException {
        return new Group(core.rangeExcl(ranges));
    }
}
