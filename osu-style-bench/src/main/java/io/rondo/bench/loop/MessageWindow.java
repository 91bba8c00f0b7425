package io.rondo.bench.loop;

import io.rondo.bench.buffer.BufferRange;
import io.rondo.bench.buffer.MessageBuffer;
import io.rondo.bench.buffer.TestPattern;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import mpi.Comm;
import mpi.MPI;
import mpi.Request;

/** A window of nonblocking messages in one direction, which share one buffer or have one each. */
public final class MessageWindow {
    private static final int TAG = 100;

    private final List<MessageBuffer> buffers;
    private final Object[] handles;
    private final Request[] requests;

    public MessageWindow(int window, boolean bufferPerMessage, Supplier<MessageBuffer> source) {
        buffers = Stream.generate(source).limit(bufferPerMessage ? window : 1).toList();
        handles = new Object[window];
        requests = new Request[window];
        Arrays.setAll(handles, i -> buffers.get(i % buffers.size()).handle());
    }

    void send(Comm comm, int bytes, int destination) {
        for (int i = 0; i < handles.length; i++) {
            requests[i] = comm.iSend(handles[i], bytes, MPI.BYTE, destination, TAG);
        }
    }

    void receive(Comm comm, int bytes, int source) {
        for (int i = 0; i < handles.length; i++) {
            requests[i] = comm.iRecv(handles[i], bytes, MPI.BYTE, source, TAG);
        }
    }

    void await() {
        Request.waitAll(requests);
    }

    List<BufferRange> parts(long bytes, int round, int sender) {
        return IntStream.range(0, buffers.size())
                .mapToObj(i -> new BufferRange(buffers.get(i), 0, bytes, TestPattern.of(round, sender, i)))
                .toList();
    }
}
