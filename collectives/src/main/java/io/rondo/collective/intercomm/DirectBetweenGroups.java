package io.rondo.collective.intercomm;

import io.rondo.collective.schedule.Algorithm;
import io.rondo.collective.schedule.Call;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.ScheduleBuilder;
import java.util.Collections;

/**
 * Gathers, scatters and exchanges between two groups: each block goes straight from its sender to its receiver.
 *
 * <p>Serves any such call. Cost, for q remote ranks and blocks of n bytes: at most q (α + nβ).
 */
public final class DirectBetweenGroups implements Algorithm {
    @Override
    public void write(ScheduleBuilder schedule, Call call) {
        ScheduleBuilder remote = schedule.remote();
        CollectiveKind kind = call.kind();
        if (!kind.hasRoot() || call.root() < 0) {
            boolean sameForAll = kind == CollectiveKind.ALLGATHER || kind == CollectiveKind.ALLGATHERV;
            remote.receiveEach(call.outputs(), -1);
            remote.sendEach(sameForAll ? Collections.nCopies(remote.size(), call.input()) : call.inputs(), -1);
        } else if (kind.startsAtRoot()) {
            remote.receive(call.root(), call.output());
        } else {
            remote.send(call.root(), call.input());
        }
    }
}
