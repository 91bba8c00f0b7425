package io.rondo.tune;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.rondo.bench.RankAccess;
import io.rondo.collective.schedule.AlgorithmCounter;
import io.rondo.protocol.Flow;
import io.rondo.selection.Protocol;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import mpi.MPI;

/** Two ranks repeat the same calls under changing settings, and check by the counters that each change took effect. */
final class Switching {
    private static final int BYTES = 32 << 10;

    private Switching() {}

    public static void main(String[] args) {
        MPI.Init(args);
        int other = 1 - MPI.COMM_WORLD.getRank();
        ByteBuffer out = ByteBuffer.allocateDirect(BYTES);
        ByteBuffer in = ByteBuffer.allocateDirect(BYTES);
        for (String threshold : new String[] {"inf", "1k", "inf"}) {
            CandidateSettings.enforce(CandidateSettings.of(
                    Map.of("rndv.scheme.shm.hh", "pipeline"), Map.of("rndv.thresh.shm.hh", threshold)));
            MPI.COMM_WORLD.sendRecv(out, BYTES, MPI.BYTE, other, 0, in, BYTES, MPI.BYTE, other, 0);
        }
        List<Flow> flows = RankAccess.inside(rank -> rank.p2p.flows());
        assertThat(flows)
                .filteredOn(Flow::sent)
                .extracting(Flow::protocol, Flow::bytes)
                .containsExactlyInAnyOrder(tuple(Protocol.EAGER, 2L * BYTES), tuple(Protocol.PIPELINE, 1L * BYTES));

        for (String algorithm : new String[] {"ring", "bruck", "ring"}) {
            CandidateSettings.enforce(CandidateSettings.of(Map.of(), Map.of("coll.allgather", algorithm)));
            MPI.COMM_WORLD.allGather(out, 8, MPI.BYTE, in, 8, MPI.BYTE);
        }
        List<AlgorithmCounter> algorithms = RankAccess.inside(rank -> rank.collectives.usage());
        assertThat(algorithms)
                .extracting(counter -> counter.name, counter -> counter.calls)
                .containsExactlyInAnyOrder(tuple("allgather ring", 2L), tuple("allgather bruck", 1L));
        MPI.Finalize();
    }
}
