package io.rondo.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpi.Status;

/** The calls on serialisable values. */
final class ObjectCases extends Cases {
    private record Task(int rank, int[] data) implements Serializable {}

    public void anObjectIsOneMessageInOrderWithOthers() {
        if (me == 0) {
            world.sendObject(new Task(me, dataOf(me, LARGE)), 1, 1);
            world.send(new int[] {7}, 1, MPI.INT, 1, 2);
            world.sendObject(null, 1, 3);
            world.sendObject("unheard", MPI.PROC_NULL, 3);
        } else if (me == 1) {
            Status status = new Status();
            assertThat(world.probe(0, MPI.ANY_TAG).getTag()).isEqualTo(1);
            assertThat(world.recvObject(Task.class, MPI.ANY_SOURCE, MPI.ANY_TAG, status).data)
                    .isEqualTo(dataOf(0, LARGE));
            assertThat(List.of(status.getSource(), status.getTag())).containsExactly(0, 1);
            assertStatus(world.recv(new int[1], 1, MPI.INT, 0, MPI.ANY_TAG), 0, 2, 1);
            assertThat(world.recvObject(String.class, 0, 3)).isNull();
            assertThat(world.recvObject(String.class, MPI.PROC_NULL, 3)).isNull();
        }
    }

    public void threadsShareOutObjectsOfAllSizes() {
        List<CompletableFuture<Task>> received = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            received.add(CompletableFuture.supplyAsync(
                    () -> world.recvObject(Task.class, MPI.ANY_SOURCE, MPI.ANY_TAG), task -> new Thread(task).start()));
        }
        IntStream.range(0, 6).forEach(i -> world.sendObject(new Task(i, dataOf(me, i * i * 4000)), right, i));
        List<Task> tasks = received.stream().map(CompletableFuture::join).toList();
        assertThat(tasks).extracting(Task::rank).containsExactlyInAnyOrder(0, 1, 2, 3, 4, 5);
        tasks.forEach(task -> assertThat(task.data).isEqualTo(dataOf(left, task.rank * task.rank * 4000)));
    }

    public void whatIsNotTheObjectAskedForIsRefused() {
        assertThat(assertRaises(MPI.ERR_TYPE, () -> world.sendObject(new Object(), right, 0)))
                .hasMessageContaining("NotSerializableException: java.lang.Object");
        Request plain = world.iSend(new int[] {1, 2, 3}, 3, MPI.INT, right, 0);
        assertThat(assertRaises(MPI.ERR_TYPE, () -> world.recvObject(String.class, left, 0)))
                .hasMessageContaining("cannot be read as an object");
        plain.waitFor();
        if (me == 0) {
            world.sendObject(5, 1, 0);
        } else if (me == 1) {
            assertThat(assertRaises(MPI.ERR_TYPE, () -> world.recvObject(String.class, 0, 0)))
                    .hasMessageContaining("sent a java.lang.Integer");
        }
    }

    public void collectivesMoveOneValueARank() {
        List<String> all = IntStream.range(0, size)
                .mapToObj(rank -> rank == 1 ? null : "x".repeat(rank * 50_000))
                .toList();
        for (int root = 0; root < size; root++) {
            assertThat(world.bcastObject(me == root ? all : null, root)).isEqualTo(all);
            assertThat(world.gatherObject(all.get(me), root)).isEqualTo(me == root ? all : List.of());
            assertThat(world.scatterObject(me == root ? all : null, root)).isEqualTo(all.get(me));
        }
        List<String> heard = world.allGatherObject(all.get(me));
        assertThat(heard).isEqualTo(all);
        assertThat(heard.get(me)).isSameAs(all.get(me));
    }

    public void aValueThatCannotBeSerialisedFailsEveryRank() {
        Object own = me == 1 ? new Object() : "fine";
        List<Object> values = new ArrayList<>(List.of(new Object()));
        IntStream.range(1, size).forEach(values::add);
        List<Runnable> calls = List.of(
                () -> world.bcastObject(own, 1),
                () -> world.gatherObject(own, 0),
                () -> world.allGatherObject(own),
                () -> world.scatterObject(values, 1));
        for (Runnable call : calls) {
            assertThat(assertRaises(MPI.ERR_TYPE, call)).hasMessageContaining("NotSerializableException");
        }
        assertThat(assertRaises(MPI.ERR_COUNT, () -> world.scatterObject(List.of(1), 0)))
                .hasMessageContaining("but there are 1");
        assertRaises(MPI.ERR_ROOT, () -> world.bcastObject("", size));
        assertThat(world.bcastObject(own, 0)).isEqualTo("fine");
    }

    public void objectsCrossAnIntercommunicator() {
        boolean alone = me == 0;
        try (Intracomm half = world.split(alone ? 0 : 1, 0);
                Intercomm inter = world.createIntercomm(half, 0, alone ? 1 : 0, 0)) {
            List<Integer> others =
                    Arrays.stream(ints(size - 1, i -> i + 1)).boxed().toList();
            int root = alone ? MPI.ROOT : 0;
            assertThat(inter.gatherObject(me, root)).isEqualTo(alone ? others : List.of());
            assertThat(inter.scatterObject(others, root)).isEqualTo(alone ? null : (Integer) me);
            assertThat(inter.allGatherObject(me)).isEqualTo(alone ? others : List.of(0));
            int back = alone ? 0 : me == 1 ? MPI.ROOT : MPI.PROC_NULL;
            assertThat(inter.bcastObject(me, back)).isEqualTo(alone ? 1 : me);
            assertRaises(MPI.ERR_TYPE, () -> inter.bcastObject(new Object(), back));
        }
    }
}
