package io.rondo.collective.node;

import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import io.rondo.protocol.SendMode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A few small control messages in flight, for work that happens too rarely to deserve a schedule. */
public final class Errands {
    private final PointToPoint p2p;
    private final Context context;
    private final List<Errand> pending = new ArrayList<>();

    public Errands(PointToPoint p2p, Context context) {
        this.p2p = p2p;
        this.context = context;
    }

    public void send(int peer, int tag, byte[] message) {
        Payload data = Payload.of(Memory.of(message));
        pending.add(new Errand(peer, p2p.send(context, peer, tag, data, SendMode.STANDARD)));
    }

    public void receive(int peer, int tag, byte[] into) {
        pending.add(new Errand(peer, p2p.receive(context, peer, tag, Payload.of(Memory.of(into)))));
    }

    /** Whether all have ended. */
    public boolean areDone() {
        while (!pending.isEmpty() && pending.get(pending.size() - 1).operation.isDone()) {
            pending.remove(pending.size() - 1).operation.release();
        }
        return pending.isEmpty();
    }

    /** The ranks whose part is missing, in words. */
    public String awaited() {
        return toArrive(pending.stream()
                .filter(errand -> !errand.operation.isDone())
                .mapToInt(errand -> context.peer(errand.peer))
                .distinct());
    }

    static String toArrive(IntStream worldRanks) {
        List<String> ranks = worldRanks.mapToObj(Integer::toString).toList();
        return (ranks.size() == 1 ? "rank " : "ranks ") + String.join(", ", ranks) + " to arrive";
    }

    private record Errand(int peer, Operation operation) {}
}
