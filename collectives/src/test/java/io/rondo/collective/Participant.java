package io.rondo.collective;

import io.rondo.collective.op.NumberType;
import io.rondo.collective.op.Operator;
import io.rondo.collective.op.PredefinedReduction;
import io.rondo.collective.op.Reduction;
import io.rondo.datatype.Payload;
import io.rondo.diagnostics.RondoException;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.protocol.Context;
import io.rondo.protocol.PointToPoint;
import io.rondo.protocol.TestCluster;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** One rank of a test, with its collectives and those of the world. */
record Participant(PointToPoint p2p, Collectives collectives, TestComm world) {
    static final Reduction INT_SUM = new PredefinedReduction(Operator.SUM, NumberType.INT32);

    /** Runs a body on every rank of a cluster. */
    static void onAll(TestCluster cluster, Consumer<Participant> body) {
        ThreadLocal<Collectives.StartUp> startUp = new ThreadLocal<>();
        cluster.attachments((settings, size) -> {
            startUp.set(new Collectives.StartUp(settings, size));
            return startUp.get().attachment;
        });
        cluster.run((job, p2p) -> {
            try (Collectives collectives = new Collectives(job, p2p, startUp.get())) {
                body.accept(new Participant(p2p, collectives, new TestComm(collectives, p2p.contexts.world, null)));
                collectives.finish();
                p2p.finalization.await("the end of the test", false);
                RondoException unreported = collectives.unreportedDisagreement();
                if (unreported != null) {
                    throw unreported;
                }
            }
        });
    }

    static Payload ints(int... values) {
        return new Payload().set(Memory.of(values), 0, Ints.DENSE, values.length);
    }

    int rank() {
        return p2p.contexts.world.rank;
    }

    int size() {
        return p2p.contexts.world.size();
    }

    /** Waits for an operation, and throws its error. */
    void await(Operation operation) {
        p2p.progress.await(operation, "test");
        RondoException error = operation.error();
        operation.release();
        if (error != null) {
            throw error;
        }
    }

    /** How often an algorithm has run, given as in {@code allreduce ring}. */
    long callsOf(String algorithm) {
        return collectives.usage().stream()
                .filter(usage -> usage.name.equals(algorithm))
                .mapToLong(counter -> counter.calls)
                .sum();
    }

    /** A new context in which this rank addresses some ranks of the world. All ranks of the world make one together. */
    Context newContext(int ownRank, int[] peers) {
        int id = collectives.newContextId();
        int[] ids = new int[size()];
        await(world.allGather(ints(id), ints(ids).describe(0, Ints.DENSE, 1)));
        return p2p.contexts.world.another(
                id, ownRank, peers, Arrays.stream(peers).map(peer -> ids[peer]).toArray());
    }

    TestComm duplicateOfWorld() {
        return new TestComm(
                collectives, newContext(rank(), IntStream.range(0, size()).toArray()), null);
    }

    /** An intercommunicator between this rank's group and another, both given by their ranks in the world. */
    TestComm newIntercomm(int[] own, int[] remote) {
        Context all = newContext(rank(), IntStream.range(0, size()).toArray());
        int rank = Arrays.binarySearch(own, rank());
        return new TestComm(
                collectives,
                p2p.contexts.world.another(
                        all.id(), rank, own, Arrays.stream(own).map(all::idAt).toArray()),
                p2p.contexts.world.another(
                        all.id(),
                        rank,
                        remote,
                        Arrays.stream(remote).map(all::idAt).toArray()));
    }
}
