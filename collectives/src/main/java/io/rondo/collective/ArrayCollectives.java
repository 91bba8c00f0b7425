package io.rondo.collective;

import io.rondo.collective.schedule.CollectiveArguments;
import io.rondo.collective.schedule.CollectiveKind;
import io.rondo.datatype.Dense;
import io.rondo.datatype.Layout;
import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;

/**
 * Starts the collectives by which the library's ranks set up a communicator, a window or a file. They run on an
 * intracommunicator, and on whole primitive arrays or buffers.
 */
public final class ArrayCollectives {
    private static final Layout INT = new Dense(Integer.BYTES);

    private ArrayCollectives() {}

    public static Operation bcast(CommCollectives comm, int root, Object array) {
        CollectiveArguments call = arguments(CollectiveKind.BCAST, root);
        Payload data = bytes(array);
        call.receive.set(data, data.bytes(), 1, null);
        return comm.start(call);
    }

    /** Fills a table with every rank's row, in rank order. */
    public static Operation allGather(CommCollectives comm, Object row, Object table) {
        CollectiveArguments call = arguments(CollectiveKind.ALLGATHER, 0);
        Payload own = bytes(row);
        call.send.set(own, own.bytes(), 1, null);
        call.receive.set(bytes(table), own.bytes(), ranks(comm), null);
        return comm.start(call);
    }

    /** The same for rows of these lengths. */
    public static Operation allGather(CommCollectives comm, int[] row, int[] table, int[] lengths) {
        CollectiveArguments call = arguments(CollectiveKind.ALLGATHERV, 0);
        call.send.set(ints(row), row.length, 1, null);
        call.receive.set(ints(table), 0, ranks(comm), null).vary(lengths, starts(lengths), null);
        return comm.start(call);
    }

    /** Gives each rank its equal part of an array. */
    public static Operation allToAll(CommCollectives comm, Object outgoing, Object incoming) {
        CollectiveArguments call = arguments(CollectiveKind.ALLTOALL, 0);
        Payload sent = bytes(outgoing);
        long part = sent.bytes() / ranks(comm);
        call.send.set(sent, part, ranks(comm), null);
        call.receive.set(bytes(incoming), part, ranks(comm), null);
        return comm.start(call);
    }

    /** The same for parts of these lengths, which lie end to end. */
    public static Operation allToAll(CommCollectives comm, int[] outgoing, int[] sent, int[] incoming, int[] received) {
        CollectiveArguments call = arguments(CollectiveKind.ALLTOALLV, 0);
        call.send.set(ints(outgoing), 0, ranks(comm), null).vary(sent, starts(sent), null);
        call.receive.set(ints(incoming), 0, ranks(comm), null).vary(received, starts(received), null);
        return comm.start(call);
    }

    /** Where each of some parts begins if they lie end to end, and then where the last one ends. */
    public static int[] starts(int[] lengths) {
        int[] starts = new int[lengths.length + 1];
        for (int i = 0; i < lengths.length; i++) {
            starts[i + 1] = Math.addExact(starts[i], lengths[i]);
        }
        return starts;
    }

    private static CollectiveArguments arguments(CollectiveKind kind, int root) {
        return new CollectiveArguments().set(kind, root, null, null);
    }

    private static int ranks(CommCollectives comm) {
        return comm.state.local.size();
    }

    private static Payload bytes(Object array) {
        return Payload.of(Memory.of(array));
    }

    private static Payload ints(int[] array) {
        return new Payload().set(Memory.of(array), 0, INT, array.length);
    }
}
