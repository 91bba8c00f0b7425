package io.rondo.collective.reduce;

import io.rondo.collective.pattern.Pairing;
import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;

/**
 * Partners at distances 1, 2, 4, ... swap halves of what they are still in charge of and reduce the half they keep, until
 * each rank has a share of the result. The shares then travel back the same way, to the root or to all (Rabenseifner).
 * Nearest partners go first, which keeps the operands in rank order.
 *
 * <p>Serves any call. Cost: 2 lg p α + (p − 1)/p (2nβ + nγ), and up to 2α + 2nβ + nγ more unless p is a power of two.
 */
public final class RabenseifnerReduction implements Algorithm {
    private static final int EVERYONE = -1;

    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        boolean everywhere = !call.kind().hasRoot();
        Pairing pairing = new Pairing(schedule, call.root());
        schedule.inSegments(call.input(), call.output(), (input, output) -> {
            Region work = output.isEmpty() ? schedule.scratchLike(input) : output;
            Region operand = pairing.fold(input, work);
            if (pairing.remains()) {
                int root = everywhere ? EVERYONE : pairing.positionOf(call.root());
                halve(pairing.remaining(), root, 1, operand, schedule.scratchLike(input.part(0, 2)), work);
            }
            if (everywhere) {
                pairing.unfold(output);
            }
        });
    }

    private static void halve(
            ScheduleBuilder ranks, int root, int distance, Region operand, Region room, Region result) {
        if (distance == ranks.size()) {
            ranks.copy(operand, result);
            return;
        }
        int partner = ranks.rank() ^ distance;
        int half = ranks.rank() < partner ? 0 : 1;
        Region kept = result.part(half, 2);
        Region other = result.part(1 - half, 2);
        Region theirs = room.resized(kept.count());
        ranks.exchange(partner, operand.part(1 - half, 2), partner, theirs);
        ranks.combineWith(partner, theirs, operand.part(half, 2), kept);
        halve(ranks, root, 2 * distance, kept, room, kept);
        if (root == EVERYONE) {
            ranks.exchange(partner, kept, partner, other);
        } else if ((ranks.rank() ^ root) < distance) {
            ranks.await(ranks.receive(partner, other));
        } else if ((partner ^ root) < distance) {
            ranks.await(ranks.send(partner, kept));
        }
    }
}
