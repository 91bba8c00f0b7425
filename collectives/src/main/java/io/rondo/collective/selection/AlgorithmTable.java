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
    /**
     * The built-in rules, in the syntax of the settings. The last rule of each operation must serve every call. The limits
     * for one node were measured on 2, 3, 4, 8 and 16 cores. Those for more ranks, for several nodes, and for gather and
     * scatter follow from the algorithms' costs.
     */
    private static final String BUILT_IN = """
            [barrier] shared; two_level; dissemination
            [bcast] cuda_ipc;
                binomial if ranks=2 bytes>=8k;
                binomial if ranks=3 bytes>=32k nodes=1;
                shared;
                two_level;
                binomial if bytes<=32k;
                binomial if ranks<=2;
                chain if bytes>=2m ranks<=16;
                scatter_allgather
            [gather] binomial if bytes<=1k ranks>16; linear
            [gatherv] linear
            [scatter] binomial if bytes<=1k ranks>16; linear
            [scatterv] linear
            [allgather] cuda_ipc; ring if ranks=2 bytes>=16k; shared; bruck if bytes<=16k ranks>3; ring
            [allgatherv] bruck if bytes<=16k ranks>3; ring
            [alltoall] cuda_ipc;
                shared if bytes<=1k;
                shared if bytes<=4k ranks<=16;
                bruck if bytes<=256 ranks>=8;
                scattered
            [alltoallv] scattered
            [reduce] cuda_ipc;
                shared_flat if bytes<=4k;
                shared_flat if bytes<=256k ranks<=16;
                shared_flat if ranks=2;
                shared_ring if bytes>256k;
                shared_split;
                two_level;
                binomial if bytes<=256k;
                reduce_scatter_gather
            [allreduce] cuda_ipc;
                shared_flat if bytes<=64;
                shared_flat if bytes<=1k ranks<=16;
                shared_flat if bytes<=2k ranks<=8;
                shared_flat if bytes<=8k ranks<=4;
                shared_ring if bytes>=16k ranks<=8;
                shared_ring if bytes>=64k ranks<=16;
                shared_ring if bytes>=512k;
                shared_split;
                two_level;
                recursive_doubling if bytes<=8k;
                ring if bytes>=1m;
                reduce_scatter_allgather
            [reduce_scatter] cuda_ipc;
                allreduce if bytes<=512 nodes=1;
                recursive_halving if bytes<=8k;
                recursive_halving if bytes<=256k ranks>2;
                ring;
                allreduce
            [scan] recursive_doubling
            [exscan] recursive_doubling
            """;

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
            String heading = "[" + kind.label() + "]";
            int start = BUILT_IN.indexOf(heading) + heading.length();
            int end = BUILT_IN.indexOf('[', start);
            rows.addAll(Rule.parseAll(kind, BUILT_IN.substring(start, end < 0 ? BUILT_IN.length() : end)));
            rules.put(kind, rows);
        }
        return rows;
    }

    /** The algorithm for the sizes from one to another, both included, and where the rule that chose it stands. */
    public record SizeRange(long fromBytes, long toBytes, String algorithm, Origin origin) {}
}
