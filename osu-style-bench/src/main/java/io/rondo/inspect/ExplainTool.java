package io.rondo.inspect;

import io.rondo.bench.ControlComm;
import io.rondo.bench.JobTool;
import io.rondo.bench.RankAccess;
import io.rondo.collective.selection.Catalogue;
import io.rondo.runtime.Rank;
import io.rondo.selection.PeerClass;
import io.rondo.usage.ParsedOptions;
import io.rondo.usage.Usage;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** {@code rondo explain}. */
public final class ExplainTool implements JobTool {
    @Override
    public Usage usage() {
        return new Usage(
                "rondo explain [-np N] [-x NAME=VALUE]...",
                "Shows which protocol serves each kind of message and which algorithm each collective, by size,\n"
                        + "and where each choice was made: in a default, a variable or a line of the tuning file.",
                "rondo explain -np 2 -x UCX_RNDV_THRESH=1024");
    }

    @Override
    public void run(ParsedOptions arguments, ControlComm control) {
        List<String> settings =
                control.allGather(String.join("\n", GivenSetting.section(RankAccess.inside(Rank::settings))));
        if (control.rank() != 0) {
            return;
        }
        System.out.println(settings.get(0));
        IntStream.range(1, control.size())
                .filter(rank -> !settings.get(rank).equals(settings.get(0)))
                .findFirst()
                .ifPresent(
                        rank -> System.out.println("  warning: rank " + rank + " has other settings; this is rank 0"));
        RankAccess.inside(ExplainTool::tables).forEach(System.out::println);
    }

    private static List<String> tables(Rank rank) {
        List<PeerClass> present = IntStream.range(0, rank.processes().size())
                .mapToObj(rank.p2p()::classOf)
                .toList();
        List<String> lines = new ArrayList<>();
        for (PeerClass peers :
                List.of(PeerClass.SHM, PeerClass.UCX_SAME_NODE, PeerClass.UCX_OTHER_NODE, PeerClass.SELF)) {
            lines.add("");
            lines.add("Messages " + describe(peers) + (present.contains(peers) ? "" : " (none in this job)"));
            lines.addAll(SelectionRows.protocols(rank.p2p().table(), peers));
        }
        lines.add("");
        lines.add("Buffers that a scheme cannot serve take the pipeline: those with gaps, and an array that the other");
        lines.add("rank would have to read (get, split) or write (put, split).");
        lines.add("");
        lines.add("Collectives of %d rank(s) on %d node(s)"
                .formatted(rank.processes().size(), rank.processes().nodeCount()));
        Catalogue.kinds()
                .forEach(kind -> lines.addAll(SelectionRows.algorithms(
                        kind,
                        rank.collectives().explain(kind, false),
                        rank.collectives().explain(kind, true))));
        return lines;
    }

    private static String describe(PeerClass peers) {
        return switch (peers) {
            case SELF -> "from a rank to itself";
            case SHM -> "within a node, over shm";
            case UCX_SAME_NODE -> "within a node, over ucx";
            case UCX_OTHER_NODE -> "between nodes, over ucx";
        };
    }
}
