package io.rondo.gpu;

import io.rondo.collective.DeviceRank;
import io.rondo.collective.DeviceScenario;
import io.rondo.cuda.RealCuda;
import io.rondo.devices.Scenario;
import io.rondo.devices.Trial;
import io.rondo.runtime.Rank;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One rank of a job that runs the named scenarios, or else all, on a real GPU. */
public final class RealGpuScenarios {
    private RealGpuScenarios() {}

    public static void main(String[] names) {
        Rank rank = Rank.start();
        rank.p2p.progress.enter();
        Map<String, Runnable> scenarios = scenarios(rank);
        for (String scenario : names.length == 0 ? scenarios.keySet() : List.of(names)) {
            long start = System.nanoTime();
            Objects.requireNonNull(scenarios.get(scenario), "no scenario is called " + scenario)
                    .run();
            if (rank.processes().rank == 0) {
                System.out.printf("passed %s (%d ms)%n", scenario, (System.nanoTime() - start) / 1_000_000);
            }
        }
        rank.p2p.progress.exit();
        rank.finish();
    }

    private static Map<String, Runnable> scenarios(Rank rank) {
        RealCuda cuda = new RealCuda();
        Trial trial = new Trial(rank.p2p, cuda);
        DeviceRank deviceRank = new DeviceRank(rank.p2p, rank.collectives, cuda);
        Map<String, Runnable> byName = new LinkedHashMap<>();
        for (Scenario scenario : Scenario.values()) {
            byName.put(scenario.toString(), () -> scenario.run(trial));
        }
        for (DeviceScenario scenario : DeviceScenario.values()) {
            byName.put(scenario.toString(), () -> scenario.run(deviceRank));
        }
        return byName;
    }
}
