package io.rondo.collective.pattern;

import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Rabenseifner's reduction. Partners at distances 1, 2, 4, ... swap halves of what they are still in charge of and reduce
 * the half they keep, until each rank has a share of the result. The shares then travel back the same way. Nearest
 * partners go first, which keeps the operands in rank order.
 */
public final class Halving {
    private static final int EVERYONE = -1;

    private final ScheduleBuilder plan;
    private final int root;
    private final Region incoming;

    private Halving(ScheduleBuilder plan, int root, Region vector) {
        this.plan = plan;
        this.root = root;
        this.incoming = plan.scratchLike(vector.part(0, 2));
    }

    /** Leaves the result on every rank. */
    public static void allreduce(ScheduleBuilder plan, Region input, Region output) {
        Pairing pairing = new Pairing(plan, 0);
        Region operand = pairing.fold(input, output);
        if (pairing.remains()) {
            new Halving(pairing.remaining(), EVERYONE, input).halve(1, operand, output);
        }
        pairing.unfold(output);
    }

    /** Leaves the result on the root. */
    public static void reduce(ScheduleBuilder plan, Region input, Region output, int root) {
        Pairing pairing = new Pairing(plan, root);
        Region work = plan.rank() == root ? output : plan.scratchLike(input);
        Region operand = pairing.fold(input, work);
        if (pairing.remains()) {
            new Halving(pairing.remaining(), pairing.positionOf(root), input).halve(1, operand, work);
        }
    }

    private void halve(int distance, Region operand, Region result) {
        if (distance == plan.size()) {
            plan.copy(operand, result);
            return;
        }
        int partner = plan.rank() ^ distance;
        int side = plan.rank() < partner ? 0 : 1;
        Region kept = result.part(side, 2);
        Region theirs = incoming.resized(kept.count());
        plan.exchange(partner, operand.part(1 - side, 2), partner, theirs);
        plan.combineWith(partner, theirs, operand.part(side, 2), kept);
        halve(2 * distance, kept, kept);
        rejoin(distance, kept, result.part(1 - side, 2));
    }

    private void rejoin(int distance, Region kept, Region other) {
        int partner = plan.rank() ^ distance;
        if (root == EVERYONE) {
            plan.exchange(partner, kept, partner, other);
        } else if ((plan.rank() ^ root) < distance) {
            plan.await(plan.receive(partner, other));
        } else if ((partner ^ root) < distance) {
            plan.await(plan.send(partner, kept));
        }
    }
}
