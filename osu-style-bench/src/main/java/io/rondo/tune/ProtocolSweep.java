package io.rondo.tune;

import io.rondo.config.ByteSize;
import io.rondo.config.Settings;
import io.rondo.selection.Protocol;
import io.rondo.selection.ProtocolTable;
import io.rondo.selection.Route;
import io.rondo.tune.Crossovers.Range;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Eager against each rendezvous scheme, on one class of messages.
 *
 * @param defaults what serves those messages without a setting
 * @param protocols those that can serve them and differ, in the order of the candidates
 */
record ProtocolSweep(
        MessageClass messages, List<Workload> workloads, List<Long> sizes, Route defaults, List<Protocol> protocols)
        implements Sweep {
    /** It has the most sizes, and bears on every program. */
    private static final int WEIGHT = 5;

    ProtocolSweep(MessageClass messages, List<Workload> workloads, List<Long> sizes, Route defaults) {
        this(
                messages,
                workloads,
                sizes,
                defaults,
                Stream.of(Protocol.values())
                        .filter(protocol -> protocol == Protocol.EAGER || isDistinct(protocol, messages))
                        .toList());
    }

    /** Whether the table keeps the scheme when it is asked for. Away from host memory in shm, split acts as get. */
    private static boolean isDistinct(Protocol scheme, MessageClass messages) {
        Settings forced = CandidateSettings.of(Map.of(messages.schemeKey(), scheme.toString()), Map.of());
        return messages.routeIn(new ProtocolTable(forced)).schemes().at(0) == scheme
                && (scheme != Protocol.SPLIT || !(messages.pair().involvesDevice() || messages.isUcx()));
    }

    @Override
    public String title() {
        return "protocols, " + messages;
    }

    @Override
    public List<String> keys() {
        return List.of(messages.thresholdKey(), messages.schemeKey());
    }

    @Override
    public String merge(String key, String measured, String earlier) {
        String otherScope = messages.peers().isLocal() ? "inter:" : "intra:";
        Stream<String> kept = Stream.of(earlier.split(",", -1))
                .map(String::strip)
                .filter(part -> messages.isUcx() && part.startsWith(otherScope));
        return Stream.concat(Stream.of(measured), kept)
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(","));
    }

    @Override
    public int weight() {
        return WEIGHT;
    }

    @Override
    public List<Map<String, String>> candidates() {
        // The acknowledgement of a stream is smaller than any size, and should travel as it always does.
        String lowest = Long.toString(Math.min(defaults.threshold(), sizes.get(0)));
        return protocols().stream()
                .map(protocol -> protocol == Protocol.EAGER
                        ? Map.of(messages.thresholdKey(), "inf")
                        : Map.of(messages.thresholdKey(), lowest, messages.schemeKey(), protocol.toString()))
                .toList();
    }

    @Override
    public Map<String, String> decide(CandidateTimes times) {
        List<Long> measured = times.sizes();
        int[] winners = Crossovers.winners(times, size -> indexOf(defaults.protocolAt(measured.get(size))), true);
        List<Range> ranges = Crossovers.ranges(measured, winners);
        int eagerRanges = winners[0] == 0 ? 1 : 0;
        Map<String, String> entries = new TreeMap<>();
        if (IntStream.range(0, winners.length)
                .anyMatch(size -> (winners[size] == 0) != (measured.get(size) < defaults.threshold()))) {
            entries.put(
                    messages.thresholdKey(),
                    threshold(eagerRanges == 0 ? 1 : ranges.get(0).until()));
        }
        if (IntStream.range(0, winners.length)
                .anyMatch(size -> winners[size] != 0
                        && winners[size] != indexOf(defaults.schemes().at(measured.get(size))))) {
            entries.put(messages.schemeKey(), schemes(ranges.subList(eagerRanges, ranges.size())));
        }
        return entries;
    }

    /** Among the candidates. */
    int indexOf(Protocol protocol) {
        return protocols().indexOf(protocols().contains(protocol) ? protocol : Protocol.GET);
    }

    /** What UCX does within a node says nothing about the network. */
    private String threshold(long bytes) {
        String scope = messages.peers().isLocal() ? "intra:" : "inter:";
        return (messages.isUcx() ? scope : "") + ByteSize.format(bytes);
    }

    private String schemes(List<Range> ranges) {
        return protocols().get(ranges.get(0).winner())
                + ranges.stream()
                        .skip(1)
                        .map(range -> "," + ByteSize.format(range.from()) + ":"
                                + protocols().get(range.winner()))
                        .collect(Collectors.joining());
    }
}
