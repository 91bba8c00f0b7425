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

    private final ScheduleBuilder schedule;
    private final int root;
    private final Region incoming;

    private Halving(ScheduleBuilder schedule, int root, Region vector) {
        this.schedule = schedule;
        this.root = root;
        this.incoming = schedule.scratchLike(vector.part(0, 2));
    }

    /** Leaves the result on every rank. */
    public static void allreduce(ScheduleBuilder schedule, Region input, Region output) {
        Pairing pairing = new Pairing(schedule, 0);
        Region operand = pairing.fold(input, output);
        if (pairing.remains()) {
            new Halving(pairing.remaining(), EVERYONE, input).halve(1, operand, output);
        }
        pairing.unfold(output);
    }

    /** Leaves the result on the root. */
    public static void reduce(ScheduleBuilder schedule, Region input, Region output, int root) {
        Pairing pairing = new Pairing(schedule, root);
        Region work = schedule.rank() == root ? output : schedule.scratchLike(input);
        Region operand = pairing.fold(input, work);
        if (pairing.remains()) {
            new Halving(pairing.remaining(), pairing.positionOf(root), input).halve(1, operand, work);
        }
    }

    private void halve(int distance, Region operand, Region result) {
        if (distance == schedule.size()) {
            schedule.copy(operand, result);
            return;
        }
        int partner = schedule.rank() ^ distance;
        int side = schedule.rank() < partner ? 0 : 1;
        Region kept = result.part(side, 2);
        Region theirs = incoming.resized(kept.count());
        schedule.exchange(partner, operand.part(1 - side, 2), partner, theirs);
        schedule.combineWith(partner, theirs, operand.part(side, 2), kept);
        halve(2 * distance, kept, kept);
        rejoin(distance, kept, result.part(1 - side, 2));
    }

    private void rejoin(int distance, Region kept, Region other) {
        int partner = schedule.rank() ^ distance;
        if (root == EVERYONE) {
            schedule.exchange(partner, kept, partner, other);
        } else if ((schedule.rank() ^ root) < distance) {
            schedule.await(schedule.receive(partner, other));
        } else if ((partner ^ root) < distance) {
            schedule.await(schedule.send(partner, kept));
        }
    }
}
