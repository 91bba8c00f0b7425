package io.rondo.collective.reducescatter;

import io.rondo.collective.pattern.Pairing;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.List;

/**
 * Partners at distances p/2, p/4, ... swap the parts that belong to each other's half of the ranks, and reduce those they
 * keep. Ranks beyond a power of two first hand their input to a neighbour, and get their part from it.
 *
 * <p>It works on a copy of one segment at a time, made of the same slice of every rank's part. In place, a slice of the
 * result covers only input that has been copied by then.
 *
 * <p>Needs a commutative operation. Cost: lg p α + (p − 1)/p (nβ + nγ), and 2α + nβ + nγ more unless p is a power of two.
 */
public final class RecursiveHalvingReduceScatter implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        if (schedule.isAtMost(call, schedule.parameters().segmentBytes())) {
            Region vector = Region.join(call.inputs());
            Region copy = schedule.scratchLike(vector);
            schedule.copy(vector, copy);
            writeSegment(schedule, copy.cutLike(call.inputs()), call.output());
            return;
        }
        long length = call.input().elementsIn(schedule.parameters().segmentBytes() / schedule.size());
        long longest = Region.longest(call.inputs());
        for (long first = 0; first < longest; first += length) {
            List<Region> slices = Region.slices(call.inputs(), first, length);
            Region result = call.output().slice(first, length);
            schedule.scope(() -> writeSegment(schedule, copied(schedule, slices), result));
        }
    }

    private static List<Region> copied(ScheduleBuilder schedule, List<Region> slices) {
        List<Region> copies = schedule.scratchLike(Region.join(slices)).cutLike(slices);
        for (int index = 0; index < slices.size(); index++) {
            schedule.copy(slices.get(index), copies.get(index));
        }
        return copies;
    }

    /** The parts are consecutive regions of scratch memory, which it overwrites. */
    private static void writeSegment(ScheduleBuilder schedule, List<Region> parts, Region result) {
        Region vector = Region.join(parts);
        Pairing pairing = new Pairing(schedule, 0);
        pairing.fold(vector, vector);
        if (!pairing.remains()) {
            schedule.receive(pairing.partner(), result);
            return;
        }
        ScheduleBuilder remaining = pairing.remaining();
        List<Region> incoming = schedule.scratchLike(vector).cutLike(parts);
        for (int distance = remaining.size() / 2; distance > 0; distance /= 2) {
            int partner = remaining.rank() ^ distance;
            Region kept = groupOf(remaining.rank(), distance, pairing, parts);
            Region theirs = groupOf(remaining.rank(), distance, pairing, incoming);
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
