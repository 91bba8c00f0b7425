package io.rondo.runtime;

import io.rondo.collective.schedule.AlgorithmCounter;
import io.rondo.protocol.Flow;
import io.rondo.transport.ucx.UcxTransport;
import java.util.Formatter;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The summary of a rank's traffic that {@code RONDO_STATS} asks for. */
final class Statistics {
    private static final String FLOW = "%n  %-9s %6s  %-9s %-9s %12s %16s";
    private static final String ALGORITHM = "%n  %-37s %12s %16s";

    private Statistics() {}

    static String of(List<Flow> flows, List<AlgorithmCounter> algorithms, @Nullable UcxTransport ucx) {
        Formatter text = new Formatter(new StringBuilder("traffic"), Locale.ROOT);
        text.format(FLOW, "direction", "peer", "transport", "protocol", "messages", "bytes");
        for (Flow flow : flows) {
            String direction = flow.sent() ? "sent" : "received";
            Object peer = flow.peer() == Flow.FORMER_PEERS ? "former" : flow.peer();
            text.format(FLOW, direction, peer, flow.transport(), flow.protocol(), flow.messages(), flow.bytes());
        }
        if (!algorithms.isEmpty()) {
            text.format(ALGORITHM, "algorithm", "calls", "bytes");
        }
        for (AlgorithmCounter usage : algorithms) {
            text.format(ALGORITHM, usage.name, usage.calls, usage.bytes);
        }
        if (ucx != null) {
            text.format("%n  %s", ucx.statistics());
        }
        return text.toString();
    }
}
