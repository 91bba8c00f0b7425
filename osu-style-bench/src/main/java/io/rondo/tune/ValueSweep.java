package io.rondo.tune;

import io.rondo.config.Setting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The one value of a setting that suits a class of messages at all sizes.
 *
 * @param values the first stands for the default
 * @param forced the settings under which this one matters
 */
record ValueSweep(String title, List<Workload> workloads, String key, List<String> values, Map<String, String> forced)
        implements Sweep {

    static Sweep fragmentSize(MessageClass messages, MessagePattern pattern) {
        List<String> values = messages.isUcx() ? List.of("auto", "8k", "32k") : List.of("auto", "8k", "16k", "64k");
        return new ValueSweep(
                "fragment size, " + messages,
                pattern.workloads(messages.pair()),
                messages.fragmentKey(),
                values,
                Map.of(messages.schemeKey(), "pipeline"));
    }

    static Sweep gpuDirect(MessageClass messages, MessagePattern pattern, Setting<?> setting) {
        return new ValueSweep(
                setting.key() + ", " + messages,
                pattern.workloads(messages.pair()),
                setting.key(),
                List.of("auto", "0", "1"),
                Map.of());
    }

    @Override
    public List<String> keys() {
        return List.of(key);
    }

    @Override
    public List<Long> sizes() {
        return List.of(32L << 10, 256L << 10, 2L << 20);
    }

    @Override
    public List<Map<String, String>> candidates() {
        return values.stream().map(this::forcing).toList();
    }

    @Override
    public Map<String, String> decide(CandidateTimes times) {
        int winner = times.overallWinner();
        return winner == 0 ? Map.of() : Map.of(key, values.get(winner));
    }

    private Map<String, String> forcing(String value) {
        Map<String, String> settings = new HashMap<>(forced);
        settings.put(key, value);
        return settings;
    }
}
