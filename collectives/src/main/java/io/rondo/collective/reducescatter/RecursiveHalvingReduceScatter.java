package io.rondo.collective.reducescatter;

import io.rondo.collective.pattern.Pairing;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.List;

/**
 * Partners at distances p/2, p/4, ... swap the parts that belong to each other's half of the ranks, and reduce those they
 * keep. Ranks beyond a power of two first hand their input to a neighbour, and get their part from it.
 *
 * <p>Needs a commutative operation. Cost: lg p α + (p − 1)/p (nβ + nγ), and 2α + nβ + nγ more unless p is a power of two.
 */
public final class RecursiveHalvingReduceScatter extends SegmentedReduceScatter {
    @Override
    void writeSegment(ScheduleBuilder schedule, List<Region> parts, Region result) {
        Region vector = Region.join(parts);
        Pairing pairing = new Pairing(schedule, 0);
        pairing.fold(vector, vector);
        if (!pairing.remains()) {
            schedule.receive(pairing.partner(), result);
            return;
        }
        ScheduleBuilder remaining = pairing.remaining();
        Region incoming = schedule.scratchLike(vector);
        for (int distance = remaining.size() / 2; distance > 0; distance /= 2) {
            int partner = remaining.rank() ^ distance;
            Region kept = groupOf(remaining.rank(), distance, pairing, parts);
            Region theirs = incoming.resized(kept.count());
            remaining.exchange(partner, groupOf(partner, distance, pairing, parts), partner, theirs);
            remaining.combineWith(partner, theirs, kept, kept);
        }
        if (pairing.isPaired()) {
            schedule.send(pairing.partner(), parts.get(pairing.partner()));
        }
        schedule.copy(parts.get(schedule.rank()), result);
    }

    /** The parts of the aligned group of so many remaining ranks that holds a position. */
    private static Region groupOf(int position, int width, Pairing pairing, List<Region> parts) {
        int first = position & -width;
        return Region.join(parts.subList(pairing.firstRankAt(first), pairing.firstRankAt(first + width)));
    }
}
