package io.rondo.collective.scan;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Region;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Each run of consecutive ranks on one node scans its own operands. The last ranks of the runs then scan the runs' totals,
 * and each hands its run what goes in front.
 *
 * <p>Needs several nodes. Cost: a scan and a broadcast on a node, and on the network a scan with one rank per run.
 */
public final class TwoLevelScan implements Algorithm {
    private final Algorithm flat = new RecursiveDoublingScan();

    @Override
    public void write(ScheduleBuilder all, Call call) {
        int[] lasts = IntStream.range(0, all.size())
                .filter(rank -> rank + 1 == all.size() || all.nodeOf(rank + 1) != all.nodeOf(rank))
                .toArray();
        int index = (int) Arrays.stream(lasts).filter(last -> last < all.rank()).count();
        ScheduleBuilder run = all.among(IntStream.rangeClosed(index == 0 ? 0 : lasts[index - 1] + 1, lasts[index])
                .toArray());
        boolean isLast = all.rank() == lasts[index];
        all.inSegments(call.input(), call.output(), (input, output) -> {
            Region inclusive = all.scratchLike(input);
            Region inFront = all.scratchLike(input);
            flat.write(run, Call.of(CollectiveKind.SCAN, input, inclusive, 0));
            if (isLast) {
                flat.write(all.among(lasts), Call.of(CollectiveKind.EXSCAN, inclusive, inFront, 0));
            }
            if (index > 0) {
                run.run(Call.bcast(inFront, run.size() - 1));
            }
            Region own = inclusive;
            if (call.kind() == CollectiveKind.EXSCAN) {
                own = run.rank() == 0 ? Region.NONE : all.scratchLike(input);
                run.exchange(run.next(1), isLast ? Region.NONE : inclusive, run.next(-1), own);
            }
            if (index > 0 && !own.isEmpty()) {
                all.combine(inFront, own, output);
            } else {
                all.copy(index > 0 ? inFront : own, output);
            }
        });
    }
}
