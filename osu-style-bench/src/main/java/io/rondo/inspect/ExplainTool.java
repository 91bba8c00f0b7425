package io.rondo.inspect;

import io.rondo.bench.ControlComm;
import io.rondo.bench.JobTool;
import io.rondo.bench.RankAccess;
import io.rondo.collective.selection.Catalogue;
import io.rondo.collective.selection.CollectiveSettings;
import io.rondo.cuda.Driver;
import io.rondo.diagnostics.RondoException;
import io.rondo.progress.ProgressSettings;
import io.rondo.protocol.MessageSettings;
import io.rondo.runtime.Rank;
import io.rondo.selection.PeerClass;
import io.rondo.transport.shm.ShmSettings;
import io.rondo.usage.ParsedOptions;
import io.rondo.usage.Usage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** {@code rondo explain}. */
public final class ExplainTool implements JobTool {
    private static final List<PeerClass> ORDER =
            List.of(PeerClass.SHM, PeerClass.UCX_SAME_NODE, PeerClass.UCX_OTHER_NODE, PeerClass.SELF);

    @Override
    public Usage usage() {
        return new Usage(
                        "rondo explain [-np N] [-x NAME=VALUE]... [--all]",
                        "Shows which protocol serves each kind of message and which algorithm each collective, by size,\n"
                                + "and where each choice was made: in a default, a variable or a line of the tuning file.",
                        "rondo explain -np 2 -x UCX_RNDV_THRESH=1024")
                .option("--all", "also the transports and the device memory that this job does not have");
    }

    @Override
    public void run(ParsedOptions arguments, ControlComm control) {
        List<String> settings =
                control.allGather(String.join("\n", GivenSetting.section(RankAccess.inside(Rank::settings))));
        List<PeerClass> own = RankAccess.inside(rank -> IntStream.range(0, control.size())
                .mapToObj(rank.p2p::classOf)
                .distinct()
                .toList());
        List<PeerClass> present = ORDER.stream()
                .filter(peers -> control.max(own.contains(peers) ? 1 : 0) > 0)
                .toList();
        boolean all = arguments.has("all");
        boolean devices = all || control.max(seesGpu() ? 1 : 0) > 0;
        // Trying NCCL out takes seconds, so that is left undone where no rule could choose it.
        Optional<NcclInfo> nccl = devices && RankAccess.inside(ExplainTool::mayChooseNccl)
                ? Optional.of(NcclInfo.selectingGpus(control))
                : Optional.empty();
        if (control.rank() != 0) {
            return;
        }
        System.out.println(settings.get(0));
        IntStream.range(1, control.size())
                .filter(rank -> !settings.get(rank).equals(settings.get(0)))
                .findFirst()
                .ifPresent(
                        rank -> System.out.println("  warning: rank " + rank + " has other settings; this is rank 0"));
        RankAccess.inside(rank -> tables(rank, all ? ORDER : present, present, devices))
                .forEach(System.out::println);
        nccl.ifPresent(info -> System.out.println("\n" + info));
        if (!all) {
            System.out.println("\nThat is what can occur in this job of %d rank(s)%s; --all shows the rest."
                    .formatted(control.size(), devices ? "" : " without a GPU"));
        }
    }

    private static boolean mayChooseNccl(Rank rank) {
        return rank.processes().nodeCount > 1
                || Catalogue.kinds().stream()
                        .flatMap(kind -> rank.settings().get(CollectiveSettings.algorithmFor(kind)).stream())
                        .anyMatch(rule -> rule.algorithm() == Catalogue.NCCL);
    }

    private static boolean seesGpu() {
        try {
            return !Driver.load().devices().isEmpty();
        } catch (RondoException e) {
            return false;
        }
    }

    private static List<String> tables(Rank rank, List<PeerClass> shown, List<PeerClass> present, boolean devices) {
        List<String> lines = new ArrayList<>();
        for (PeerClass peers : shown) {
            lines.add("");
            lines.add("Messages " + describe(peers) + (present.contains(peers) ? "" : " (none in this job)"));
            lines.addAll(SelectionRows.protocols(rank.p2p.table, peers, devices));
            lines.addAll(SelectionRows.buffering(rank.p2p.table, peers, rank.settings()));
        }
        lines.add("");
        lines.add("Buffers that a scheme cannot serve take the pipeline: those with gaps, and an array that the other");
        lines.add("rank would have to read or write.");
        lines.add("");
        lines.add("Other choices");
        lines.add(SelectionRows.setting("progress thread", ProgressSettings.THREAD, rank.settings()));
        lines.add(SelectionRows.setting("immediate path", MessageSettings.IMMEDIATE, rank.settings()));
        if (shown.contains(PeerClass.SHM)) {
            lines.add(SelectionRows.setting("huge pages", ShmSettings.HUGE_PAGES, rank.settings()));
        }
        lines.add("");
        lines.add("Collectives of %d rank(s) on %d node(s)"
                .formatted(rank.processes().size(), rank.processes().nodeCount));
        Catalogue.kinds()
                .forEach(kind -> lines.addAll(SelectionRows.algorithms(
                        kind,
                        rank.collectives.explain(kind, false),
                        rank.collectives.explain(kind, devices),
                        rank.collectives.immediateLimit(kind))));
        return lines;
    }

    static String describe(PeerClass peers) {
        return switch (peers) {
            case SELF -> "from a rank to itself";
            case SHM -> "within a node, over shm";
            case UCX_SAME_NODE -> "within a node, over ucx";
            case UCX_OTHER_NODE -> "between nodes, over ucx";
        };
    }
}
