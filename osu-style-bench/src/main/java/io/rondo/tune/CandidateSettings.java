package io.rondo.tune;

import io.rondo.bench.RankAccess;
import io.rondo.config.Origin;
import io.rondo.config.Settings;
import java.util.HashMap;
import java.util.Map;

/** Switches this rank to settings that are on trial. */
final class CandidateSettings {
    private static final Origin ORIGIN = new Origin(Origin.Source.TUNING_FILE, "rondo tune");

    private CandidateSettings() {}

    /** Just these, the later over the earlier, and nothing that the user set. */
    static Settings of(Map<String, String> earlier, Map<String, String> later) {
        Map<String, Settings.Value> entries = new HashMap<>();
        earlier.forEach((key, value) -> entries.put(key, new Settings.Value(value, ORIGIN)));
        later.forEach((key, value) -> entries.put(key, new Settings.Value(value, ORIGIN)));
        return Settings.of(Map.of()).withTuning(entries);
    }

    /** Protocols and algorithms follow them from now on. */
    static void enforce(Settings settings) {
        RankAccess.inside(rank -> {
            rank.reconfigure(settings);
            return rank;
        });
    }
}
