package io.rondo.bench;

import io.rondo.protocol.Flow;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A reading of the counters behind {@code RONDO_STATS}. */
final class ProtocolCounters {
    private final Map<String, Long> calls = new TreeMap<>();
    private final Map<String, Long> bytes = new TreeMap<>();
    private final Map<String, Long> messages = new TreeMap<>();

    ProtocolCounters() {
        RankAccess.inside(rank -> rank.collectives.usage())
                .forEach(usage -> calls.put(usage.name.replace(' ', '/'), usage.calls));
        for (Flow flow : flows()) {
            if (flow.sent()) {
                String path = flow.transport() + "/" + flow.protocol();
                bytes.merge(path, flow.bytes(), Long::sum);
                messages.merge(path, flow.messages(), Long::sum);
            }
        }
    }

    /** The algorithms that have run since this reading, or if there are none, the protocol that has sent the most. */
    String pathSince(BenchmarkKind benchmark) {
        ProtocolCounters now = new ProtocolCounters();
        String algorithms = now.calls.keySet().stream()
                .filter(name -> growth(calls, now.calls, name) > 0)
                .filter(name -> benchmark == BenchmarkKind.BARRIER || !name.startsWith("barrier/"))
                .collect(Collectors.joining("+"));
        return !algorithms.isEmpty()
                ? algorithms
                : now.messages.keySet().stream()
                        .filter(path -> growth(messages, now.messages, path) > 0)
                        .max(Comparator.comparingLong(path -> growth(bytes, now.bytes, path)))
                        .orElse("none");
    }

    private static long growth(Map<String, Long> before, Map<String, Long> after, String name) {
        return after.getOrDefault(name, 0L) - before.getOrDefault(name, 0L);
    }

    static List<Flow> flows() {
        return RankAccess.inside(rank -> rank.p2p.flows());
    }
}
