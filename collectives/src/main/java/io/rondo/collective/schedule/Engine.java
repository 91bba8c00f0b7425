package io.rondo.collective.schedule;

import io.rondo.progress.ProgressEngine;
import io.rondo.protocol.PointToPoint;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What all the schedules of one rank share. */
public final class Engine {
    final PointToPoint p2p;
    final ProgressEngine progress;
    final Selector selector;
    final Parameters parameters;
    final Workspace workspace;
    final Workspace hostWorkspace;
    private final Map<String, AlgorithmCounter> usage = new TreeMap<>();

    /**
     * Gathers the parts.
     *
     * @param workspace serves buffers of any kind
     * @param hostWorkspace gives only host memory
     */
    public Engine(
            PointToPoint p2p, Selector selector, Parameters parameters, Workspace workspace, Workspace hostWorkspace) {
        this.p2p = p2p;
        this.progress = p2p.progress();
        this.selector = selector;
        this.parameters = parameters;
        this.workspace = workspace;
        this.hostWorkspace = hostWorkspace;
    }

    /** The algorithms that have run, by name. */
    public List<AlgorithmCounter> usage() {
        return usage.values().stream().filter(entry -> entry.calls() > 0).toList();
    }

    AlgorithmCounter usageOf(CollectiveKind kind, Algorithm algorithm) {
        return usage.computeIfAbsent(kind.label() + " " + algorithm.name(), AlgorithmCounter::new);
    }
}
