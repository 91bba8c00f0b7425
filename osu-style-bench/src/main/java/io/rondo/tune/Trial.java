package io.rondo.tune;

import io.rondo.bench.Insight;
import io.rondo.config.Given;
import io.rondo.config.Origin;
import io.rondo.config.Settings;
import java.util.HashMap;
import java.util.Map;

/** Switches this rank to settings that are on trial. */
final class Trial {
    private static final Origin ORIGIN = new Origin(Origin.Source.TUNING_FILE, "rondo tune");

    private Trial() {}

    /** Puts just these in force, the later over the earlier. What the user set for protocols and algorithms is not. */
    static void of(Map<String, String> earlier, Map<String, String> later) {
        Map<String, Given> entries = new HashMap<>();
        earlier.forEach((key, value) -> entries.put(key, new Given(value, ORIGIN)));
        later.forEach((key, value) -> entries.put(key, new Given(value, ORIGIN)));
        Insight.inside(rank -> {
            rank.reconfigure(Settings.of(Map.of()).withTuning(entries));
            return rank;
        });
    }
}
