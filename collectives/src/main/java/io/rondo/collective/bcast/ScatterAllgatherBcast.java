package io.rondo.collective.bcast;

import io.rondo.collective.pattern.BinomialTree;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * The root scatters a piece to each rank down a binomial tree, and the pieces then go round a ring (van de Geijn).
 *
 * <p>Serves any call. Cost: (⌈lg p⌉ + p − 1) α + 2 (p − 1)/p nβ.
 */
public final class ScatterAllgatherBcast implements Algorithm {
    @Override
    public void write(ScheduleBuilder all, Call call) {
        ScheduleBuilder schedule = all.startingAt(call.root());
        Region data = call.output();
        BinomialTree tree = BinomialTree.of(schedule);
        if (!tree.isRoot()) {
            schedule.await(schedule.receive(tree.parent(), under(tree, schedule.rank(), data)));
        }
        for (int child : tree.childrenFarthestFirst()) {
            schedule.send(child, under(tree, child, data));
        }
        schedule.awaitAll();
        // The root has everything, so the ring stays open in front of it.
        for (int step = 0; step < schedule.size() - 1; step++) {
            Region onward = schedule.next(1) == 0 ? Region.NONE : piece(schedule, -step, data);
            Region arriving = tree.isRoot() ? Region.NONE : piece(schedule, -step - 1, data);
            schedule.exchange(schedule.next(1), onward, schedule.next(-1), arriving);
        }
    }

    private static Region under(BinomialTree tree, int top, Region data) {
        return data.excerptOfParts(top, top + tree.span(top), tree.size());
    }

    private static Region piece(ScheduleBuilder schedule, int placesOn, Region data) {
        int owner = schedule.next(placesOn);
        return data.excerptOfParts(owner, owner + 1, schedule.size());
    }
}
