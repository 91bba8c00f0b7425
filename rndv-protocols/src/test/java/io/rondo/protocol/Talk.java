package io.rondo.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.rondo.datatype.Payload;
import io.rondo.memory.Memory;
import io.rondo.progress.Operation;
import io.rondo.selection.Protocol;
import java.util.List;
import java.util.Random;

/** Short ways for a test's rank to send and receive on the world. */
record Talk(PointToPoint p2p) {
    /** A test's ranks, written against this class. */
    @FunctionalInterface
    interface Script {
        void run(Talk talk) throws Exception;
    }

    static TestCluster run(TestCluster cluster, Script script) {
        return cluster.run((job, p2p) -> script.run(new Talk(p2p)));
    }

    static byte[] pattern(long seed, int length) {
        byte[] bytes = new byte[length];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    /** The packed form of a payload. */
    static byte[] contents(Payload payload, long length) {
        byte[] bytes = new byte[(int) length];
        payload.pack(0, Memory.of(bytes), 0, length);
        return bytes;
    }

    static Payload payload(Object buffer) {
        return Payload.of(Memory.of(buffer));
    }

    int rank() {
        return p2p.processes.rank;
    }

    Operation start(int target, int tag, Object buffer, SendMode mode) {
        return p2p.send(p2p.contexts.world, target, tag, payload(buffer), mode);
    }

    Operation start(int target, int tag, Object buffer) {
        return start(target, tag, buffer, SendMode.STANDARD);
    }

    ReceiveRequest post(int source, int tag, Object buffer) {
        return p2p.receive(p2p.contexts.world, source, tag, payload(buffer));
    }

    void send(int target, int tag, Object buffer) {
        await(start(target, tag, buffer)).release();
    }

    void receive(int source, int tag, Object buffer) {
        ReceiveRequest receive = await(post(source, tag, buffer));
        assertThat(receive.error()).isNull();
        receive.release();
    }

    <T extends Operation> T await(T operation) {
        p2p.progress.await(operation, "a test");
        return operation;
    }

    /** What a rank does outside the library. */
    @FunctionalInterface
    interface Absence {
        void run() throws Exception;
    }

    /** Leaves the library for a while, as a program that computes does. */
    void away(Absence absence) throws Exception {
        p2p.progress.exit();
        try {
            absence.run();
        } finally {
            p2p.progress.enter();
        }
    }

    /** Meets the other of two ranks, after which each has seen all that the other sent before. */
    void meet() {
        Operation send = start(1 - rank(), 999, new byte[0]);
        receive(1 - rank(), 999, new byte[0]);
        await(send).release();
    }

    /** The protocols by which messages with data were sent or received. */
    List<Protocol> protocols(boolean sent) {
        return p2p.flows().stream()
                .filter(flow -> flow.sent() == sent && flow.bytes() > 0)
                .map(Flow::protocol)
                .toList();
    }
}
