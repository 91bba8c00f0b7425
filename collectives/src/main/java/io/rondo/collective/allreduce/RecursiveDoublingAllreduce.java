package io.rondo.collective.allreduce;

import io.rondo.collective.pattern.Pairing;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Partners at distances 1, 2, 4, ... swap their partial results, and both compute the same combination of them. Ranks
 * beyond a power of two first hand their input to a neighbour, and get the result from it.
 *
 * <p>Serves any call. Cost: lg p (α + nβ + nγ), and 2α + 2nβ + nγ more unless p is a power of two.
 */
public final class RecursiveDoublingAllreduce implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        Pairing pairing = new Pairing(schedule, 0);
        schedule.inSegments(call.input(), call.output(), (input, output) -> {
            Region operand = pairing.fold(input, output);
            if (pairing.remains()) {
                swap(pairing.remaining(), operand, output);
            }
            pairing.unfold(output);
        });
    }

    private static void swap(ScheduleBuilder schedule, Region operand, Region output) {
        Region theirs = schedule.scratchLike(output);
        Region sum = operand;
        for (int distance = 1; distance < schedule.size(); distance *= 2) {
            int partner = schedule.rank() ^ distance;
            schedule.exchange(partner, sum, partner, theirs);
            schedule.combineWith(partner, theirs, sum, output);
            sum = output;
        }
        schedule.copy(sum, output);
    }
}
