package io.rondo.comm;

import io.rondo.collective.ArrayCollectives;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import io.rondo.protocol.ProbeRequest;
import io.rondo.protocol.SendMode;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The exchanges of int arrays by which ranks agree on a communicator, and the tables that they result in. */
final class IntExchange {
    private final Communicator among;
    private final PointToPoint p2p;
    private final String call;

    /** Exchanges on behalf of {@code call}, which a report of a hang will name. */
    IntExchange(Communicator among, String call) {
        this.among = among;
        this.p2p = among.p2p;
        this.call = call;
    }

    /** One column of a table whose rows lie one after another. */
    static int[] column(int[] table, int width, int column) {
        return IntStream.range(0, table.length / width)
                .map(row -> table[row * width + column])
                .toArray();
    }

    static int[] pick(int[] values, int[] indexes) {
        return Arrays.stream(indexes).map(index -> values[index]).toArray();
    }

    static int[] concat(int[] first, int[] second) {
        return IntStream.concat(Arrays.stream(first), Arrays.stream(second)).toArray();
    }

    /** Every rank's row, in rank order. */
    int[] allGather(int... row) {
        int[] table = new int[row.length * among.size];
        finish(ArrayCollectives.allGather(among.collectives, row, table));
        return table;
    }

    /** The same for rows whose lengths differ. */
    int[] allGatherAnyLength(int[] row) {
        int[] lengths = allGather(row.length);
        int[] table = new int[Arrays.stream(lengths).sum()];
        finish(ArrayCollectives.allGather(among.collectives, row, table, lengths));
        return table;
    }

    /** The root's values, of which the others need not know the number. */
    int[] bcast(int root, int[] values) {
        int[] length = {values.length};
        finish(ArrayCollectives.bcast(among.collectives, root, length));
        int[] all = among.rank == root ? values : new int[length[0]];
        finish(ArrayCollectives.bcast(among.collectives, root, all));
        return all;
    }

    /** What each rank has for this one, end to end. */
    int[] allToAll(List<int[]> byRank) {
        int[] sent = byRank.stream().mapToInt(values -> values.length).toArray();
        int[] received = new int[among.size];
        finish(ArrayCollectives.allToAll(among.collectives, sent, received));
        int[] outgoing = byRank.stream().flatMapToInt(Arrays::stream).toArray();
        int[] incoming = new int[Arrays.stream(received).sum()];
        finish(ArrayCollectives.allToAll(among.collectives, outgoing, sent, incoming, received));
        return incoming;
    }

    Operation startSend(Context context, int dest, int tag, int... values) {
        return p2p.send(context, dest, tag, payload(values), SendMode.STANDARD);
    }

    /** Receives a message of any length. */
    int[] receive(Context context, int source, int tag) {
        ProbeRequest probe = p2p.probe(context, source, tag, true);
        p2p.progress.await(probe, call);
        if (probe.error() != null) {
            probe.releaseOrThrow();
        }
        int[] values = new int[(int) (probe.bytes() / Integer.BYTES)];
        Operation receive = probe.receive(payload(values));
        probe.release();
        finish(receive);
        return values;
    }

    void finish(Operation operation) {
        p2p.progress.await(operation, call);
        operation.releaseOrThrow();
    }

    private static Payload payload(int[] values) {
        return Payload.of(Memory.of(values));
    }
}
