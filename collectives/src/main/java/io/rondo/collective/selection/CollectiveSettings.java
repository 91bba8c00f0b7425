package io.rondo.collective.selection;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Parameters;
import io.rondo.config.Setting;
import io.rondo.config.Settings;
import io.rondo.config.Syntax;
import io.rondo.diagnostics.ErrorClass;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;

/** The settings of the collectives. All ranks must have the same. */
public final class CollectiveSettings {
    private static final int MOST = 1 << 16;

    private static final Setting<Long> SEGMENT = new Setting<>(
            "coll.segment",
            Syntax.bytes(1, 1L << 30),
            "1m",
            "How much of a long vector a collective works on at a time. Bounds the scratch memory of reductions.");

    private static final Setting<Long> STREAM_CHUNK = new Setting<>(
            "coll.stream.chunk", Syntax.bytes(1, 1L << 30), "64k", "The size of a chunk in the streaming allreduce.");

    private static final Setting<Integer> STREAM_WINDOW = new Setting<>(
            "coll.stream.window",
            Syntax.integer(1, MOST),
            "16",
            "How many chunks a rank has outstanding in the streaming allreduce.");

    private static final Setting<Integer> STREAM_AGGREGATORS = new Setting<>(
            "coll.stream.aggregators",
            Syntax.integer(1, MOST),
            "8",
            "How many ranks, at most, aggregate chunks in the streaming allreduce.");

    private static final Setting<Integer> ALLTOALL_PEERS = new Setting<>(
            "coll.alltoall.peers",
            Syntax.integer(1, MOST),
            "32",
            "How many peers a rank sends to at once in the scattered alltoall.");

    private static final Setting<Integer> ALLTOALL_CHANNELS = new Setting<>(
            "coll.alltoall.channels",
            Syntax.integer(1, 64),
            "1",
            "Into how many concurrent chunks the scattered alltoall cuts the block for each peer.");

    private static final Setting<Boolean> CHECK = new Setting<>(
            "check",
            Syntax.FLAG,
            "0",
            "Before each collective, wait until all ranks have compared their calls, so that a faulty one fails at once on all.");

    private static final Map<CollectiveKind, Setting<List<Rule>>> RULES = declareRules();

    public static final List<Setting<?>> ALL = all();

    private CollectiveSettings() {}

    /** The setting that chooses the algorithm for one of the catalogue's operations. */
    public static Setting<List<Rule>> algorithmFor(CollectiveKind kind) {
        return Objects.requireNonNull(RULES.get(kind));
    }

    public static Parameters parameters(Settings settings) {
        return new Parameters(
                settings.get(SEGMENT),
                settings.get(STREAM_CHUNK),
                settings.get(STREAM_WINDOW),
                settings.get(STREAM_AGGREGATORS),
                settings.get(ALLTOALL_PEERS),
                settings.get(ALLTOALL_CHANNELS),
                settings.get(CHECK));
    }

    /** The values in force, in the same spelling however they were given. */
    public static byte[] encode(Settings settings) {
        StringBuilder text = new StringBuilder();
        for (Setting<?> setting : ALL) {
            Object value = settings.get(setting);
            text.append(value instanceof List<?> rules ? spell(rules) : value).append('\n');
        }
        return text.toString().getBytes(StandardCharsets.UTF_8);
    }

    /** Throws unless all ranks have the same values. So many bytes at the end of each rank's are something else. */
    public static void requireSame(List<byte[]> encoded, int trailingBytes) {
        byte[] first = encoded.get(0);
        for (int rank = 1; rank < encoded.size(); rank++) {
            requireSame(first, encoded.get(rank), trailingBytes, "on rank 0", "on rank " + rank);
        }
    }

    /** The same for two processes, which the error says where to find. */
    public static void requireSame(byte[] first, byte[] other, int trailingBytes, String here, String there) {
        if (!Arrays.equals(first, 0, first.length - trailingBytes, other, 0, other.length - trailingBytes)) {
            int index = Arrays.mismatch(lines(first), lines(other));
            throw ErrorClass.NOT_SAME.error(
                    "%s must be the same on all ranks, but is \"%s\" %s and \"%s\" %s",
                    ALL.get(index).variable(), lines(first)[index], here, lines(other)[index], there);
        }
    }

    private static String spell(List<?> rules) {
        StringJoiner text = new StringJoiner("; ").setEmptyValue("auto");
        for (Object rule : rules) {
            text.add(rule.toString());
        }
        return text.toString();
    }

    private static String[] lines(byte[] text) {
        return new String(text, StandardCharsets.UTF_8).split("\n", -1);
    }

    private static Map<CollectiveKind, Setting<List<Rule>>> declareRules() {
        Map<CollectiveKind, Setting<List<Rule>>> settings = new EnumMap<>(CollectiveKind.class);
        for (CollectiveKind kind : Catalogue.kinds()) {
            List<String> names = Catalogue.names(kind);
            String accepted = "auto, or one of " + String.join(", ", names) + ", or rules such as \"" + names.get(0)
                    + " if bytes<=8k ranks>2 nodes=1 memory=host\" separated by semicolons";
            Syntax<List<Rule>> syntax = new Syntax<>(accepted) {
                @Override
                public List<Rule> parse(String text) {
                    return Rule.parseAll(kind, text);
                }
            };
            String help = "The algorithm for " + kind.label + ", or rules that come before the built-in ones.";
            settings.put(kind, new Setting<>("coll." + kind.label, syntax, "auto", help));
        }
        return settings;
    }

    private static List<Setting<?>> all() {
        List<Setting<?>> all = new ArrayList<>(RULES.values());
        all.addAll(List.of(
                SEGMENT, STREAM_CHUNK, STREAM_WINDOW, STREAM_AGGREGATORS, ALLTOALL_PEERS, ALLTOALL_CHANNELS, CHECK));
        return List.copyOf(all);
    }
}
