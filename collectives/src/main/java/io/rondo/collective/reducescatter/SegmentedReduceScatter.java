package io.rondo.collective.reducescatter;

import io.rondo.collective.pattern.Parts;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Need;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.ArrayList;
import java.util.List;

/**
 * A reduce-scatter that works on a copy of one segment at a time, made of the same slice of every rank's part. In place,
 * a slice of the result covers only input that has been copied by then.
 */
abstract class SegmentedReduceScatter extends Algorithm {
    SegmentedReduceScatter(String name, Need... needs) {
        super(name, needs);
    }

    /**
     * Reduces and scatters one segment.
     *
     * @param parts consecutive regions of scratch memory, which may be overwritten
     */
    abstract void writeSegment(ScheduleBuilder plan, List<Region> parts, Region result);

    @Override
    public final void write(ScheduleBuilder plan, Call call) {
        long length = call.input().elementsIn(plan.parameters().segmentBytes() / plan.size());
        long longest = Parts.longest(call.inputs());
        for (long first = 0; first < longest; first += length) {
            List<Region> slices = Parts.slices(call.inputs(), first, length);
            Region result = call.output().slice(first, length);
            plan.scope(() -> writeSegment(plan, copied(plan, slices, longest <= length), result));
        }
    }

    private static List<Region> copied(ScheduleBuilder plan, List<Region> slices, boolean consecutive) {
        Region room = plan.scratchLike(Parts.joined(slices));
        long[] starts = Parts.starts(slices, Region::count);
        List<Region> copies = new ArrayList<>();
        for (int index = 0; index < slices.size(); index++) {
            copies.add(room.slice(starts[index], slices.get(index).count()));
            if (!consecutive) {
                plan.copy(slices.get(index), copies.get(index));
            }
        }
        if (consecutive) {
            plan.copy(Parts.joined(slices), room);
        }
        return copies;
    }
}
