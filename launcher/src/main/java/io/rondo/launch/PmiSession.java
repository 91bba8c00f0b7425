package io.rondo.launch;

import io.rondo.bootstrap.PmiMessage;
import io.rondo.diagnostics.RondoException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.concurrent.BrokenBarrierException;

/** The launcher's side of one rank's PMI-1 connection. */
final class PmiSession extends Thread {
    private final SocketChannel channel;
    private final PmiServer server;
    private final PmiMessage.Parser parser = new PmiMessage.Parser();
    private final ByteBuffer chunk = ByteBuffer.allocate(PmiMessage.Parser.MAX_LINE);
    private int rank = -1;

    PmiSession(SocketChannel channel, PmiServer server) {
        super("rondo-launcher-session");
        this.channel = channel;
        this.server = server;
        setDaemon(true);
    }

    @Override
    public void run() {
        try (channel) {
            greet(receive());
            boolean more = true;
            while (more) {
                more = serve(receive());
            }
        } catch (RondoException e) {
            // A connection that is no rank's is closed without ending the job.
            if (rank >= 0) {
                server.monitor.decide(new JobOutcome(1, "from rank " + rank + ", " + e.getMessage()));
            }
        } catch (IOException | InterruptedException | BrokenBarrierException e) {
            // The rank has gone, and its exit status tells why.
        }
    }

    private void greet(PmiMessage greeting) throws IOException {
        if (!greeting.command().equals("initack") || !server.admit(greeting.number("pmiid"))) {
            throw greeting.unexpected();
        }
        rank = greeting.number("pmiid");
        send(PmiMessage.of("initack"));
        send(PmiMessage.of("set").with("size", server.size));
        send(PmiMessage.of("set").with("rank", rank));
        send(PmiMessage.of("set").with("debug", 0));
    }

    /** Returns whether the rank may have more to say. */
    private boolean serve(PmiMessage request) throws IOException, InterruptedException, BrokenBarrierException {
        switch (request.command()) {
            case "init" ->
                send(success("response_to_init").with("pmi_version", 1).with("pmi_subversion", 1));
            case "get_appnum" -> send(success("appnum").with("appnum", server.applications[rank]));
            case "get_my_kvsname" -> send(success("my_kvsname").with("kvsname", "rondo"));
            case "put" -> {
                server.store.put(request.text("key"), request.text("value"));
                send(success("put_result"));
            }
            case "get" -> {
                String value = server.store.get(request.text("key"));
                send(
                        value == null
                                ? PmiMessage.of("get_result").with("rc", -1).with("msg", "key_not_found")
                                : success("get_result").with("value", value));
            }
            case "barrier_in" -> {
                server.barrier.await();
                send(success("barrier_out"));
            }
            case "finalize" -> {
                server.monitor.finalized(rank);
                send(success("finalize_ack"));
                return false;
            }
            case "abort" -> {
                int status = request.number("exitcode");
                server.monitor.decide(
                        new JobOutcome(status, "rank " + rank + " aborted the job with status " + status));
                return false;
            }
            default -> throw request.unexpected();
        }
        return true;
    }

    private static PmiMessage success(String command) {
        return PmiMessage.of(command).with("rc", 0);
    }

    private PmiMessage receive() throws IOException {
        PmiMessage message;
        while ((message = parser.next()) == null) {
            if (channel.read(chunk.clear()) < 0) {
                throw new EOFException();
            }
            parser.feed(chunk.array(), chunk.position());
        }
        return message;
    }

    private void send(PmiMessage message) throws IOException {
        channel.write(ByteBuffer.wrap(message.bytes()));
    }
}
