package io.rondo.bootstrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rondo.diagnostics.ErrorClass;
import io.rondo.diagnostics.RondoException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Start-up over PMI-1: under the built-in launcher, MPICH's Hydra and {@code srun --mpi=pmi2}. */
final class PmiBootstrap extends Bootstrap {
    /** Leaves room in a line for the key and for a store name of 256 characters. */
    private static final int SEGMENT_CHARACTERS = 640;

    /** Follows the hexadecimal digits of a value's last segment. */
    private static final char END = '.';

    private static final String PARENT_KEY = "rondo-parent-port";

    private static final int NO_TIMEOUT = -1;
    private static final int BARRIER_POLL_MILLIS = 1;
    private static final int OUTPUT_WAIT_MILLIS = 100;
    private static final int ABORT_WAIT_MILLIS = 1000;

    private final PmiSocket socket;
    private final LocalRankWatch watch;
    private final String store;
    private int rounds;
    private boolean inBarrier;

    /** Takes the process id of the built-in launcher, or 0 under another. */
    PmiBootstrap(PmiSocket socket, int rank, int size, int builtInPid) {
        super(rank, size);
        if (rank < 0 || rank >= size) {
            throw ErrorClass.OTHER.error("the launcher calls this process rank %d of %d", rank, size);
        }
        this.socket = socket;
        builtInLauncher = builtInPid;
        // The built-in launcher notices every exit itself, and may be running inside the job of one that does not.
        watch = new LocalRankWatch(rank, builtInPid != 0 ? 1 : size);
        ask(PmiMessage.of("init").with("pmi_version", 1).with("pmi_subversion", 1), "response_to_init");
        applicationNumber =
                Math.max(0, ask(PmiMessage.of("get_appnum"), "appnum").number("appnum"));
        store = ask(PmiMessage.of("get_my_kvsname"), "my_kvsname").text("kvsname");
    }

    /** For a socket that the launcher has connected for this rank. */
    static Bootstrap inherit(int descriptor, int rank, int size) {
        return new PmiBootstrap(PmiSocket.inherited(descriptor), rank, size, 0);
    }

    /** For a socket that all ranks connect to, whose server must first be told who is calling. */
    static Bootstrap introduce(PmiSocket socket, int id, int builtInPid) {
        socket.send(PmiMessage.of("initack").with("pmiid", id));
        await(socket, "initack");
        int size = await(socket, "set").number("size");
        int rank = await(socket, "set").number("rank");
        await(socket, "set"); // a debugging level
        return new PmiBootstrap(socket, rank, size, builtInPid);
    }

    @Override
    public List<byte[]> exchange(byte[] own) {
        int round = ++rounds;
        put(round, own);
        ask(PmiMessage.of("barrier_in"), "barrier_out");
        watch.allJoined();
        return new Published(own) {
            @Override
            byte[] fetch(int peer) {
                return PmiBootstrap.this.get(round, peer);
            }
        };
    }

    @Override
    public void barrier(Runnable progress) {
        socket.send(PmiMessage.of("barrier_in"));
        inBarrier = true;
        while (inBarrier) {
            progress.run();
            PmiMessage reply = inBarrier ? socket.receive(BARRIER_POLL_MILLIS) : null;
            if (reply != null) {
                check(reply, "barrier_out");
                inBarrier = false;
            }
        }
    }

    @Override
    public @Nullable String trouble() {
        return socket.hangsUpWithin(0) ? LAUNCHER_LOST : watch.missingRank();
    }

    @Override
    public @Nullable String suspicion() {
        return watch.suspicion();
    }

    @Override
    public synchronized int universeSize() {
        return builtInLauncher != 0
                ? 0
                : ask(PmiMessage.of("get_universe_size"), "universe_size").number("size");
    }

    @Override
    public synchronized @Nullable String parentPort() {
        if (builtInLauncher != 0) {
            return Bootstraps.parentPort(System.getenv());
        } else if (!"1".equals(System.getenv("PMI_SPAWNED"))) {
            return null;
        }
        return ask(PmiMessage.of("get").with("kvsname", store).with("key", PARENT_KEY), "get_result")
                .text("value");
    }

    /** Hydra has no slots to run out of, and does not tell its hosts. */
    @Override
    public boolean hasRoomOnOtherHosts(long count, boolean jobSpansHosts) {
        return jobSpansHosts && System.getenv("MPI_LOCALNRANKS") != null;
    }

    @Override
    public synchronized void spawn(List<Application> applications, String port) {
        if (builtInLauncher != 0) {
            super.spawn(applications, port);
        }
        StringBuilder request = new StringBuilder();
        for (int i = 0; i < applications.size(); i++) {
            request.append(spawnRequest(applications.get(i), i, applications.size(), port));
        }
        socket.send(request.toString().getBytes(UTF_8));
        await(socket, "spawn_result");
    }

    /** This one request has a field on each line. It has none for variables, so the program env sets them. */
    private static String spawnRequest(Application application, int index, int total, String port) {
        List<String> arguments = new ArrayList<>();
        application.variables().forEach((name, value) -> arguments.add(name + "=" + value));
        arguments.addAll(application.words());
        List<String> lines = new ArrayList<>(List.of(
                "mcmd=spawn",
                "nprocs=" + application.count(),
                "execname=/usr/bin/env",
                "totspawns=" + total,
                "spawnssofar=" + (index + 1)));
        for (int i = 0; i < arguments.size(); i++) {
            lines.add("arg" + (i + 1) + "=" + arguments.get(i));
        }
        lines.addAll(List.of(
                "argcnt=" + arguments.size(), "preput_num=1", "preput_key_0=" + PARENT_KEY, "preput_val_0=" + port));
        Map<String, String> hints = new HashMap<>(
                Map.of("wdir", application.folder(), "hosts", application.hosts(), "hostfile", application.hostFile()));
        hints.values().removeIf(String::isEmpty);
        lines.add("info_num=" + hints.size());
        int number = 0;
        for (Map.Entry<String, String> hint : hints.entrySet()) {
            lines.add("info_key_" + number + "=" + hint.getKey());
            lines.add("info_val_" + number++ + "=" + hint.getValue());
        }
        for (String line : lines) {
            if (line.contains("\n") || line.endsWith("=")) {
                throw ErrorClass.SPAWN.error("PMI cannot pass an argument that is empty or has a line break");
            }
        }
        return String.join("\n", lines) + "\nendcmd\n";
    }

    @Override
    public void abort(int status, String reason) {
        try {
            // Hydra drops the output that it has not yet forwarded, and ours says why we abort.
            socket.hangsUpWithin(OUTPUT_WAIT_MILLIS);
            socket.send(PmiMessage.of("abort").with("exitcode", status));
            // Were we to exit at once, the launcher might see that first and report it as the cause.
            socket.hangsUpWithin(ABORT_WAIT_MILLIS);
        } catch (RondoException e) {
            // The launcher is gone, which the other ranks notice by themselves.
        }
    }

    @Override
    public void close() {
        ask(PmiMessage.of("finalize"), "finalize_ack");
        socket.close();
    }

    private void put(int round, byte[] value) {
        String text = HexFormat.of().formatHex(value) + END;
        for (int start = 0; start < text.length(); start += SEGMENT_CHARACTERS) {
            String segment = text.substring(start, Math.min(start + SEGMENT_CHARACTERS, text.length()));
            ask(about("put", round, rank, start).with("value", segment), "put_result");
        }
    }

    private byte[] get(int round, int peer) {
        StringBuilder text = new StringBuilder();
        PmiMessage reply;
        do {
            reply = ask(about("get", round, peer, text.length()), "get_result");
            text.append(reply.text("value"));
        } while (reply.text("value").length() == SEGMENT_CHARACTERS && text.charAt(text.length() - 1) != END);
        if (text.isEmpty() || text.charAt(text.length() - 1) != END) {
            throw reply.unexpected();
        }
        try {
            return HexFormat.of().parseHex(text.substring(0, text.length() - 1));
        } catch (IllegalArgumentException e) {
            throw reply.unexpected();
        }
    }

    private PmiMessage about(String command, int round, int owner, int start) {
        return PmiMessage.of(command).with("kvsname", store).with("key", "rondo-" + round + "-" + owner + "-" + start);
    }

    private PmiMessage ask(PmiMessage request, String answer) {
        socket.send(request);
        PmiMessage reply = receive(socket);
        // Progress within a barrier may need an address, and the barrier may end before that comes.
        if (inBarrier && reply.command().equals("barrier_out")) {
            inBarrier = false;
            reply = receive(socket);
        }
        return check(reply, answer);
    }

    private static PmiMessage await(PmiSocket socket, String answer) {
        return check(receive(socket), answer);
    }

    private static PmiMessage receive(PmiSocket socket) {
        PmiMessage reply;
        do {
            reply = socket.receive(NO_TIMEOUT);
        } while (reply == null);
        return reply;
    }

    private static PmiMessage check(PmiMessage reply, String answer) {
        if (!reply.command().equals(answer) || (reply.has("rc") && reply.number("rc") != 0)) {
            throw reply.unexpected();
        }
        return reply;
    }
}
