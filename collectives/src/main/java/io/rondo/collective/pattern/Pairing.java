package io.rondo.collective.pattern;

import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.stream.IntStream;

/**
 * Brings any number of ranks down to a power of two. The first few pair up with their neighbours, and one of each pair
 * stands in for both, so the ranks that remain still hold their operands in rank order.
 */
public final class Pairing {
    private final ScheduleBuilder schedule;
    private final int pairs;
    private final int favourite;

    /** Pairs the ranks so that {@code favourite} remains. */
    public Pairing(ScheduleBuilder schedule, int favourite) {
        this.schedule = schedule;
        this.pairs = schedule.size() - Integer.highestOneBit(schedule.size());
        this.favourite = favourite;
    }

    public boolean isPaired() {
        return schedule.rank() < 2 * pairs;
    }

    /** The other rank of this one's pair. */
    public int partner() {
        return schedule.rank() ^ 1;
    }

    public boolean remains() {
        return standIn(positionOf(schedule.rank())) == schedule.rank();
    }

    /** The ranks that remain, of which this must be one. */
    public ScheduleBuilder remaining() {
        return schedule.among(
                IntStream.range(0, schedule.size() - pairs).map(this::standIn).toArray());
    }

    /** The position, among the remaining ranks, of the one that stands for a rank. */
    public int positionOf(int rank) {
        return rank < 2 * pairs ? rank / 2 : rank - pairs;
    }

    /** The lowest rank for which a position stands. */
    public int firstRankAt(int position) {
        return position + Math.min(position, pairs);
    }

    /**
     * Reduces each pair's inputs at the rank that remains.
     *
     * @param work where that rank puts the result
     * @return where a remaining rank has its operand now
     */
    public Region fold(Region input, Region work) {
        if (!remains()) {
            schedule.await(schedule.send(partner(), input));
        } else if (isPaired()) {
            schedule.scope(() -> {
                Region theirs = schedule.scratchLike(input);
                schedule.await(schedule.receive(partner(), theirs));
                schedule.combineWith(partner(), theirs, input, work);
            });
            return work;
        }
        return input;
    }

    /** Hands a result from each rank that remained to its partner. */
    public void unfold(Region result) {
        if (isPaired()) {
            schedule.await(remains() ? schedule.send(partner(), result) : schedule.receive(partner(), result));
        }
    }

    private int standIn(int position) {
        return position == positionOf(favourite) ? favourite : firstRankAt(position);
    }
}
