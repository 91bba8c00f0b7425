package io.rondo.collective.reducescatter;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.ArrayList;
import java.util.List;

/**
 * A reduce-scatter that works on a copy of one segment at a time, made of the same slice of every rank's part. In place,
 * a slice of the result covers only input that has been copied by then.
 */
abstract class SegmentedReduceScatter implements Algorithm {

    /**
     * Reduces and scatters one segment.
     *
     * @param parts consecutive regions of scratch memory, which may be overwritten
     */
    abstract void writeSegment(ScheduleBuilder schedule, List<Region> parts, Region result);

    @Override
    public final void write(ScheduleBuilder schedule, Call call) {
        long length = call.input().elementsIn(schedule.parameters().segmentBytes() / schedule.size());
        long longest = Region.longest(call.inputs());
        for (long first = 0; first < longest; first += length) {
            List<Region> slices = Region.slices(call.inputs(), first, length);
            Region result = call.output().slice(first, length);
            schedule.scope(() -> writeSegment(schedule, copied(schedule, slices, longest <= length), result));
        }
    }

    private static List<Region> copied(ScheduleBuilder schedule, List<Region> slices, boolean consecutive) {
        Region room = schedule.scratchLike(Region.join(slices));
        long[] starts = Region.starts(slices, Region::count);
        List<Region> copies = new ArrayList<>();
        for (int index = 0; index < slices.size(); index++) {
            copies.add(room.slice(starts[index], slices.get(index).count()));
            if (!consecutive) {
                schedule.copy(slices.get(index), copies.get(index));
            }
        }
        if (consecutive) {
            schedule.copy(Region.join(slices), room);
        }
        return copies;
    }
}
