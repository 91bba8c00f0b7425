package io.rondo.protocol;

import io.rondo.match.Wildcards;
import io.rondo.progress.Operation;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Says which of the program's messages a rank is in the middle of, for someone who has to find out why it hangs. */
final class PendingReport {
    private static final int LINES_PER_LIST = 8;

    private PendingReport() {}

    static String of(PointToPoint p2p) {
        Set<SendRequest> sends = new LinkedHashSet<>(p2p.sendIds.list());
        p2p.backlog.forEach(queue -> sends.addAll(queue.messages));
        sends.removeIf(send -> !send.isReported());

        List<ReceiveRequest> posted = new ArrayList<>(p2p.matching.posted.list());
        posted.removeIf(receive -> p2p.contexts.isInternal(receive.context.id()));
        List<ReceiveRequest> receives = new ArrayList<>(posted);
        p2p.receiveIds.list().forEach(rendezvous -> receives.add(rendezvous.receive));
        receives.removeIf(receive -> p2p.contexts.isInternal(receive.context.id()));

        List<ReceiveRequest> shown = posted.subList(0, Math.min(posted.size(), LINES_PER_LIST));
        List<String> nearMisses = new ArrayList<>();
        List<String> others = new ArrayList<>();
        for (IncomingMessage message : p2p.matching.unexpected.list()) {
            if (!p2p.contexts.isInternal(message.context)) {
                String miss = nearMiss(p2p, message, shown);
                (miss.isEmpty() ? others : nearMisses)
                        .add(message.size + " bytes from " + Context.describe(message.source, message.peer.rank)
                                + " with tag " + message.tag + p2p.contexts.describe(message.context) + miss);
            }
        }
        nearMisses.addAll(others);

        return list("pending sends", sends.stream().map(Operation::describe).toList())
                + list(
                        "pending receives",
                        receives.stream().map(Operation::describe).toList())
                + list("messages that no receive has matched", nearMisses)
                + (p2p.hasLinks()
                        ? list("processes of other jobs", p2p.connections().legend())
                        : "");
    }

    /** Names the one thing in which a message differs from what a receive wants, if there is such a receive. */
    private static String nearMiss(PointToPoint p2p, IncomingMessage message, List<ReceiveRequest> receives) {
        for (ReceiveRequest receive : receives) {
            boolean context = receive.context.id() == message.context;
            boolean source = Wildcards.accepts(receive.source(), message.source);
            boolean tag = Wildcards.accepts(receive.tag(), message.tag);
            if (context ? source != tag : source && tag) {
                String difference = !context ? "communicator" : source ? "tag" : "source";
                return "; only its " + difference + " differs from the receive "
                        + p2p.contexts.describeWanted(receive.context, receive.source(), receive.tag());
            }
        }
        return "";
    }

    private static String list(String title, List<String> lines) {
        StringBuilder text = new StringBuilder("\n  " + title + ": " + (lines.isEmpty() ? "none" : lines.size()));
        lines.stream().limit(LINES_PER_LIST).forEach(line -> text.append("\n    " + line));
        return text + (lines.size() > LINES_PER_LIST ? "\n    ..." : "");
    }
}
