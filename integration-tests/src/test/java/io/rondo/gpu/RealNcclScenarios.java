package io.rondo.gpu;

import io.rondo.collective.DeviceRank;
import io.rondo.collective.NcclScenario;
import io.rondo.cuda.RealCuda;
import io.rondo.runtime.Rank;

/** One rank of a job that runs the scenarios of NCCL on a real GPU. Its rules must choose NCCL. */
public final class RealNcclScenarios {
    private RealNcclScenarios() {}

    public static void main(String[] none) {
        Rank rank = Rank.start();
        rank.p2p.progress.enter();
        DeviceRank deviceRank = new DeviceRank(rank.p2p, rank.collectives, new RealCuda());
        for (NcclScenario scenario : NcclScenario.values()) {
            long start = System.nanoTime();
            scenario.run(deviceRank);
            if (rank.processes().rank == 0) {
                System.out.printf("passed %s (%d ms)%n", scenario, (System.nanoTime() - start) / 1_000_000);
            }
        }
        rank.finish();
        rank.p2p.progress.exit();
    }
}
