package io.rondo.inspect;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.selection.AlgorithmTable.SizeRange;
import io.rondo.config.ByteSize;
import io.rondo.config.Origin;
import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.selection.MemoryPair;
import io.rondo.selection.PeerClass;
import io.rondo.selection.ProtocolTable;
import io.rondo.selection.Route;
import io.rondo.selection.Schemes;
import io.rondo.selection.SelectionSettings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** The tables of protocols and algorithms as text: a line for each range of sizes, with its origin. */
final class SelectionRows {
    private static final String ROW = "  %-24s %-24s %-24s %s";

    private SelectionRows() {}

    static List<String> protocols(ProtocolTable table, PeerClass peers, boolean devices) {
        List<String> lines = new ArrayList<>();
        for (MemoryPair pair : MemoryPair.values()) {
            if (pair.involvesDevice() && !devices) {
                continue;
            }
            Route route = table.route(peers, pair);
            long[] bounds = LongStream.concat(
                            LongStream.of(0, route.threshold(), ByteSize.INFINITE),
                            Arrays.stream(route.schemes().starts()).filter(start -> start > route.threshold()))
                    .sorted()
                    .distinct()
                    .toArray();
            for (int i = 0; i + 1 < bounds.length; i++) {
                String protocol = route.protocolAt(bounds[i]).toString();
                lines.add(row(pair.description(), bounds[i], bounds[i + 1], protocol, origin(route, bounds[i])));
            }
            Schemes withoutNvlink = route.schemesWithoutNvlink();
            if (withoutNvlink != null && route.threshold() != ByteSize.INFINITE) {
                long from = route.threshold();
                lines.add(row(
                        "  two GPUs, no NVLink",
                        from,
                        ByteSize.INFINITE,
                        withoutNvlink.at(from).toString(),
                        origin(route, from)));
            }
        }
        return lines;
    }

    /** The sizes of host messages that need no receive for their send to end, though they take a rendezvous. */
    static List<String> buffering(ProtocolTable table, PeerClass peers, Settings settings) {
        Route route = table.route(peers, MemoryPair.HH);
        Origin origin = peers == PeerClass.SELF
                ? Origin.DEFAULT
                : settings.given(SelectionSettings.BUFFERED_BELOW).origin();
        return route.bufferedBelow() <= route.threshold()
                ? List.of()
                : List.of(row(
                        "host, with no receive",
                        route.threshold(),
                        route.bufferedBelow(),
                        "buffered if idle",
                        origin.place()));
    }

    /** For a switch, or a size from which something is done. */
    static String setting(String subject, Setting<?> setting, Settings settings) {
        Object value = settings.get(setting);
        String choice = value instanceof Long bytes && bytes != ByteSize.INFINITE
                ? "from " + ByteSize.format(bytes)
                : value.equals(true) ? "on" : "off";
        return ROW.formatted(
                subject,
                setting.variable(),
                choice,
                settings.given(setting).origin().place());
    }

    /** Device memory gets lines of its own only if it is served differently. */
    static List<String> algorithms(
            CollectiveKind kind, List<SizeRange> onHost, List<SizeRange> onDevice, int immediateLimit) {
        List<String> lines = new ArrayList<>(algorithms(kind.label, onHost));
        if (immediateLimit >= 0) {
            long until = kind.hasSize() ? immediateLimit + 1 : ByteSize.INFINITE;
            lines.add(row(kind.label + ", blocking", 0, until, "immediate path", "for plain buffers"));
        }
        if (!onDevice.equals(onHost)) {
            lines.addAll(algorithms(kind.label + " on device", onDevice));
        }
        return lines;
    }

    private static List<String> algorithms(String subject, List<SizeRange> ranges) {
        return ranges.stream()
                .map(range -> row(
                        subject,
                        range.fromBytes(),
                        Math.max(range.toBytes(), range.toBytes() + 1),
                        range.algorithm(),
                        range.origin().place()))
                .toList();
    }

    private static String origin(Route route, long from) {
        Origin threshold = route.thresholdOrigin();
        if (from < route.threshold()) {
            return threshold.place();
        }
        boolean twoPlaces = from == route.threshold() && !threshold.equals(route.schemesOrigin());
        return twoPlaces
                ? "threshold: " + threshold + ", scheme: " + route.schemesOrigin()
                : route.schemesOrigin().place();
    }

    private static String row(String subject, long from, long until, String choice, String origin) {
        String sizes = until == ByteSize.INFINITE
                ? (from == 0 ? "any size" : bound("", from, "above ", " and up"))
                : bound("", from, "above ", "") + " to " + bound("below ", until, "", "");
        return ROW.formatted(subject, sizes, choice, origin);
    }

    /** A bound one past a round size is told in terms of that size. */
    private static String bound(String before, long bytes, String beforeRound, String after) {
        return bytes > 2 && (bytes - 1) % 256 == 0
                ? beforeRound + ByteSize.format(bytes - 1)
                : before + ByteSize.format(bytes) + after;
    }
}
