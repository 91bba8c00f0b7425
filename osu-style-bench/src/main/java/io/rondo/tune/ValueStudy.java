package io.rondo.tune;

import io.rondo.config.Setting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The one value of a setting that suits a channel at all sizes.
 *
 * @param values the first stands for the default
 * @param forced the settings under which this one matters
 */
record ValueStudy(String title, List<Workload> workloads, String key, List<String> values, Map<String, String> forced)
        implements Study {

    static Study fragmentSize(Channel channel, MessagePattern pattern) {
        List<String> values = channel.isUcx() ? List.of("auto", "8k", "32k") : List.of("auto", "8k", "16k", "64k");
        return new ValueStudy(
                "fragment size, " + channel,
                pattern.workloads(channel.pair()),
                channel.fragmentKey(),
                values,
                Map.of(channel.schemeKey(), "pipeline"));
    }

    static Study gpuDirect(Channel channel, MessagePattern pattern, Setting<?> setting) {
        return new ValueStudy(
                setting.key() + ", " + channel,
                pattern.workloads(channel.pair()),
                setting.key(),
                List.of("auto", "0", "1"),
                Map.of());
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
    public Map<String, String> decide(Scores scores) {
        int winner = scores.overallWinner();
        return winner == 0 ? Map.of() : Map.of(key, values.get(winner));
    }

    private Map<String, String> forcing(String value) {
        Map<String, String> settings = new HashMap<>(forced);
        settings.put(key, value);
        return settings;
    }
}
