package io.rondo.gpu;

import io.rondo.cuda.RealCuda;
import io.rondo.runtime.Rank;
import io.rondo.staging.Scenario;
import io.rondo.staging.Trial;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** One rank of a job that runs the named scenarios, or else all, on a real GPU. */
public final class RealGpuScenarios {
    private RealGpuScenarios() {}

    public static void main(String[] names) {
        List<Scenario> scenarios = names.length == 0
                ? List.of(Scenario.values())
                : Stream.of(names)
                        .map(name -> Scenario.valueOf(name.toUpperCase(Locale.ROOT)))
                        .toList();
        Rank rank = Rank.start(false);
        rank.progress().enter();
        Trial trial = new Trial(rank.messenger(), new RealCuda());
        for (Scenario scenario : scenarios) {
            long start = System.nanoTime();
            scenario.run(trial);
            if (rank.roster().rank() == 0) {
                System.out.printf("passed %s (%d ms)%n", scenario, (System.nanoTime() - start) / 1_000_000);
            }
        }
        rank.progress().exit();
        rank.finish();
    }
}
