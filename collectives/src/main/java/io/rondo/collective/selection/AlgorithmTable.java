package io.rondo.collective.selection;

import static io.rondo.collective.selection.Rule.BYTES;
import static io.rondo.collective.selection.Rule.NODES;
import static io.rondo.collective.selection.Rule.PPN;
import static io.rondo.collective.selection.Rule.RANKS;
import static io.rondo.collective.selection.Rule.atLeast;
import static io.rondo.collective.selection.Rule.atMost;
import static io.rondo.collective.selection.Rule.exactly;
import static io.rondo.collective.selection.Rule.rule;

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

    /**
     * The last rule of each operation must serve every call. The limits for one node were measured on 2, 3, 4, 8 and 16
     * cores of a Xeon. Between two ranks a long message is copied once and shared memory copies twice, so there the
     * latter serves only a few KiB. The limits for more ranks, for several nodes, and for gather and scatter follow from
     * the algorithms' costs, which LargeJobCostTest counts. They are not text, since a job's first collective would take
     * 2 ms to parse it.
     */
    private static final Map<CollectiveKind, List<Rule>> BUILT_IN = new HashMap<>();

    static {
        builtIn(
                CollectiveKind.BARRIER,
                rule(Catalogue.SHARED_BARRIER),
                rule(Catalogue.TWO_LEVEL),
                rule(Catalogue.DISSEMINATION_BARRIER));
        builtIn(
                CollectiveKind.BCAST,
                rule(Catalogue.NCCL, atLeast(NODES, 2)),
                rule(Catalogue.MAPPED_EXCHANGE),
                rule(Catalogue.BINOMIAL_BCAST, atMost(RANKS, 2), atLeast(BYTES, 8 * KIB)),
                rule(Catalogue.BINOMIAL_BCAST, exactly(RANKS, 3), atLeast(BYTES, 32 * KIB), atMost(NODES, 1)),
                rule(Catalogue.SHARED_BCAST),
                rule(Catalogue.TWO_LEVEL),
                rule(Catalogue.BINOMIAL_BCAST, atMost(BYTES, 32 * KIB)),
                rule(Catalogue.BINOMIAL_BCAST, atMost(RANKS, 2)),
                rule(Catalogue.BINOMIAL_BCAST, atMost(BYTES, 256 * KIB), atLeast(RANKS, 17)),
                rule(Catalogue.BINOMIAL_BCAST, atMost(BYTES, 2 * MIB), atLeast(RANKS, 257)),
                rule(Catalogue.CHAIN_BCAST, atLeast(BYTES, 2 * MIB), atMost(RANKS, 16)),
                rule(Catalogue.SCATTER_ALLGATHER_BCAST));
        builtIn(
                CollectiveKind.GATHER,
                rule(Catalogue.BINOMIAL_GATHER, atMost(BYTES, KIB), atLeast(RANKS, 17)),
                rule(Catalogue.LINEAR_GATHER));
        builtIn(CollectiveKind.GATHERV, rule(Catalogue.LINEAR_GATHER));
        builtIn(
                CollectiveKind.SCATTER,
                rule(Catalogue.BINOMIAL_SCATTER, atMost(BYTES, KIB), atLeast(RANKS, 17)),
                rule(Catalogue.LINEAR_SCATTER));
        builtIn(CollectiveKind.SCATTERV, rule(Catalogue.LINEAR_SCATTER));
        builtIn(
                CollectiveKind.ALLGATHER,
                rule(Catalogue.NCCL, atLeast(NODES, 2)),
                rule(Catalogue.MAPPED_EXCHANGE),
                rule(Catalogue.RING_ALLGATHER, atMost(RANKS, 2), atLeast(BYTES, 16 * KIB)),
                rule(Catalogue.SHARED_EXCHANGE),
                rule(Catalogue.TWO_LEVEL, atMost(BYTES, 32 * KIB), atLeast(PPN, 4)),
                rule(Catalogue.BRUCK_ALLGATHER, atMost(BYTES, 16 * KIB), atLeast(RANKS, 4)),
                rule(Catalogue.RING_ALLGATHER));
        builtIn(
                CollectiveKind.ALLGATHERV,
                rule(Catalogue.TWO_LEVEL, atMost(BYTES, 32 * KIB), atLeast(PPN, 4)),
                rule(Catalogue.BRUCK_ALLGATHER, atMost(BYTES, 16 * KIB), atLeast(RANKS, 4)),
                rule(Catalogue.RING_ALLGATHER));
        builtIn(
                CollectiveKind.ALLTOALL,
                rule(Catalogue.NCCL, atLeast(NODES, 2)),
                rule(Catalogue.MAPPED_EXCHANGE),
                rule(Catalogue.SHARED_EXCHANGE, atMost(BYTES, KIB)),
                rule(Catalogue.SHARED_EXCHANGE, atMost(BYTES, 4 * KIB), atMost(RANKS, 16)),
                rule(Catalogue.BRUCK_ALLTOALL, atMost(BYTES, 256), atLeast(RANKS, 8)),
                rule(Catalogue.SCATTERED_ALLTOALL));
        builtIn(CollectiveKind.ALLTOALLV, rule(Catalogue.SCATTERED_ALLTOALL));
        builtIn(
                CollectiveKind.REDUCE,
                rule(Catalogue.NCCL, atLeast(NODES, 2)),
                rule(Catalogue.MAPPED_REDUCTION),
                rule(Catalogue.SHARED_FLAT_REDUCTION, atMost(BYTES, 4 * KIB)),
                rule(Catalogue.SHARED_FLAT_REDUCTION, atMost(BYTES, 256 * KIB), atMost(RANKS, 16)),
                rule(Catalogue.SHARED_FLAT_REDUCTION, atMost(RANKS, 2)),
                rule(Catalogue.SHARED_RING_REDUCTION, atLeast(BYTES, 256 * KIB + 1)),
                rule(Catalogue.SHARED_SPLIT_REDUCTION),
                rule(Catalogue.TWO_LEVEL),
                rule(Catalogue.BINOMIAL_REDUCE, atMost(BYTES, 256 * KIB)),
                rule(Catalogue.REDUCE_SCATTER_GATHER_REDUCE));
        builtIn(
                CollectiveKind.ALLREDUCE,
                rule(Catalogue.NCCL, atLeast(NODES, 2)),
                rule(Catalogue.MAPPED_REDUCTION),
                rule(Catalogue.SHARED_FLAT_REDUCTION, atMost(BYTES, 64)),
                rule(Catalogue.SHARED_FLAT_REDUCTION, atMost(BYTES, KIB), atMost(RANKS, 16)),
                rule(Catalogue.SHARED_FLAT_REDUCTION, atMost(BYTES, 2 * KIB), atMost(RANKS, 8)),
                rule(Catalogue.SHARED_FLAT_REDUCTION, atMost(BYTES, 8 * KIB), atMost(RANKS, 4)),
                rule(Catalogue.SHARED_RING_REDUCTION, atLeast(BYTES, 16 * KIB), atMost(RANKS, 8)),
                rule(Catalogue.SHARED_RING_REDUCTION, atLeast(BYTES, 64 * KIB), atMost(RANKS, 16)),
                rule(Catalogue.SHARED_RING_REDUCTION, atLeast(BYTES, 512 * KIB)),
                rule(Catalogue.SHARED_SPLIT_REDUCTION),
                rule(Catalogue.TWO_LEVEL),
                rule(Catalogue.RECURSIVE_DOUBLING_ALLREDUCE, atMost(BYTES, 8 * KIB)),
                rule(Catalogue.RING_ALLREDUCE, atLeast(BYTES, MIB), atMost(RANKS, 16)),
                rule(Catalogue.RING_ALLREDUCE, atLeast(BYTES, 4 * MIB), atMost(RANKS, 64)),
                rule(Catalogue.RING_ALLREDUCE, atLeast(BYTES, 64 * MIB), atMost(RANKS, 1024)),
                rule(Catalogue.REDUCE_SCATTER_ALLGATHER_ALLREDUCE));
        builtIn(
                CollectiveKind.REDUCE_SCATTER,
                rule(Catalogue.NCCL, atLeast(NODES, 2)),
                rule(Catalogue.MAPPED_REDUCTION),
                rule(Catalogue.ALLREDUCE_REDUCE_SCATTER, atMost(BYTES, 512), atMost(NODES, 1)),
                rule(Catalogue.ALLREDUCE_REDUCE_SCATTER, atMost(BYTES, 256 * KIB), atLeast(NODES, 2), atLeast(PPN, 4)),
                rule(Catalogue.ALLREDUCE_REDUCE_SCATTER, atMost(BYTES, 4 * MIB), atLeast(RANKS, 128), atLeast(PPN, 4)),
                rule(
                        Catalogue.ALLREDUCE_REDUCE_SCATTER,
                        atMost(BYTES, 64 * MIB),
                        atLeast(RANKS, 1024),
                        atLeast(PPN, 4)),
                rule(Catalogue.RECURSIVE_HALVING_REDUCE_SCATTER, atMost(BYTES, 8 * KIB)),
                rule(Catalogue.RECURSIVE_HALVING_REDUCE_SCATTER, atMost(BYTES, 256 * KIB), atLeast(RANKS, 3)),
                rule(Catalogue.RECURSIVE_HALVING_REDUCE_SCATTER, atMost(BYTES, 4 * MIB), atLeast(RANKS, 128)),
                rule(Catalogue.RECURSIVE_HALVING_REDUCE_SCATTER, atMost(BYTES, 32 * MIB), atLeast(RANKS, 1024)),
                rule(Catalogue.RING_REDUCE_SCATTER),
                rule(Catalogue.ALLREDUCE_REDUCE_SCATTER));
        Rule[] scans = {
            rule(Catalogue.TWO_LEVEL_SCAN, atLeast(BYTES, 256), atLeast(PPN, 4)),
            rule(Catalogue.RECURSIVE_DOUBLING_SCAN)
        };
        builtIn(CollectiveKind.SCAN, scans);
        builtIn(CollectiveKind.EXSCAN, scans);
    }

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
        for (Rule rule : rulesOf(situation.kind()).subList(0, lastConsulted(row, situation) + 1)) {
            from = Math.max(from, rule.lastLike(situation.bytes(), false));
        }
        return new Choice(chosen.label, chosen.create(), chosen.usesSharedMemory(), from, sameUpTo(row, situation));
    }

    @Override
    public void warnIfForced(CollectiveKind kind, String algorithm, String reason) {
        Rule first = rulesOf(kind).get(0);
        if (usersRules[kind.ordinal()] > 0 && first.algorithm().label.equals(algorithm)) {
            notices.sayOnce(
                    "forced " + kind.label,
                    originOf(kind) + " asks for " + algorithm + ", which " + reason + "; this " + kind.label
                            + " uses another algorithm, and others may too");
        }
    }

    /** The size up to which an algorithm is chosen for all calls that have data, at most a limit; else negative. */
    public long chosenUpTo(Situation example, String algorithm, long limit) {
        long reached = -1;
        for (long bytes = example.kind().hasSize() ? 1 : 0; reached < limit; bytes = reached + 1) {
            Situation situation = example.withBytes(bytes);
            int row = find(situation);
            if (!algorithmIn(row, situation).label.equals(algorithm)) {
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
            String name = algorithmIn(row, situation).label;
            Origin origin = row < usersRules[example.kind().ordinal()] ? originOf(example.kind()) : Origin.DEFAULT;
            SizeRange before = ranges.isEmpty() ? null : ranges.get(ranges.size() - 1);
            if (before != null && before.algorithm.equals(name) && before.origin.equals(origin)) {
                from = ranges.remove(ranges.size() - 1).fromBytes;
            }
            ranges.add(new SizeRange(from, to, name, origin));
        }
        return ranges;
    }

    private static void builtIn(CollectiveKind kind, Rule... rows) {
        BUILT_IN.put(kind, List.of(rows));
    }

    /**
     * The index of the rule that wins. Ranks that share no memory need a vote to learn that all have device buffers, which
     * only NCCL and a rule of the user's are worth. Otherwise they follow the rules for the host.
     */
    private int find(Situation situation) {
        List<Rule> rows = rulesOf(situation.kind());
        for (int row = 0; row < rows.size(); row++) {
            if (rows.get(row).holdsIn(situation) && rows.get(row).algorithm().unmetNeed(situation) == null) {
                boolean worthAVote = row < usersRules[situation.kind().ordinal()]
                        || rows.get(row).algorithm() == Catalogue.NCCL;
                return situation.onDevice() && !situation.sharedMemory() && !worthAVote
                        ? find(situation.onHost())
                        : row;
            }
        }
        throw new IllegalStateException("the built-in table has no rule for " + situation);
    }

    /** The last rule whose conditions can have had a say, given the one that has won. */
    private int lastConsulted(int row, Situation situation) {
        return situation.onDevice() ? Math.max(row, usersRules[situation.kind().ordinal()] - 1) : row;
    }

    private Catalogue algorithmIn(int row, Situation situation) {
        return rulesOf(situation.kind()).get(row).algorithm();
    }

    /** The greatest size at which the same rule still wins for certain. */
    private long sameUpTo(int row, Situation situation) {
        long to = Long.MAX_VALUE;
        for (int earlier = 0; earlier <= lastConsulted(row, situation); earlier++) {
            to = Math.min(to, rulesOf(situation.kind()).get(earlier).lastLike(situation.bytes(), true));
        }
        return to;
    }

    private void warnIfForcedInVain(Situation situation, Catalogue chosen) {
        CollectiveKind kind = situation.kind();
        Rule first = rulesOf(kind).get(0);
        Catalogue.Need unmet =
                usersRules[kind.ordinal()] > 0 ? first.algorithm().unmetNeed(situation) : null;
        if (unmet != null && situation.ranks() > 1 && first.conditions().isEmpty()) {
            notices.sayOnce(
                    "forced " + kind.label,
                    originOf(kind) + " asks for " + first + ", which needs " + unmet.description + "; this "
                            + kind.label + " uses " + chosen.label + ", and others may too");
        }
    }

    private Origin originOf(CollectiveKind kind) {
        return settings.given(CollectiveSettings.algorithmFor(kind)).origin();
    }

    private List<Rule> rulesOf(CollectiveKind kind) {
        List<Rule> rows = rules.get(kind);
        if (rows == null) {
            rows = new ArrayList<>(settings.get(CollectiveSettings.algorithmFor(kind)));
            usersRules[kind.ordinal()] = rows.size();
            rows.addAll(BUILT_IN.getOrDefault(kind, List.of()));
            rules.put(kind, rows);
        }
        return rows;
    }

    /** The algorithm for the sizes from one to another, both included, and where the rule that chose it stands. */
    public record SizeRange(long fromBytes, long toBytes, String algorithm, Origin origin) {}
}
