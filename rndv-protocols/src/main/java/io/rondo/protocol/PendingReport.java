package io.rondo.protocol;

import io.rondo.match.Wildcards;
import io.rondo.progress.Operation;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Says what a rank is in the middle of, for someone who has to find out why it hangs. */
final class PendingReport {
    private static final int LINES_PER_LIST = 8;

    private final StringBuilder text = new StringBuilder();

    private PendingReport() {}

    static String of(Peers peers, Sender sender, Inbox inbox) {
        Set<Operation> sends = new LinkedHashSet<>();
        sender.offers.list().forEach(offer -> sends.add(offer.send));
        sends.addAll(peers.queuedSends());
        List<ReceiveRequest> posted = inbox.posted.list();
        List<Operation> receives = new ArrayList<>(posted);
        inbox.transfers.list().forEach(transfer -> receives.add(transfer.receive()));

        List<ReceiveRequest> shown = posted.subList(0, Math.min(posted.size(), LINES_PER_LIST));
        List<String> nearMisses = new ArrayList<>();
        List<String> others = new ArrayList<>();
        for (Arrival arrival : inbox.unexpected.list()) {
            String miss = nearMiss(arrival, shown);
            (miss.isEmpty() ? others : nearMisses).add(arrival.describe() + miss);
        }
        nearMisses.addAll(others);

        PendingReport report = new PendingReport();
        report.list("pending sends", sends.stream().map(Operation::describe).toList());
        report.list(
                "pending receives", receives.stream().map(Operation::describe).toList());
        report.list("messages that no receive has matched", nearMisses);
        return report.text.toString();
    }

    /** Names the one thing in which a message differs from what a receive wants, if there is such a receive. */
    private static String nearMiss(Arrival arrival, List<ReceiveRequest> receives) {
        for (ReceiveRequest receive : receives) {
            boolean context = receive.context().id() == arrival.context;
            boolean source = Wildcards.accepts(receive.source(), arrival.source);
            boolean tag = Wildcards.accepts(receive.tag(), arrival.tag);
            if (context ? source != tag : source && tag) {
                String difference = !context ? "communicator" : source ? "tag" : "source";
                return "; only its " + difference + " differs from the receive " + receive.wanted();
            }
        }
        return "";
    }

    private void list(String title, List<String> lines) {
        text.append("\n  ").append(title).append(": ").append(lines.isEmpty() ? "none" : lines.size());
        lines.stream()
                .limit(LINES_PER_LIST)
                .forEach(line -> text.append("\n    ").append(line));
        if (lines.size() > LINES_PER_LIST) {
            text.append("\n    ...");
        }
    }
}
