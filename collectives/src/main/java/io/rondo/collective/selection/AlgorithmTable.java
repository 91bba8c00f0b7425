package io.rondo.collective.selection;

import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.collective.schedule.Selector;
import io.rondo.collective.schedule.Situation;
import io.rondo.config.ByteSize;
import io.rondo.config.Origin;
import io.rondo.config.Settings;
import io.rondo.diagnostics.Notices;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Chooses algorithms by rules: first the user's, then the built-in ones. The first rule wins whose conditions hold and
 * whose algorithm can serve the call.
 */
public final class AlgorithmTable implements Selector {
    private static final long KIB = 1 << 10;
    private static final long MIB = 1 << 20;

    private final Notices notices;

    /** Each operation's are read when it is first used. */
    private final Map<CollectiveKind, List<Rule>> rules = new HashMap<>();

    private final int[] usersRules = new int[CollectiveKind.values().length];
    private Settings settings;

    public AlgorithmTable(Settings settings, Notices notices) {
        this.settings = settings;
        this.notices = notices;
    }

    /** Takes the user's rules from other settings from now on. */
    public void reconfigure(Settings others) {
        settings = others;
        rules.clear();
    }

    @Override
    public Choice choose(Situation situation, boolean wholeCall) {
        int row = find(situation);
        Catalogue chosen = algorithmIn(row, situation);
        if (wholeCall) {
            warnIfForcedInVain(situation, chosen);
        }
        long from = 0;
        for (Rule rule : rulesOf(situation.kind()).subList(0, row + 1)) {
            from = Math.max(from, rule.sameFrom(situation.bytes()));
        }
        return new Choice(chosen.label(), chosen.create(), chosen.usesSharedMemory(), from, sameUpTo(row, situation));
    }

    /** The size up to which an algorithm is chosen for all calls that have data, at most a limit; else negative. */
    public long chosenUpTo(Situation example, String algorithm, long limit) {
        long reached = -1;
        for (long bytes = example.kind().hasSize() ? 1 : 0; reached < limit; bytes = reached + 1) {
            Situation situation = example.withBytes(bytes);
            int row = find(situation);
            if (!algorithmIn(row, situation).label().equals(algorithm)) {
                break;
            }
            warnIfForcedInVain(situation, algorithmIn(row, situation));
            reached = Math.min(limit, sameUpTo(row, situation));
        }
        return reached;
    }

    /** What serves an operation at each size, given all else about the situation. Sizes are in rising order. */
    public List<SizeRange> explain(Situation example) {
        List<SizeRange> ranges = new ArrayList<>();
        for (long to = -1; to < ByteSize.INFINITE; ) {
            long from = to + 1;
            Situation situation = example.withBytes(from);
            int row = find(situation);
            to = example.kind().hasSize() ? sameUpTo(row, situation) : ByteSize.INFINITE;
            String name = algorithmIn(row, situation).label();
            Origin origin = row < usersRules[example.kind().ordinal()] ? originOf(example.kind()) : Origin.DEFAULT;
            SizeRange before = ranges.isEmpty() ? null : ranges.get(ranges.size() - 1);
            if (before != null && before.algorithm.equals(name) && before.origin.equals(origin)) {
                from = ranges.remove(ranges.size() - 1).fromBytes;
            }
            ranges.add(new SizeRange(from, to, name, origin));
        }
        return ranges;
    }

    /**
     * The last rule of each operation must serve every call. The limits for one node were measured on 2, 3, 4, 8 and 16
     * cores. Those for more ranks, for several nodes, and for gather and scatter follow from the algorithms' costs. They
     * are not text, since a job's first collective would take 2 ms to parse it.
     */
    private static List<Rule> builtIn(CollectiveKind kind) {
        return switch (kind.label()) {
            case "barrier" ->
                List.of(
                        new Rule(Catalogue.SHARED_BARRIER),
                        new Rule(Catalogue.TWO_LEVEL_BARRIER),
                        new Rule(Catalogue.DISSEMINATION_BARRIER));
            case "bcast" ->
                List.of(
                        new Rule(Catalogue.MAPPED_EXCHANGE),
                        new Rule(Catalogue.BINOMIAL_BCAST).ranksUpTo(2).bytesFrom(8 * KIB),
                        new Rule(Catalogue.BINOMIAL_BCAST)
                                .ranksFrom(3)
                                .ranksUpTo(3)
                                .bytesFrom(32 * KIB)
                                .onOneNode(),
                        new Rule(Catalogue.SHARED_BCAST),
                        new Rule(Catalogue.TWO_LEVEL_BCAST),
                        new Rule(Catalogue.BINOMIAL_BCAST).bytesUpTo(32 * KIB),
                        new Rule(Catalogue.BINOMIAL_BCAST).ranksUpTo(2),
                        new Rule(Catalogue.CHAIN_BCAST).bytesFrom(2 * MIB).ranksUpTo(16),
                        new Rule(Catalogue.SCATTER_ALLGATHER_BCAST));
            case "gather" ->
                List.of(
                        new Rule(Catalogue.BINOMIAL_GATHER).bytesUpTo(KIB).ranksFrom(17),
                        new Rule(Catalogue.LINEAR_GATHER));
            case "gatherv" -> List.of(new Rule(Catalogue.LINEAR_GATHER));
            case "scatter" ->
                List.of(
                        new Rule(Catalogue.BINOMIAL_SCATTER).bytesUpTo(KIB).ranksFrom(17),
                        new Rule(Catalogue.LINEAR_SCATTER));
            case "scatterv" -> List.of(new Rule(Catalogue.LINEAR_SCATTER));
            case "allgather" ->
                List.of(
                        new Rule(Catalogue.MAPPED_EXCHANGE),
                        new Rule(Catalogue.RING_ALLGATHER).ranksUpTo(2).bytesFrom(16 * KIB),
                        new Rule(Catalogue.SHARED_EXCHANGE),
                        new Rule(Catalogue.BRUCK_ALLGATHER).bytesUpTo(16 * KIB).ranksFrom(4),
                        new Rule(Catalogue.RING_ALLGATHER));
            case "allgatherv" ->
                List.of(
                        new Rule(Catalogue.BRUCK_ALLGATHER).bytesUpTo(16 * KIB).ranksFrom(4),
                        new Rule(Catalogue.RING_ALLGATHER));
            case "alltoall" ->
                List.of(
                        new Rule(Catalogue.MAPPED_EXCHANGE),
                        new Rule(Catalogue.SHARED_EXCHANGE).bytesUpTo(KIB),
                        new Rule(Catalogue.SHARED_EXCHANGE).bytesUpTo(4 * KIB).ranksUpTo(16),
                        new Rule(Catalogue.BRUCK_ALLTOALL).bytesUpTo(256).ranksFrom(8),
                        new Rule(Catalogue.SCATTERED_ALLTOALL));
            case "alltoallv" -> List.of(new Rule(Catalogue.SCATTERED_ALLTOALL));
            case "reduce" ->
                List.of(
                        new Rule(Catalogue.MAPPED_REDUCTION),
                        new Rule(Catalogue.SHARED_FLAT_REDUCTION).bytesUpTo(4 * KIB),
                        new Rule(Catalogue.SHARED_FLAT_REDUCTION)
                                .bytesUpTo(256 * KIB)
                                .ranksUpTo(16),
                        new Rule(Catalogue.SHARED_FLAT_REDUCTION).ranksUpTo(2),
                        new Rule(Catalogue.SHARED_RING_REDUCTION).bytesFrom(256 * KIB + 1),
                        new Rule(Catalogue.SHARED_SPLIT_REDUCTION),
                        new Rule(Catalogue.TWO_LEVEL_REDUCE),
                        new Rule(Catalogue.BINOMIAL_REDUCE).bytesUpTo(256 * KIB),
                        new Rule(Catalogue.REDUCE_SCATTER_GATHER_REDUCE));
            case "allreduce" ->
                List.of(
                        new Rule(Catalogue.MAPPED_REDUCTION),
                        new Rule(Catalogue.SHARED_FLAT_REDUCTION).bytesUpTo(64),
                        new Rule(Catalogue.SHARED_FLAT_REDUCTION).bytesUpTo(KIB).ranksUpTo(16),
                        new Rule(Catalogue.SHARED_FLAT_REDUCTION)
                                .bytesUpTo(2 * KIB)
                                .ranksUpTo(8),
                        new Rule(Catalogue.SHARED_FLAT_REDUCTION)
                                .bytesUpTo(8 * KIB)
                                .ranksUpTo(4),
                        new Rule(Catalogue.SHARED_RING_REDUCTION)
                                .bytesFrom(16 * KIB)
                                .ranksUpTo(8),
                        new Rule(Catalogue.SHARED_RING_REDUCTION)
                                .bytesFrom(64 * KIB)
                                .ranksUpTo(16),
                        new Rule(Catalogue.SHARED_RING_REDUCTION).bytesFrom(512 * KIB),
                        new Rule(Catalogue.SHARED_SPLIT_REDUCTION),
                        new Rule(Catalogue.TWO_LEVEL_ALLREDUCE),
                        new Rule(Catalogue.RECURSIVE_DOUBLING_ALLREDUCE).bytesUpTo(8 * KIB),
                        new Rule(Catalogue.RING_ALLREDUCE).bytesFrom(MIB),
                        new Rule(Catalogue.REDUCE_SCATTER_ALLGATHER_ALLREDUCE));
            case "reduce_scatter" ->
                List.of(
                        new Rule(Catalogue.MAPPED_REDUCTION),
                        new Rule(Catalogue.ALLREDUCE_REDUCE_SCATTER)
                                .bytesUpTo(512)
                                .onOneNode(),
                        new Rule(Catalogue.RECURSIVE_HALVING_REDUCE_SCATTER).bytesUpTo(8 * KIB),
                        new Rule(Catalogue.RECURSIVE_HALVING_REDUCE_SCATTER)
                                .bytesUpTo(256 * KIB)
                                .ranksFrom(3),
                        new Rule(Catalogue.RING_REDUCE_SCATTER),
                        new Rule(Catalogue.ALLREDUCE_REDUCE_SCATTER));
            case "scan", "exscan" -> List.of(new Rule(Catalogue.RECURSIVE_DOUBLING_SCAN));
            default -> List.of();
        };
    }

    /** The index of the rule that wins. */
    private int find(Situation situation) {
        List<Rule> rows = rulesOf(situation.kind());
        for (int row = 0; row < rows.size(); row++) {
            if (rows.get(row).holdsIn(situation) && rows.get(row).algorithm.unmetNeed(situation) == null) {
                return row;
            }
        }
        throw new IllegalStateException("the built-in table has no rule for " + situation);
    }

    private Catalogue algorithmIn(int row, Situation situation) {
        return rulesOf(situation.kind()).get(row).algorithm;
    }

    /** The greatest size at which the same rule still wins for certain. */
    private long sameUpTo(int row, Situation situation) {
        long to = Long.MAX_VALUE;
        for (int earlier = 0; earlier <= row; earlier++) {
            to = Math.min(to, rulesOf(situation.kind()).get(earlier).sameUpTo(situation.bytes()));
        }
        return to;
    }

    private void warnIfForcedInVain(Situation situation, Catalogue chosen) {
        CollectiveKind kind = situation.kind();
        Rule first = rulesOf(kind).get(0);
        Catalogue.Need unmet = usersRules[kind.ordinal()] > 0 ? first.algorithm.unmetNeed(situation) : null;
        if (unmet != null && situation.ranks() > 1 && first.toString().equals(first.algorithm.label())) {
            notices.sayOnce(
                    "forced " + kind.label(),
                    originOf(kind) + " asks for " + first + ", which needs " + unmet.description + "; this "
                            + kind.label() + " uses " + chosen.label() + ", and others may too");
        }
    }

    private Origin originOf(CollectiveKind kind) {
        return settings.given(CollectiveSettings.rulesFor(kind)).origin();
    }

    private List<Rule> rulesOf(CollectiveKind kind) {
        List<Rule> rows = rules.get(kind);
        if (rows == null) {
            rows = new ArrayList<>(settings.get(CollectiveSettings.rulesFor(kind)));
            usersRules[kind.ordinal()] = rows.size();
            rows.addAll(builtIn(kind));
            rules.put(kind, rows);
        }
        return rows;
    }

    /** The algorithm for the sizes from one to another, both included, and where the rule that chose it stands. */
    public record SizeRange(long fromBytes, long toBytes, String algorithm, Origin origin) {}
}
