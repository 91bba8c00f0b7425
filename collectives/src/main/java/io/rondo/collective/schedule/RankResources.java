package io.rondo.collective.schedule;

import io.rondo.collective.nccl.NcclRuntime;
import io.rondo.collective.segment.SegmentQuota;
import io.rondo.config.Settings;
import io.rondo.diagnostics.Notices;
import io.rondo.progress.ProgressEngine;
import io.rondo.protocol.PointToPoint;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the collectives of all one rank's communicators share. */
public final class RankResources implements AutoCloseable {
    public final PointToPoint p2p;
    public final PeerChecks peerChecks;

    public final Parameters parameters;
    public final Selector selector;

    final ProgressEngine progress;
    final Notices notices;

    final SegmentQuota smallSegments;
    final SegmentQuota largeSegments;

    private final Map<String, AlgorithmCounter> counters = new TreeMap<>();
    private final Settings settings;
    private @Nullable Workspace workspace;
    private @Nullable NcclRuntime nccl;

    public RankResources(
            PointToPoint p2p, Settings settings, Notices notices, Selector selector, Parameters parameters) {
        this.p2p = p2p;
        this.progress = p2p.progress;
        this.settings = settings;
        this.notices = notices;
        this.selector = selector;
        this.parameters = parameters;
        this.peerChecks = new PeerChecks(p2p);
        this.smallSegments = new SegmentQuota(SegmentQuota.SMALL_SLOT_BYTES, p2p.processes.localSize());
        this.largeSegments = new SegmentQuota(SegmentQuota.LARGE_SLOT_BYTES, p2p.processes.localSize());
    }

    public Workspace workspace() {
        if (workspace == null) {
            workspace = new Workspace(p2p);
        }
        return workspace;
    }

    public NcclRuntime nccl() {
        if (nccl == null) {
            nccl = new NcclRuntime(p2p, settings, notices);
        }
        return nccl;
    }

    public AlgorithmCounter counter(CollectiveKind kind, String algorithm) {
        return counter(kind.label + " " + algorithm);
    }

    public AlgorithmCounter counter(String name) {
        AlgorithmCounter counter = counters.get(name);
        if (counter == null) {
            counter = new AlgorithmCounter(name);
            counters.put(name, counter);
        }
        return counter;
    }

    /** The algorithms that have run, by name. */
    public List<AlgorithmCounter> usage() {
        return counters.values().stream().filter(counter -> counter.calls > 0).toList();
    }

    @Override
    public void close() {
        if (nccl != null) {
            nccl.close();
        }
        smallSegments.close();
        largeSegments.close();
        if (workspace != null) {
            workspace.stepScratch.free();
        }
    }
}
