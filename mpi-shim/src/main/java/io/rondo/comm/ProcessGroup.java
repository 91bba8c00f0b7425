package io.rondo.comm;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.network.ForeignProcesses.Claim;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** An MPI group: an ordered set of processes, each known by its rank in the world. Immutable. */
public final class ProcessGroup {
    public static final ProcessGroup EMPTY = new ProcessGroup(new int[0], List.of());

    private static final int ABSENT = -1;

    /** The array itself, which nobody may change. */
    final int[] worldRanks;

    /** The inverse of {@link #worldRanks}, as long as the highest of them demands. */
    private final int[] ranks;

    /** On the numbers of the members that are of other jobs. */
    final List<Claim> claims = new ArrayList<>(0);

    /** Keeps the array, and those of the claims that concern it. */
    ProcessGroup(int[] worldRanks, List<Claim> offered) {
        this.worldRanks = worldRanks;
        int highest = -1;
        for (int worldRank : worldRanks) {
            highest = Math.max(highest, worldRank);
        }
        ranks = new int[highest + 1];
        Arrays.fill(ranks, ABSENT);
        for (int rank = 0; rank < worldRanks.length; rank++) {
            ranks[worldRanks[rank]] = rank;
        }
        for (int i = 0; i < offered.size(); i++) {
            if (contains(offered.get(i).peer())) {
                claims.add(offered.get(i));
            }
        }
    }

    @Override
    public String toString() {
        return "world ranks " + Arrays.toString(worldRanks);
    }

    public int size() {
        return worldRanks.length;
    }

    public int worldRank(int rank) {
        return worldRanks[checkRank(rank)];
    }

    /** The rank here of a rank of the world; negative if it is no member. */
    public int rankOf(int worldRank) {
        return worldRank < ranks.length ? ranks[worldRank] : ABSENT;
    }

    public boolean contains(int worldRank) {
        return rankOf(worldRank) != ABSENT;
    }

    /** The lowest rank whose number in the world passes a test, as one must. */
    public int firstRank(IntPredicate test) {
        return rankOf(Arrays.stream(worldRanks).filter(test).findFirst().orElseThrow());
    }

    /** The members with these ranks, in the order given. */
    public ProcessGroup include(int[] chosen) {
        distinct(chosen);
        return new ProcessGroup(IntExchange.pick(worldRanks, chosen), claims);
    }

    public ProcessGroup exclude(int[] chosen) {
        BitSet excluded = distinct(chosen);
        return where(member -> !excluded.get(rankOf(member)));
    }

    /** The ranks that triplets of first rank, last rank and stride stand for. */
    public int[] expand(int[][] ranges) {
        return Arrays.stream(ranges).flatMapToInt(this::expand).toArray();
    }

    /** These members, then those of the other group that are new. */
    public ProcessGroup union(ProcessGroup other) {
        ProcessGroup added = other.difference(this);
        List<Claim> both = new ArrayList<>(claims);
        both.addAll(added.claims);
        return new ProcessGroup(IntExchange.concat(worldRanks, added.worldRanks), both);
    }

    public ProcessGroup intersection(ProcessGroup other) {
        return where(other::contains);
    }

    public ProcessGroup difference(ProcessGroup other) {
        return where(member -> !other.contains(member));
    }

    public Comparison compare(ProcessGroup other) {
        if (Arrays.equals(worldRanks, other.worldRanks)) {
            return Comparison.IDENTICAL;
        }
        return size() == other.size() && difference(other).size() == 0 ? Comparison.SIMILAR : Comparison.UNEQUAL;
    }

    /** The rank here of each member of a part of this group. */
    int[] ranksOf(ProcessGroup part) {
        int[] found = Arrays.stream(part.worldRanks).map(this::rankOf).toArray();
        for (int rank = 0; rank < found.length; rank++) {
            if (found[rank] == ABSENT) {
                throw ErrorClass.GROUP.error("rank %d of the group is not a member of the communicator", rank);
            }
        }
        return found;
    }

    private ProcessGroup where(IntPredicate kept) {
        return new ProcessGroup(Arrays.stream(worldRanks).filter(kept).toArray(), claims);
    }

    private IntStream expand(int[] range) {
        if (range == null || range.length < 3) {
            throw ErrorClass.ARG.error("a range is {first, last, stride}, not %s", Arrays.toString(range));
        }
        int first = checkRank(range[0]);
        long distance = (long) range[1] - first;
        int stride = range[2];
        if (stride == 0 || distance * stride < 0) {
            throw ErrorClass.RANK.error("the stride of %s does not lead from first to last", Arrays.toString(range));
        }
        int steps = checkRank((int) (first + distance / stride * stride)) - first;
        return IntStream.rangeClosed(0, steps / stride).map(step -> first + step * stride);
    }

    private BitSet distinct(int[] chosen) {
        BitSet seen = new BitSet();
        for (int rank : chosen) {
            if (seen.get(checkRank(rank))) {
                throw ErrorClass.RANK.error("rank %d is listed twice", rank);
            }
            seen.set(rank);
        }
        return seen;
    }

    int checkRank(int rank) {
        if (rank < 0 || rank >= size()) {
            throw ErrorClass.RANK.error("there is no rank %d in a group of %d", rank, size());
        }
        return rank;
    }

    /** How alike two groups or communicators are, most alike first, in the order of MPI's constants. */
    public enum Comparison {
        IDENTICAL,
        /** Two communicators with identical groups. */
        CONGRUENT,
        /** The same members in another order. */
        SIMILAR,
        UNEQUAL;

        Comparison atBest(Comparison limit) {
            return compareTo(limit) > 0 ? this : limit;
        }
    }
}
