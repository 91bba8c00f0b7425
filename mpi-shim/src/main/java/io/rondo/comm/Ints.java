package io.rondo.comm;

import io.rondo.datatype.Dense;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import io.rondo.protocol.ProbeRequest;
import io.rondo.protocol.SendMode;

/** The exchanges of int arrays by which ranks agree on a communicator. */
final class Ints {
    private static final Layout INT = new Dense(Integer.BYTES);

    private final PointToPoint p2p;
    private final String call;

    /** Exchanges on behalf of {@code call}, which a report of a hang will name. */
    Ints(Communicator among, String call) {
        p2p = among.p2p();
        this.call = call;
    }

    static Payload payload(int[] values, int count) {
        return new Payload().set(Memory.of(values), 0, INT, count);
    }

    static Operation startAllGather(Communicator among, int[] row, int[] table) {
        return among.team().allGather(payload(row, row.length), payload(table, row.length));
    }

    /** Every rank's row, in rank order. */
    int[] allGather(Communicator among, int... row) {
        int[] table = new int[row.length * among.local().size()];
        finish(startAllGather(among, row, table));
        return table;
    }

    /** The root's values, of which the others need not know the number. */
    int[] bcast(Communicator among, int root, int[] values) {
        int[] length = {values.length};
        finish(among.team().bcast(payload(length, 1), root));
        int[] all = among.rank() == root ? values : new int[length[0]];
        finish(among.team().bcast(payload(all, all.length), root));
        return all;
    }

    Operation startSend(Context context, int dest, int tag, int... values) {
        return p2p.send(context, dest, tag, payload(values, values.length), SendMode.STANDARD);
    }

    /** Receives a message of any length. */
    int[] receive(Context context, int source, int tag) {
        ProbeRequest probe = p2p.probe(context, source, tag, true);
        p2p.progress().await(probe, call);
        int[] values = new int[(int) (probe.bytes() / Integer.BYTES)];
        Operation receive = p2p.receive(probe, payload(values, values.length));
        probe.release();
        finish(receive);
        return values;
    }

    void finish(Operation operation) {
        p2p.progress().await(operation, call);
        operation.releaseOrThrow();
    }
}
