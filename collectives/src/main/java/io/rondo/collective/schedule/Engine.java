package io.rondo.collective.schedule;

import io.rondo.progress.Progress;
import io.rondo.protocol.Messenger;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What all the schedules of one rank share. */
public final class Engine {
    final Messenger messenger;
    final Progress progress;
    final Selector selector;
    final Parameters parameters;
    final Workspace workspace;
    final Workspace hostWorkspace;
    private final Map<String, Usage> usage = new TreeMap<>();

    /**
     * Gathers the parts.
     *
     * @param workspace serves buffers of any kind
     * @param hostWorkspace gives only host memory
     */
    public Engine(
            Messenger messenger,
            Selector selector,
            Parameters parameters,
            Workspace workspace,
            Workspace hostWorkspace) {
        this.messenger = messenger;
        this.progress = messenger.progress();
        this.selector = selector;
        this.parameters = parameters;
        this.workspace = workspace;
        this.hostWorkspace = hostWorkspace;
    }

    /** The algorithms that have run, by name. */
    public List<Usage> usage() {
        return usage.values().stream().filter(entry -> entry.calls() > 0).toList();
    }

    Usage usageOf(Kind kind, Algorithm algorithm) {
        return usage.computeIfAbsent(kind.label() + " " + algorithm.name(), Usage::new);
    }
}
