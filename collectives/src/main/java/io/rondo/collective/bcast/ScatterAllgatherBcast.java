package io.rondo.collective.bcast;

import io.rondo.collective.pattern.BinomialTree;
import io.rondo.collective.pattern.Parts;
import io.rondo.collective.schedule.Plan;
import io.rondo.collective.schedule.Region;
import java.util.List;

/**
 * The root scatters a piece to each rank down a binomial tree, and the pieces then go round a ring (van de Geijn).
 *
 * <p>Serves any call. Cost: (⌈lg p⌉ + p − 1) α + 2 (p − 1)/p nβ.
 */
public final class ScatterAllgatherBcast extends PiecewiseBcast {
    public ScatterAllgatherBcast() {
        super("scatter_allgather");
    }

    @Override
    void spread(Plan plan, Region bytes) {
        List<Region> pieces = bytes.split(plan.size());
        BinomialTree tree = BinomialTree.of(plan);
        if (!tree.isRoot()) {
            plan.await(plan.receive(tree.parent(), under(tree, plan.rank(), pieces)));
        }
        for (int child : tree.childrenFarthestFirst()) {
            plan.send(child, under(tree, child, pieces));
        }
        plan.awaitAll();
        // The root has everything, so the ring stays open in front of it.
        for (int step = 0; step < plan.size() - 1; step++) {
            Region onward = plan.next(1) == 0 ? Region.NONE : pieces.get(plan.next(-step));
            Region arriving = tree.isRoot() ? Region.NONE : pieces.get(plan.next(-step - 1));
            plan.exchange(plan.next(1), onward, plan.next(-1), arriving);
        }
    }

    private static Region under(BinomialTree tree, int top, List<Region> pieces) {
        return Parts.joined(pieces.subList(top, top + tree.span(top)));
    }
}
